"""For each kind: compare two setups, add chosen differences to a plan, split one into finer ones.

A new kind is a new module here, named after its `Part.kind`, with `compare(pairs, context) -> Factor`.
"""
