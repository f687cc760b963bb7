"""Switching from one trial's Python packages to the next, with 50 packages and a warm cache.

A switch is all that whybreak does between two runs: check and empty the environment, and fill it again. `pip install`
makes the same change in an ordinary virtual environment, from wheels on disk, with no network and no resolving.
"""

import itertools
import sys
import time

from benchmarks.measure import WORK, execute, folder, seconds, table
from whybreak import builders
from whybreak.model.plan import Plan
from whybreak.model.pypi import Pin, PythonEnvironment, PythonPackage, Registries
from whybreak.runners.host import Host

VERSIONS = """
    anyio 3.7.1 4.4.0  arrow 1.2.3 1.3.0  asgiref 3.7.2 3.8.1  attrs 23.1.0 24.2.0  babel 2.12.1 2.16.0
    beautifulsoup4 4.12.2 4.12.3  blinker 1.6.2 1.8.2  cachetools 5.3.1 5.5.0  certifi 2023.7.22 2024.8.30
    charset-normalizer 3.2.0 3.3.2  click 8.1.6 8.1.7  filelock 3.12.2 3.15.4  flask 2.3.2 3.0.3  h11 0.13.0 0.14.0
    httpcore 0.17.3 1.0.5  httpx 0.24.1 0.27.2  humanize 4.7.0 4.10.0  idna 3.4 3.8  iniconfig 1.1.1 2.0.0
    itsdangerous 2.1.2 2.2.0  jinja2 3.1.2 3.1.4  jmespath 1.0.0 1.0.1  markdown 3.4.4 3.7
    markdown-it-py 2.2.0 3.0.0  markupsafe 2.1.3 2.1.5  marshmallow 3.20.1 3.22.0  mdurl 0.1.1 0.1.2
    more-itertools 10.1.0 10.4.0  numpy 1.26.0 2.1.0  packaging 23.1 24.1  pandas 2.1.1 2.2.2
    platformdirs 3.10.0 4.2.2  pluggy 1.2.0 1.5.0  pygments 2.16.1 2.18.0  pyparsing 3.1.1 3.1.4  pytest 7.4.0 8.3.2
    python-dateutil 2.8.2 2.9.0.post0  python-dotenv 1.0.0 1.0.1  pytz 2023.3 2024.1  pyyaml 6.0.1 6.0.2
    requests 2.31.0 2.32.3  rich 13.5.2 13.8.0  six 1.15.0 1.16.0  sniffio 1.3.0 1.3.1  soupsieve 2.4.1 2.6
    tenacity 8.2.3 9.0.0  tqdm 4.66.1 4.66.5  typing-extensions 4.7.1 4.12.2  urllib3 2.0.4 2.2.2
    werkzeug 2.3.7 3.0.4
""".split()
GOOD, BAD = (dict(zip(VERSIONS[::3], VERSIONS[side::3], strict=True)) for side in (1, 2))
CHANGES = {"one (werkzeug)": ["werkzeug"], "every other": list(GOOD)[::2], "all": list(GOOD)}


def run():
    assert len(GOOD) == 50
    site, wheels = Host(), WORK / "wheels"
    with folder() as project:

        def switch(versions):
            pins = tuple(Pin(name, PythonPackage(version)) for name, version in versions.items())
            need = PythonEnvironment(pins, (), Registries(), project, project, ".", sys.executable, True)
            with builders.provide(Plan(needs=(need,)), site, lambda event: None):
                pass

        def pip(action, versions, *options):
            wanted = (f"{name}=={version}" for name, version in versions.items())
            done = execute([project / "venv/bin/python", "-m", "pip", action, "--no-deps", *options, *wanted])
            assert done.returncode == 0, done.stderr

        def install(versions):
            pip("install", versions, "--no-index", "--find-links", wheels)

        execute([sys.executable, "-m", "venv", project / "venv"])
        began = time.perf_counter()
        for side in (GOOD, BAD):
            switch(side)
        prepared = time.perf_counter() - began
        for side in (GOOD, BAD):
            pip("download", side, "--dest", wheels)

        rows = []
        for label, names in CHANGES.items():
            mixes = [GOOD | {name: BAD[name] for name in names}, GOOD]
            install(GOOD)
            turns = itertools.cycle(mixes)
            ours = seconds(lambda turns=turns: switch(next(turns)), 10)
            changes = itertools.cycle({name: mix[name] for name in names} for mix in mixes)
            theirs = seconds(lambda changes=changes: install(next(changes)), 2)
            rows.append([label, ours, theirs, theirs / ours])
    table(["Packages that change", "whybreak (s)", "pip install (s)", "Ratio"], rows)
    print(f"Preparing both sides took {prepared:.1f} s, once. A first run of this benchmark also fills the cache.")
