"""Which variables a capsule records, and how."""

import hashlib
import hmac
import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from whybreak.capsules.fields import fitting
from whybreak.capsules.privacy import Privacy, Private
from whybreak.model.capsule import Hashed, LeftOut, Text, VariableName

HARMLESS = """
    TZ LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME
    CI CONTINUOUS_INTEGRATION GITHUB_ACTIONS GITLAB_CI CIRCLECI TRAVIS BUILDKITE TF_BUILD
    TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE PY_COLORS
    PYTHONASYNCIODEBUG PYTHONBREAKPOINT PYTHONCOERCECLOCALE PYTHONDEVMODE PYTHONDONTWRITEBYTECODE PYTHONFAULTHANDLER
    PYTHONHASHSEED PYTHONINTMAXSTRDIGITS PYTHONIOENCODING PYTHONNOUSERSITE PYTHONOPTIMIZE PYTHONPATH PYTHONSAFEPATH
    PYTHONUNBUFFERED PYTHONUTF8 PYTHONWARNDEFAULTENCODING PYTHONWARNINGS PYTHON_COLORS PYTHON_GIL
    PYTEST_ADDOPTS PYTEST_DISABLE_PLUGIN_AUTOLOAD SETUPTOOLS_USE_DISTUTILS DJANGO_SETTINGS_MODULE FLASK_DEBUG FLASK_ENV
    MPLBACKEND NODE_DISABLE_COLORS NODE_ENV NODE_NO_WARNINGS NODE_OPTIONS NODE_PATH NODE_PENDING_DEPRECATION
    NODE_PRESERVE_SYMLINKS NODE_TLS_REJECT_UNAUTHORIZED UV_THREADPOOL_SIZE BABEL_ENV APP_ENV RACK_ENV RAILS_ENV DEBUG
    OMP_NUM_THREADS MKL_NUM_THREADS OPENBLAS_NUM_THREADS POSIXLY_CORRECT SOURCE_DATE_EPOCH RUST_BACKTRACE
    """.split()
"""Settings that change what programs do, and say nothing of a person or an organisation."""
MOST_VARIABLES = 2000


class Hasher:
    """The key is slow to derive, since a guessable value such as SHLVL's would let a salt be tried out."""

    def __init__(self, salt: str) -> None:
        self._key = hashlib.scrypt(os.fsencode(salt), salt=b"whybreak-capsule", n=2**14, r=8, p=1)
        self.salt_id = self.digest("", "")

    def digest(self, name: str, value: str) -> str:
        return hmac.digest(self._key, os.fsencode(f"{name}={value}"), "sha256")[:16].hex()


def record_variables(
    environment: Mapping[str, str],
    include: Sequence[str],
    hasher: Hasher | None,
    privacy: Privacy,
    left_out: list[LeftOut],
) -> dict[str, str | Hashed | None]:
    recorded: dict[str, str | Hashed | None] = {}
    for name, value in sorted(environment.items()):
        try:
            privacy.check_name(fitting(name, VariableName, "such a name"))
            if len(recorded) >= MOST_VARIABLES:
                raise Private("there are too many variables")
            recorded[name] = Hashed(hasher.digest(name, privacy.portable(value))) if hasher else None
            if name in HARMLESS or any(fnmatchcase(name, glob) for glob in include):
                recorded[name] = fitting(privacy.exact(value, name), Text, "so long a value")
        except Private as why:
            left_out.append(LeftOut(privacy.shown(name)[:256], str(why)))
    return recorded
