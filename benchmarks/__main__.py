import importlib
import pkgutil
import sys

import benchmarks

modules = (
    importlib.import_module(f"benchmarks.{found.name}")
    for found in pkgutil.iter_modules(benchmarks.__path__)
    if found.name != "__main__"
)
topics = {module.__name__.rpartition(".")[2]: module for module in modules if hasattr(module, "run")}
if unknown := set(sys.argv[1:]) - set(topics):
    sys.exit(f"No such topic: {', '.join(sorted(unknown))}. Choose from {', '.join(topics)}.")
for name in sys.argv[1:] or topics:
    print(f"\n## {name}\n\n{topics[name].__doc__.strip()}\n", flush=True)
    topics[name].run()
