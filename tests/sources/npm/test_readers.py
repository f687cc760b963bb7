import json

import pytest

import whybreak
from tests.npm_registry import run
from tests.project import needs
from whybreak.errors import InputError
from whybreak.model.npm import NpmPackage
from whybreak.sources import load
from whybreak.sources.document import locate
from whybreak.sources.npm.installed import npm_packages

CLASSIC = """\
# yarn lockfile v1

"@s/a@^1.0.0", "@s/a@^1.1.0":
  version "1.1.0"
  dependencies:
    b ">= 2 < 3"

"b@>= 2 < 3":
  version "2.0.0"
"""
BERRY = """\
__metadata:
  version: 8

"@s/a@npm:^1.0.0":
  version: 1.1.0
  resolution: "@s/a@npm:1.1.0"
  dependencies:
    b: "npm:^2"

"b@npm:^2":
  version: 2.0.0
  resolution: "b@npm:2.0.0"
"""
PNPM_6 = """\
lockfileVersion: '6.0'
dependencies:
  '@s/a':
    specifier: ^1.0.0
    version: 1.1.0(b@2.0.0)
packages:
  /@s/a@1.1.0(b@2.0.0):
    dependencies:
      b: 2.0.0
  /b@2.0.0:
    dev: false
"""
PNPM_9 = """\
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      '@s/a':
        specifier: ^1.0.0
        version: 1.1.0(b@2.0.0)
packages:
  '@s/a@1.1.0': {}
  b@2.0.0: {}
snapshots:
  '@s/a@1.1.0(b@2.0.0)':
    dependencies:
      b: 2.0.0
  b@2.0.0: {}
"""
NPM = json.dumps(
    {
        "lockfileVersion": 3,
        "packages": {"node_modules/@s/a": {"version": "1.1.0"}, "node_modules/b": {"version": "2.0.0"}},
    },
    indent=2,
)
LOCKS = {"classic": CLASSIC, "berry": BERRY, "pnpm 6": PNPM_6, "pnpm 9": PNPM_9, "npm": NPM}


def read(project, name):
    return load(locate(name, project.path)).parts[0]


def changes(project, good, bad, names=("before", "after")):
    project.write("package.json", '{"dependencies": {"@s/a": "^1.0.0"}}')
    for name, content in zip(names, (good, bad), strict=True):
        project.write(name, content)
    return [(change.name, change.good, change.bad) for change in whybreak.diff(*names).changes]


@needs("npm")
def test_every_version_of_npms_lock_file_agrees_with_what_npm_installs(project):
    asked = {"debug": "2.6.9", "ms": "2.1.3", "odd": "npm:is-number@7.0.0", "@types/ms": "0.7.34", "own": "file:own"}
    project.write("package.json", json.dumps({"dependencies": asked}))
    project.write("own/package.json", '{"name": "own", "version": "0.0.0"}')
    run(project, "npm", "install")
    expected = {
        "node_modules/@types/ms": NpmPackage("@types/ms", "0.7.34"),
        "node_modules/debug": NpmPackage("debug", "2.6.9"),
        "node_modules/debug/node_modules/ms": NpmPackage("ms", "2.0.0"),
        "node_modules/ms": NpmPackage("ms", "2.1.3"),
        "node_modules/odd": NpmPackage("is-number", "7.0.0"),
        "node_modules/own": NpmPackage("own", "0.0.0", link="own"),
    }
    found = [npm_packages(project.path, project.path), read(project, "package-lock.json")]
    run(project, "npm", "shrinkwrap")
    for version in "21":
        run(project, "npm", "install", "--package-lock-only", f"--lockfile-version={version}")
        found.append(read(project, "npm-shrinkwrap.json"))

    for side in found:
        assert side.packages == expected
        assert side.direct == {f"node_modules/{name}" for name in asked}
        assert side.packages["node_modules/debug"].ranges == {"ms": "2.0.0"}


@needs("npm")
def test_pnpms_links_are_read_as_nested_folders_and_its_own_record_stands_for_what_is_installed(project):
    project.write("package.json", '{"dependencies": {"debug": "2.6.9", "ms": "2.1.3"}}')
    run(project, "npx", "--yes", "--prefer-offline", "pnpm@10.18.0", "install")
    lock = project.path / "pnpm-lock.yaml"
    lock.write_text(lock.read_text().replace("2.1.3", "2.1.2"))

    assert {path: str(package) for path, package in npm_packages(project.path, project.path).packages.items()} == {
        "node_modules/debug": "debug@2.6.9",
        "node_modules/debug/node_modules/ms": "ms@2.0.0",
        "node_modules/ms": "ms@2.1.3",
    }
    assert [(c.name, c.good, c.bad) for c in whybreak.diff(None, "pnpm-lock.yaml").changes] == [
        ("ms", "2.1.3", "2.1.2")
    ]


