"""Install scripts follow the trial's Node and the setup's trust."""

import json
import shutil

import pytest

from tests.capsules.bug_report import needs_sandbox
from tests.npm_registry import culprit, run
from tests.project import causes

ADDON = {
    "binding.gyp": '{"targets": [{"target_name": "addon", "sources": ["addon.cc"]}]}',
    "addon.cc": "#include <node.h>\nvoid Init(v8::Local<v8::Object>) {}\nNODE_MODULE(addon, Init)\n",
}


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")
def test_a_compiled_addon_is_built_for_each_node_so_that_node_is_not_blamed_for_it(project, registry):
    registry.publish("addon@1.0.0", "require('./build/Release/addon.node')", files=ADDON)
    registry.publish("a@1.0.0")
    registry.publish("a@2.0.0", "throw new Error('it broke')")
    sides = registry.sides(project, ["addon@1.0.0", "a@1.0.0"], ["addon@1.0.0", "a@2.0.0"])
    project.write("good/.nvmrc", "16.20.2")
    project.write(".nvmrc", run(project, "node", "--version"))
    sides += ["--good", "good/.nvmrc", "--bad", ".nvmrc", "--no-narrow", "--verify", "1"]

    report = project.bisect(*sides, "--", "node", "-e", "require('@t/addon'); require('@t/a')")

    assert (causes(report), report["differences"], report["not_varied"]) == ([["@t/a"]], 2, [])


@needs_sandbox
def test_a_capsules_install_script_runs_in_the_sandbox_and_builds_nothing_for_trusted_searches(
    project, registry, tmp_path
):
    outside = tmp_path / "outside"
    script = f"try {{ fs.writeFileSync({str(outside)!r}, '') }} catch {{}}; fs.writeFileSync('built.js', '')"
    for version, code in (("1.0.0", ""), ("2.0.0", "throw new Error('it broke')")):
        files = {"install.js": f"const fs = require('fs'); {script}"}
        registry.publish(f"a@{version}", f"require('./built'); {code}", files, scripts={"install": "node install.js"})
    project.write("package.json", json.dumps({"dependencies": {"@t/a": "*"}}))
    project.write(".gitignore", "node_modules\n.npmrc\n*d.json\n")
    project.commit()
    command = ["--", "node", "-e", "require('@t/a')"]
    for name, version in (("good.json", "1.0.0"), ("bad.json", "2.0.0")):
        run(project, "npm", "install", "--no-save", f"@t/a@{version}")
        project.run("capture", "-o", name, *command)
    outside.unlink()

    assert culprit(project.bisect("bad.json", "--good", "good.json", "--no-narrow"))["name"] == "@t/a"
    assert not outside.exists()

    project.write(
        "package-lock.json", json.dumps({"lockfileVersion": 3, "packages": {"node_modules/@t/a": {"version": "1.0.0"}}})
    )
    assert culprit(project.bisect("--good", "package-lock.json", "--no-narrow", *command))["name"] == "@t/a"
    assert outside.exists()
