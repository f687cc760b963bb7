"""Loaded by the command's own Python, of whatever version, during a baseline run. See ../probe.py."""
# mypy: ignore-errors

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def watch(log):
    import atexit

    seen, listed = set(), []

    def note(lines):
        try:
            descriptor = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            os.write(descriptor, os.fsencode("".join(line + "\n" for line in lines)))
            os.close(descriptor)
        except Exception:
            pass

    def read(name):
        # Copying the whole environment reads every name in the order of a listing, and tells nothing.
        wholesale = listed[-1:] == [name]
        if wholesale:
            del listed[-1:]
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
            frame = frame.f_back
        line = "bulk python" if wholesale else "env " + str(name) + "=" + frame.f_code.co_filename
        if line not in seen:
            seen.add(line)
            note([line])

    getitem, iterate = type(os.environ).__getitem__, type(os.environ).__iter__

    def listing(self):
        listed[:] = list(iterate(self))[::-1]
        return iterate(self)

    def watched(self, name):
        read(name)
        return getitem(self, name)

    def loaded():
        paths = (
            getattr(module, "__dict__", {}).get("__file__")
            for module in list(sys.modules.values())
            if type(module) is type(sys)
        )
        note("file " + path for path in paths if isinstance(path, str))

    type(os.environ).__getitem__, type(os.environ).__iter__ = watched, listing
    atexit.register(loaded)
    note(["runtime python"])


def step_aside():
    """Leave sys.path as it would have been, and load the sitecustomize that this one hides."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules["sitecustomize"] = ours


if sys.version_info[0] >= 3 and "WHYBREAK_PROBE" in os.environ:
    watch(os.environ["WHYBREAK_PROBE"])
step_aside()
