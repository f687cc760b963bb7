"""Redact once, then render: terminal, JSON, Markdown, HTML."""