def test_a_package_that_was_installed_from_an_address_is_not_taken_for_the_registrys(project):
    project.write("package.json", '{"dependencies": {"a": "owner/a#main", "b": "npm:@s/b@1"}}')
    for name in "ab":
        project.write(f"node_modules/{name}/package.json", '{"version": "1.0.0"}')
    assert [package.origin for package in npm_packages(project.path, project.path).packages.values()] == [
        "unknown",
        None,
    ]


def test_bundled_copies_are_part_of_the_package_that_brought_them(project):
    holder = {"version": "1.0.0", "dependencies": {"b": "1", "d": "1"}, "bundleDependencies": ["b"]}
    entries = {
        "node_modules/a": holder,
        "node_modules/a/node_modules/b": {"version": "1.0.0", "dependencies": {"c": "1"}, "inBundle": True},
        "node_modules/a/node_modules/c": {"version": "1.0.0", "inBundle": True},
        "node_modules/a/node_modules/d": {"version": "1.0.0"},
    }
    project.write("package-lock.json", json.dumps({"lockfileVersion": 3, "packages": entries}))
    for path, entry in entries.items():
        project.write(f"{path}/package.json", json.dumps(entry))

    for side in (read(project, "package-lock.json"), npm_packages(project.path, project.path)):
        assert list(side.packages) == ["node_modules/a", "node_modules/a/node_modules/d"]


@pytest.mark.parametrize("text", LOCKS.values(), ids=LOCKS)
def test_a_lock_file_is_known_by_its_content_also_as_windows_saves_it(project, text):
    saved = text.replace("2.0.0", "2.1.0").replace("\n", "\r\n").encode("utf-8-sig")
    assert changes(project, text, saved) == [("b", "2.0.0", "2.1.0")]


@pytest.mark.parametrize("text", LOCKS.values(), ids=LOCKS)
def test_any_lock_file_can_be_compared_with_npms(project, text):
    assert changes(project, text, NPM.replace("2.0.0", "2.1.0")) == [("b", "2.0.0", "2.1.0")]


def test_another_registry_is_no_difference_and_a_git_address_is_not_shown(project):
    def lock(host, commit):
        packages = {
            "node_modules/a": {"version": "1.0.0", "resolved": f"https://{host}/a/-/a-1.0.0.tgz"},
            "node_modules/b": {"version": "1.0.0", "resolved": f"git+https://me:pw@{host}/b.git#{commit * 40}"},
        }
        return json.dumps({"lockfileVersion": 3, "packages": packages})

    assert changes(project, lock("one.invalid", "a"), lock("two.invalid", "b")) == [
        ("b", "1.0.0 (commit aaaaaaaaaa)", "1.0.0 (commit bbbbbbbbbb)")
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("package-lock.json", '{\n"packages": {\n<<<<<<< HEAD\n', "line 3: it has an unresolved merge conflict"),
        ("package-lock.json", NPM[:60], "line 4: it is not JSON"),
        ("package-lock.json", NPM.replace(": 3", ": 4"), "lockfileVersion 4"),
        ("package-lock.json", NPM.replace("2.0.0", "latest"), "node_modules/b has the version 'latest'"),
        ("package-lock.json", NPM.replace("modules/b", "modules/../b"), "cannot be the folder of a package"),
        ("package-lock.json", "[" * 100_000, "is not JSON"),
        ("yarn.lock", CLASSIC.replace('version "2.0.0"', "version"), "line 9: this is not how"),
        ("yarn.lock", CLASSIC + "<<<<<<< HEAD\n", "line 10: it has an unresolved merge conflict"),
        ("yarn.lock", CLASSIC.partition('"b@')[0], "needs b@>= 2 < 3, which has no entry"),
        ("yarn.lock", "", "is empty"),
        ("pnpm-lock.yaml", "lockfileVersion: 5.4\n", "lockfileVersion 5.4"),
        ("pnpm-lock.yaml", PNPM_9.removesuffix("  b@2.0.0: {}\n"), "needs b 2.0.0, which has no entry"),
        ("pnpm-lock.yaml", "a: " + "[" * 100_000, "nested more than"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_damaged_lock_file_is_refused_with_the_cause(project, name, text, message):
    project.write("package.json", "{}")
    project.write(name, text)
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read(project, name)
