"""Build Docker images from this machine's own programs, since the tests have no registry."""

import re
import subprocess
import tarfile
from pathlib import Path

TOOLS = "bash cat chmod dash env find grep head id ln ls mkdir mv rm rmdir setsid sleep stat touch uname".split()


def has_image(name):
    return subprocess.run(["docker", "image", "inspect", name], capture_output=True, check=False).returncode == 0


def derive(name, base, *instructions):
    if not has_image(name):
        recipe = "\n".join([f"FROM {base}", *instructions]).encode()
        subprocess.run(["docker", "build", "-q", "--network=none", "-t", name, "-"], input=recipe, check=True)
    return name


def from_files(name, programs, trees=(), shell="dash"):
    """GNU's tools and some more programs, with the libraries that they and the modules in `trees` load."""
    if has_image(name):
        return name
    paths = [Path("/usr/bin", program) for program in (*TOOLS, *programs)]
    modules = [module for tree in trees for module in Path(tree).glob("lib-dynload/*.so")]
    loaded = subprocess.run(["ldd", *paths, *modules], capture_output=True, text=True, check=False).stdout
    paths += map(Path, set(re.findall(r"(/\S+) \(0x", loaded)))
    argv = ["docker", "import", "--change", "ENV PATH=/usr/local/bin:/usr/bin:/bin", "-", name]
    with (
        subprocess.Popen(argv, stdin=subprocess.PIPE) as importer,
        tarfile.open(fileobj=importer.stdin, mode="w|") as archive,
    ):
        added = set()
        for path in paths:
            while (path := path.parent.resolve() / path.name) not in added:
                added.add(path)
                if not any(map(path.is_relative_to, trees)):
                    archive.add(path)
                path = path.parent / path.readlink() if path.is_symlink() else path
        for tree in filter(Path.exists, map(Path, trees)):
            archive.add(tree, filter=lambda entry: None if re.search(r"/(test|config-[^/]*)$", entry.name) else entry)
        for link, target in {"bin": "usr/bin", "lib": "usr/lib", "lib64": "usr/lib64", "usr/bin/sh": shell}.items():
            entry = tarfile.TarInfo(link)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
        entry = tarfile.TarInfo("tmp")
        entry.type, entry.mode = tarfile.DIRTYPE, 0o1777
        archive.addfile(entry)
    assert importer.returncode == 0
    return name


def with_shell(shell):
    return from_files(f"localhost/{shell}:1", [], shell=shell)


def with_python():
    return from_files("localhost/python:1", ["python3"], [f"/usr/lib/{Path('/usr/bin/python3').resolve().name}"])


def with_node():
    trees = ["/usr/share/nodejs", "/usr/lib/nodejs", "/usr/lib/node_modules"]
    return from_files("localhost/node:1", ["node", "npm"], trees)
