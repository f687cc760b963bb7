def with_source(error: Exception, source: str) -> Exception:
    try:
        error.add_note(f"while reading {source}")  # type: ignore
    except AttributeError:
        pass
    return error
