"""Real Yarn and pnpm write the lock files, and install each trial."""

import json
import os
import shutil

import pytest

from tests.npm_registry import TOKEN, culprit, run
from tests.project import needs

pytestmark = needs("node", "npm")

MANAGERS = {
    "yarn": ("yarn@1.22.22", "yarn.lock"),
    "berry": ("@yarnpkg/cli-dist@4.9.2", "yarn.lock"),
    "pnpm": ("pnpm@10.18.0", "pnpm-lock.yaml"),
}


class Manager:
    def __init__(self, project, registry, kind, package=None):
        self.project, self.registry, self.kind = project, registry, kind
        usual, self.lock = MANAGERS[kind]
        self.package = package or usual
        self.command = "pnpm" if kind == "pnpm" else "yarn"
        self.argv = ["npx", "--yes", "--prefer-offline", f"--package={self.package}", "--", self.command]
        if kind == "berry":
            usual_registry = run(project, "npm", "config", "get", "registry").strip()
            scope = {"npmRegistryServer": registry.url, "npmAuthToken": TOKEN}
            settings = {"npmRegistryServer": usual_registry, "npmScopes": {"t": scope}}
            project.write(".yarnrc.yml", json.dumps({**settings, "unsafeHttpWhitelist": ["127.0.0.1"]}))
        project.write(".gitignore", "node_modules\n.yarn\n.pnp.*\n")

    def install(self, dependencies, **more):
        """Resolve anew, as an update of everything does."""
        field = f"{self.command}@{self.package.rpartition('@')[2]}"
        self.project.write("package.json", json.dumps({"packageManager": field, "dependencies": dependencies, **more}))
        for memory in (self.project.path / "node_modules", f"{os.environ['XDG_CACHE_HOME']}/pnpm"):
            shutil.rmtree(memory, ignore_errors=True)
        (self.project.path / ".yarn/install-state.gz").unlink(missing_ok=True)
        self.project.write(self.lock, "")
        run(self.project, *self.argv, "install")

    def bisect(self, *options, script="check.js"):
        node = ["node", "-r", "./.pnp.cjs"] if self.kind == "berry" else ["node"]
        sides = ["--good", f"main:{self.lock}", "--bad", self.lock]
        return self.project.bisect(*sides, *options, "--", *node, script, env={"CI": "true"})  # it freezes lock files


@pytest.fixture(autouse=True)
def own_stores(tmp_path, monkeypatch):
    """The test packages differ from test to test under one name, so no manager may remember them."""
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "YARN_GLOBAL_FOLDER"):
        monkeypatch.setenv(name, str(tmp_path / name))


@pytest.mark.parametrize("kind", MANAGERS)
def test_a_dependency_of_a_dependency_is_found_down_to_its_release(project, registry, kind):
    manager = Manager(project, registry, kind)
    project.write("check.js", "require('@t/web'); require('renamed');")
    for release in ("leaf@1.0.0", "engine@1.0.0", "other@1.0.0"):
        registry.publish(release)
    uses = "require('@t/leaf'); if (require('@t/engine').version !== exports.version) throw new Error('mixed');"
    registry.publish("web@1.0.0", uses, dependencies={"@t/leaf": "^1.0.0", "@t/engine": "1.0.0"})
    manager.install({"@t/web": "^1.0.0", "renamed": "npm:@t/other@^1.0.0"})
    project.commit()
    for release in ("leaf@1.1.0", "engine@2.0.0", "other@1.5.0"):
        registry.publish(release)
    for release in ("leaf@1.2.0", "leaf@1.3.0"):
        registry.publish(release, "throw new Error('withered');")
    registry.publish("web@2.0.0", uses, dependencies={"@t/leaf": ">=1.0.0", "@t/engine": "2.0.0"})
    manager.install({"@t/web": "^2.0.0", "renamed": "npm:@t/other@^1.0.0"})
    before = project.contents()

    report = manager.bisect()

    change = culprit(report)
    assert (change["name"], change["good"], change["bad"]) == ("@t/leaf", "1.0.0", "1.3.0")
    assert (change["last_good"], change["first_bad"]) == ("1.1.0", "1.2.0")
    assert report["differences"] == 4
    assert not report["other_failures"]
    assert project.contents() == before


@pytest.mark.parametrize("kind", MANAGERS)
def test_a_workspace_gets_its_built_package_and_the_managers_own_run_works(project, registry, kind):
    manager = Manager(project, registry, kind)
    build = "node -e \"fs.writeFileSync('built.js', '')\""
    registry.publish("part@1.0.0")
    registry.publish("part@2.0.0")
    for version, code in (("1.0.0", ""), ("2.0.0", "throw new Error('rusty');")):
        needs = {"@t/part": version}
        registry.publish(
            f"tool@{version}", "require('./built');" + code, scripts={"install": build}, dependencies=needs
        )
    project.write("libs/one/index.js", "require('@t/tool');")
    project.write("pnpm-workspace.yaml", "packages: ['libs/*']\nonlyBuiltDependencies: ['@t/tool']\n")
    for version in ("1.0.0", "2.0.0"):
        member = {"name": "one", "version": "1.0.0", "dependencies": {"@t/tool": version}}
        project.write("libs/one/package.json", json.dumps(member))
        asked = {"one": "1.0.0" if kind == "yarn" else "workspace:*"}
        manager.install(asked, private=True, workspaces=["libs/*"], scripts={"test": "node -e \"require('one')\""})
        if version == "1.0.0":
            project.commit()

    options = ["--good", f"main:{manager.lock}", "--bad", manager.lock, "--verify", "1", "--no-narrow"]
    change = culprit(project.bisect(*options, "--", *manager.argv, "test"))

    assert (change["name"], change["moved_with"]) == ("@t/tool", ["@t/part"])
