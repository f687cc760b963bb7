"""`whybreak diff` of two dumps or logs, start-up included, and one whole search among 10,000 variables."""

import json
import sys

from benchmarks.measure import WHYBREAK, execute, folder, table
from benchmarks.peers import program

MACHINE = {"HOME": "/home/dev", "PATH": "/usr/bin:/bin", "PWD": "/"}
STAMP = "2026-03-02T09:14:07.1234567Z "
# A process of its own for each measurement, since the peak memory of children cannot be reset.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(seconds, peak / 2 ** (20 if sys.platform == "darwin" else 10), done.returncode, done.stdout)
"""


def variables(count, side):
    """Two sides differ in one of them."""
    return {**MACHINE, **{f"SETTING_{n}": f"value {n} of many" for n in range(count)}, "MODE": side}


def lines(template):
    return lambda values: "".join(template.format(*item) for item in values.items())


FORMS = {
    "dotenv": lines("{}='{}'\n"),
    "printenv": lines("{}={}\n"),
    "env -0": lines("{}={}\0"),
    "declare -x": lines('declare -x {}="{}"\n'),
    "docker inspect": lambda v: json.dumps([{"Id": "0", "Config": {"Env": [f"{n}={x}" for n, x in v.items()]}}]),
}
LOGS = {
    "GitHub Actions": (STAMP, "##[group]Run {0}\n{0}\nshell: bash\n##[endgroup]\n", "##[error]Process completed with"),
    "GitLab": ("2026-03-02T09:14:07.123456Z 01O ", "\x1b[32;1m$ {0}\x1b[0;m\n", "ERROR: Job failed:"),
}


def write_log(path, host, megabytes):
    stamp, step, failed = LOGS[host]

    def stamped(text):
        return "".join(stamp + line for line in text.splitlines(keepends=True))

    noise = stamped("tests/test_orders.py::test_totals[eur] \x1b[32mPASSED\x1b[0m    [ 42%]\n")
    with path.open("w") as file:
        file.write(stamped(step.format("printenv") + FORMS["printenv"](variables(100, "bad")) + step.format("pytest")))
        file.writelines(noise * (10**6 // len(noise)) for _ in range(megabytes))
        file.write(stamped(f"ValueError: stale\n{failed} exit code 1\n"))


def measured(argv, cwd, expected, times=3):
    """The median seconds and peak MB of a command that must print what is expected."""
    runs = [execute([sys.executable, "-c", _MEASURE, *argv], cwd).stdout.split(" ", 3) for _ in range(times)]
    assert all(status == "0" and all(word in output for word in expected) for _, _, status, output in runs), runs
    return sorted((float(seconds), float(peak)) for seconds, peak, *_ in runs)[times // 2]


def diff(place):
    return measured([WHYBREAK, "diff", "good", "bad"], place, ["MODE"])


def dump_row(form, count):
    with folder() as place:
        for side in ("good", "bad"):
            (place / side).write_text(FORMS[form](variables(count, side)))
        return f"{form}, {count:,} variables", *diff(place)


def log_row(host, megabytes):
    with folder() as place:
        (place / "good").write_text(FORMS["printenv"](variables(100, "good")))
        write_log(place / "bad", host, megabytes)
        return f"{host} log, {megabytes} MB", *diff(place)


def search_row(name, tool):
    with folder() as place:
        for side in ("good", "bad"):
            (place / f"{side}.env").write_text("".join(f"V{n}={side}\n" for n in range(10_000)))
        command = ["/bin/sh", "-c", '[ "$V1234$V8765" != badbad ]']
        argv = [*tool, "--no-cache", "--good", "good.env", "--bad", "bad.env", "--", *command]
        return name, *measured(argv, place, ["V1234", "V8765"])


def run():
    heads = ["Input", "Seconds", "Peak MB"]
    table(heads, (dump_row(form, count) for form in FORMS for count in (100, 10_000, 100_000)))
    table(heads, (log_row(host, megabytes) for host in LOGS for megabytes in (2, 20, 200)))
    tools = {"whybreak": [WHYBREAK, "bisect"], "EnvCause": [program("envcause")]}
    table(["2 of 10,000 variables", *heads[1:]], (search_row(*tool) for tool in tools.items()))
