import json

import pytest

import whybreak
from tests.project import needs
from whybreak.builders.npm.client import Client
from whybreak.builders.npm.store import Store
from whybreak.errors import InputError
from whybreak.factors.npm.sides import check, described
from whybreak.model.npm import NpmPackage, NpmPackages


@pytest.mark.parametrize(
    "change",
    [
        *({"root": root} for root in ("..", "/etc", "a/../..", ".git")),
        *({"path": f"{start}node_modules/a"} for start in ("../", "/", "a/../../", ".git/", "C:/", "a\\..\\")),
        *({"path": f"node_modules/{end}"} for end in ("..", "../../a", ".bin", "@s/..", "a/lib", "")),
        {"path": "src"},
        *({"name": name} for name in ("--registry=x", "../a", "a b", "a@file:b", "owner/repository")),
        *({"version": version} for version in ("--global", "file:..", "latest", "1.0.0 || 2", "1.0.0\n", "a/b")),
        *({"link": link} for link in ("..", "/etc", "a/../..", ".git")),
    ],
    ids=str,
)
def test_a_strangers_package_can_only_be_a_release_inside_the_project(change):
    def side(root=".", path="libs/one/node_modules/@s/a/node_modules/b", name="@s/b", version="1.0.0-rc.1", link=None):
        return NpmPackages("capsule.json", root, {path: NpmPackage(name, version, link)})

    check(side())
    with pytest.raises(InputError, match=r"capsule\.json"):
        check(side(**change))


@pytest.mark.parametrize(
    ("good", "bad", "root"),
    [("saved", "web", "web/"), ("web", "saved", "web/"), ("saved", "kept", ""), ("../outside", ".", "")],
)
def test_a_saved_copy_of_a_lock_file_is_not_taken_for_the_project(project, good, bad, root):
    for folder, version in ((".", "0.1.0"), (good, "1.0.0"), (bad, "2.0.0")):
        lock = {"lockfileVersion": 3, "packages": {"node_modules/a": {"version": version}}}
        project.write(f"{folder}/package-lock.json", json.dumps(lock))
        project.write(f"{folder}/package.json", "{}")
    project.write("web/index.js", "")

    (change,) = whybreak.diff(f"{good}/package-lock.json", f"{bad}/package-lock.json").changes

    assert change.path == f"{root}node_modules/a"


@needs("npm")
def test_bare_versions_get_their_ranges_and_this_platforms_binary(project, registry):
    registry.publish("tool-aix-ppc64@1.0.0", os=["aix"])
    registry.publish("tool-linux-x64@1.0.0", os=["linux"], cpu=["x64"])
    builds = {"@t/tool-aix-ppc64": "1.0.0", "@t/tool-linux-x64": "1.0.0"}
    registry.publish("tool@1.0.0", optionalDependencies=builds)
    tree = {f"node_modules/{name}": NpmPackage(name, "1.0.0") for name in ("@t/tool", "@t/tool-aix-ppc64")}

    found = described(tree, Store(Client(project.path)), {"os": "linux", "cpu": "x64"})

    assert found["node_modules/@t/tool"].ranges == builds
    assert found["node_modules/@t/tool-linux-x64"] == NpmPackage("@t/tool-linux-x64", "1.0.0")
