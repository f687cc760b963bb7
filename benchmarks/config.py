"""Config files: the time to compare two, to make a candidate and to refuse one, and a search beside EnvCause's."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import peers
from benchmarks.measure import WHYBREAK, folder, seconds, table, whybreak
from whybreak.factors.config.candidates import Candidates
from whybreak.hunks import hunks_between
from whybreak.sources.config import read_config
from whybreak.sources.document import locate

MB = 2**20
CHANGED_SHARE = 0.01
SERVICE = {
    "yaml": "service{n}:\n  image: registry.example.com/app{n}:1.{v}  # pinned\n  replicas: {v}\n  debug: off\n"
    "  ports: [{n}, 443]\n  limits:\n    memory: 512Mi\n    cpu: 0.5\n",
    "json": '"service{n}": {{\n  "image": "registry.example.com/app{n}:1.{v}",\n  "replicas": {v},\n  "debug": false,\n'
    '  "ports": [{n}, 443],\n  "limits": {{"memory": "512Mi", "cpu": 0.5}}\n}},\n',
    "toml": '[service{n}]\nimage = "registry.example.com/app{n}:1.{v}"  # pinned\nreplicas = {v}\ndebug = false\n'
    'ports = [{n}, 443]\nlimits = {{memory = "512Mi", cpu = 0.5}}\n\n',
    "ini": "[service{n}]\nimage = registry.example.com/app{n}:1.{v}\nreplicas = {v}\ndebug = off\nmemory = 512Mi\n\n",
    "conf": "server {{\n  server_name app{n}.example.com;\n  listen {v};\n  gzip on;\n  root /srv/app{n};\n}}\n",
}


def write_pair(home, ending, size, changed=None):
    """Two files of services, of which a share differ in a setting or two."""
    count = size // len(SERVICE[ending].format(n=size // 150, v=1))
    changed = set(random.Random(0).sample(range(count), int(count * CHANGED_SHARE))) if changed is None else changed
    for side in ("good", "bad"):
        text = "".join(SERVICE[ending].format(n=n, v=1 + (side == "bad" and n in changed)) for n in range(count))
        (home / f"{side}.{ending}").write_text(f"{{\n{text[:-2]}\n}}\n" if ending == "json" else text)
    return f"good.{ending}", f"bad.{ending}"


def cost(*arguments, cwd):
    """The exit status, seconds and peak MB of one whybreak process."""
    start = time.perf_counter()
    process = subprocess.Popen([WHYBREAK, *arguments], cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode, time.perf_counter() - start, usage.ru_maxrss / (MB if sys.platform == "darwin" else 1024)


def candidate_cost(home, *names):
    """The number of differences, and the milliseconds to make a candidate with half of them."""
    mix = Candidates(*(read_config(locate(str(home / name), home), None) for name in names), "", checked=False)
    return len(mix.differences), 1000 * seconds(lambda: mix.data(mix.differences[::2]))


def sizes():
    for ending in SERVICE:
        first = None
        for size in (1, 10):
            with folder() as home:
                names = write_pair(home, ending, size * MB)
                status, spent, memory = sorted(cost("diff", *names, cwd=home) for _ in range(3))[1]
                assert status == 0
                inner = [sys.executable, "-m", "benchmarks.config", home, *names]  # so that our own peak stays small
                count, each = json.loads(subprocess.check_output(inner, cwd=Path(__file__).parent.parent))
            first = first or spent
            yield ending, f"{size} MB", count, spent, spent / first, memory, each


def refusals():
    laughs = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    cases = {
        "a 1 GB file": ("yaml", "a: 1\n", 1024 * MB),
        "aliases that expand to 9^30 values": ("yaml", laughs, None),
        "YAML nested a million deep": ("yaml", "[" * 10**6, None),
        "JSON nested a million deep": ("json", "[" * 10**6, None),
        "a TOML key with a million dots": ("toml", "a." * 10**6 + "a = 1", None),
    }
    for title, (ending, text, size) in cases.items():
        with folder() as home:
            with (home / f"a.{ending}").open("w") as file:
                file.write(text)
                file.truncate(size)
            status, spent, memory = cost("diff", f"a.{ending}", f"a.{ending}", cwd=home)
        assert status == 1
        yield title, spent, memory


def searches():
    """The command fails if two services both have two replicas. It only reads the file, so time is the tool's."""
    check = (
        "import re, sys; text = open('candidate.yaml').read()\n"
        "sys.exit(all(re.search(rf'app{n}:.*\\n  replicas: 2', text) for n in (7, 31)))"
    )
    command = [sys.executable, "-S", "-c", check]
    for size in (10_000, 100_000):
        for name in ("whybreak", "EnvCause"):
            with folder() as home:
                good, bad = write_pair(home, "yaml", size, changed=set(range(1, 47, 2)))
                options = ["--good", good, "--bad", bad, "--config-output", "candidate.yaml"]
                tool = [WHYBREAK, "bisect", "--no-cache"] if name == "whybreak" else [peers.program("envcause")]
                counted = peers.counted([*tool, *options], command, home)
                assert counted.status == 0 and "service31" in counted.output, counted.output
                before, after = ((home / file).read_text().splitlines() for file in (good, "candidate.yaml"))
                rewritten = sum(len(hunk.old) for hunk in hunks_between(before, after))
                count = len(whybreak("diff", good, bad, cwd=home)["changes"])
            yield f"{size / 1000:,.0f} KB", count, name, counted.runs, counted.seconds, rewritten


def run():
    table(["Format", "Each file", "Differences", "`diff`, s", "× 1 MB", "Peak MB", "A candidate, ms"], sizes())
    table(["Refused", "Seconds", "Peak MB"], refusals())
    table(["YAML file", "Differences", "Tool", "All runs", "Seconds", "Lines of the good file rewritten"], searches())


if __name__ == "__main__":
    print(json.dumps(candidate_cost(Path(sys.argv[1]), *sys.argv[2:])))
