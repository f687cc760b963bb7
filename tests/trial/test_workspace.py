import os
import shlex
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.project import WHYBREAK, causes, wait_for
from whybreak import bisect
from whybreak.errors import InputError
from whybreak.trial.workspace import snapshot

every_way = pytest.mark.parametrize("way", ["overlay", "bind", "copy"])


@every_way
def test_what_a_run_leaves_reaches_neither_the_next_run_nor_the_user(project, workspace):
    project.write("data/kept.txt", "as it was")
    project.write("doomed.txt", "here")
    command = project.script("""
        import tempfile
        assert open("data/kept.txt").read() == "as it was" and not os.path.exists("cache"), "dirty project"
        assert not os.listdir(tempfile.gettempdir()) or env("WHYBREAK_PROBE"), "dirty temporary folder"
        os.remove("doomed.txt"); os.makedirs("cache/locked"); os.chmod("cache", 0o500); tempfile.mkstemp()
        times = os.stat("data/kept.txt")
        open("data/kept.txt", "w").write("AS IT WAS")
        os.utime("data/kept.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
        sys.exit(bool(env("M")))
    """)
    setups, before = project.setups({}, {"M": "1"}), project.contents()
    assert causes(project.bisect(*setups, "--", *command)) == [["M"]]
    assert project.contents() == before


@every_way
def test_the_project_is_unchanged_after_sigkill(project, workspace, tmp_path):
    command = project.script(f"""
        open("app.py", "w").close(); open("new", "w").close()
        open({str(tmp_path / "began")!r}, "w").close()
        time.sleep(3)
    """)
    setups, before = project.setups(), project.contents()
    with project.start("bisect", *setups, "--", *command) as process:
        wait_for((tmp_path / "began").exists)
        process.kill()
    assert project.contents() == before


@every_way
def test_an_edit_during_the_search_does_not_mix_into_it(project, workspace, tmp_path):
    project.write("limit.txt", "1")
    waiting, go = tmp_path / "waiting", tmp_path / "go"
    command = project.script(f"""
        with open({str(tmp_path / "runs")!r}, "a") as runs:
            runs.write(".")
            if runs.tell() == 4:
                open({str(waiting)!r}, "w").close()
                while not os.path.exists({str(go)!r}): time.sleep(0.01)
        assert env("M") != open("limit.txt").read()
    """)
    with project.start("bisect", "-q", *project.setups({}, {"M": "1"}), "--", *command) as process:
        wait_for(waiting.exists)
        project.write("limit.txt", "2")
        go.touch()
        assert process.communicate() == ("M\n", "")


@every_way
def test_the_projects_path_in_arguments_and_variables_leads_to_the_trials_own_files(project, workspace):
    project.script("""
        for folder in (sys.argv[1].removeprefix("--out="), env("DATA"), env("PWD"), os.path.dirname(__file__)):
            open(folder + "/log", "a").write(".")
        assert open("log").read() == "....", "written elsewhere"
        sys.exit(bool(env("M")))
    """)
    setups = project.setups({"DATA": project.path}, {"DATA": project.path, "M": "1"})
    command = [sys.executable, "-S", project.path / "app.py", f"--out={project.path}"]
    assert causes(project.bisect(*setups, "--", *command)) == [["M"]]
    assert not (project.path / "log").exists()


@every_way
@pytest.mark.parametrize("home", ["project/.venv", "elsewhere"])
def test_an_editable_install_imports_the_trials_own_source(project, workspace, tmp_path, home):
    project.write("pyproject.toml", '[project]\nname = "shop"\nversion = "1"\nscripts = {shop = "shop:main"}\n')
    project.write(
        "src/shop/__init__.py",
        """
        import os, pathlib
        def main():
            pathlib.Path(__file__).with_name("state").touch(exist_ok=False)
            return bool(os.environ.get("M"))
        """,
    )
    venv.create(tmp_path / home, symlinks=True)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": str(tmp_path / home)}))
    install = [sys.executable, "-m", "pip", "--python", scripts / "python", "install", "-q", "-e", project.path]
    subprocess.run(install, check=True, capture_output=True)
    setups, before = project.setups({}, {"M": "1"}, noise=2), project.contents()
    report = project.bisect(*setups, "--", "shop", env={"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"})
    assert causes(report) == [["M"]]
    assert project.contents() == before


@pytest.mark.parametrize("way", ["copy"])
def test_a_trial_that_reaches_past_its_copy_stops_the_search(project, workspace):
    command = project.script(f"open({str(project.path / 'log')!r}, 'a').write('.')")
    report = project.bisect(*project.setups(), "--", *command)
    assert (report["status"], report["exit"], report["runs"]["total"]) == ("reset_failed", 5, 1)
    assert "log changed in the project itself" in report["message"]


@pytest.mark.parametrize("way", ["copy"])
def test_a_trial_that_imports_from_the_original_stops_the_search(project, workspace):
    project.write("lib/shop.py", "")
    project.write("app.py", f"import sys; sys.path.append({str(project.path / 'lib')!r}); import shop")
    project.write("good.json", "1")
    project.write("bad.json", "2")
    report = project.bisect("--good=good.json", "--bad=bad.json", "--", sys.executable, "-B", "app.py")
    assert report["status"] == "reset_failed" and "shop.py from the project itself" in report["message"]


@pytest.mark.parametrize("way", ["copy"])
def test_a_later_change_to_the_original_is_named(project, workspace):
    command = project.script(
        f"env('M') and not env('K') and open({str(project.path / 'log')!r}, 'a'); sys.exit(bool(env('M')))"
    )
    report = project.bisect(*project.setups({}, {"K": "1", "M": "1"}), "--write-repro=repro.env", "--", *command)
    assert "\nlog changed in the project during the search" in report["stderr"]


@every_way
def test_a_command_may_rename_a_folder(project, workspace):
    project.write("build/old.txt", "")
    command = project.script("os.rename('build', 'build.old'); sys.exit(bool(env('M')))")
    assert causes(project.bisect(*project.setups({}, {"M": "1"}), "--", *command)) == [["M"]]


@every_way
def test_a_command_may_rename_a_temporary_file_into_the_project(project, workspace):
    command = project.script(
        "import tempfile; env('A') and os.replace(tempfile.mkstemp()[1], 'out'); assert not env('M')"
    )
    assert causes(project.bisect(*project.setups({}, {"A": "1", "M": "1"}, noise=0), "--", *command)) == [["M"]]


@every_way
def test_a_run_in_a_subfolder_sees_the_whole_repository_and_its_history(project, workspace):
    project.write("top.txt", "")
    project.write("sub/run.sh", 'test -e ../top.txt && git diff --quiet HEAD || exit 125; test -z "$M"')
    setups = project.setups({}, {"M": "1"})
    project.commit()
    assert causes(project.bisect(*setups, "--cwd", "sub", "--", "sh", "run.sh")) == [["M"]]


@every_way
@pytest.mark.parametrize("folder", ["../linked", "nested", "module"])
def test_commits_in_a_worktree_or_a_submodule_never_reach_the_users_repository(project, workspace, folder):
    identity = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false"
    project.write(
        "run.sh",
        f"""
        git diff-index --quiet HEAD && echo >> run.sh && git {identity} commit -qam trial && git tag once || exit 125
        test -z "$M"
        """,
    )
    setups = project.setups({}, {"M": "1"}, noise=0)
    project.commit()
    if folder == "module":
        project.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(project.path), folder)
    else:
        project.git("worktree", "add", "-q", folder)
    start, command = (".", f"cd {folder} && sh run.sh") if folder == "nested" else (folder, "sh run.sh")
    assert causes(project.bisect(*setups, "--", "sh", "-c", command, cwd=start)) == [["M"]]
    assert project.git("-C", folder, "log", "--all", "--format=%s") == "A commit"


@every_way
def test_a_trial_finds_the_folders_modes_the_neighbours_and_a_clean_index(project, workspace, tmp_path):
    (tmp_path / "library").mkdir()
    project.write("locked/file", "").parent.chmod(0o555)
    command = project.script("""
        assert os.stat("locked").st_mode & 0o777 == 0o555 and os.path.isdir("../library")
        assert not os.system("git diff-index --quiet HEAD")
        sys.exit(bool(env("M")))
    """)
    setups = project.setups({}, {"M": "1"}, noise=0)
    project.commit()
    assert causes(project.bisect(*setups, "--", *command)) == [["M"]]


@pytest.mark.parametrize("way", ["copy"])
def test_a_path_that_enters_the_project_through_a_link_leads_to_the_copy(project, workspace, tmp_path):
    (tmp_path / "alias").symlink_to(project.path)
    command = project.script("open(sys.argv[1][2:], 'x'); sys.exit(bool(env('M')))")
    setups = project.setups({}, {"M": "1"}, noise=0)
    assert causes(project.bisect(*setups, "--", *command, f"-L{tmp_path}/alias/log")) == [["M"]]


@pytest.mark.parametrize("way", ["copy"])
def test_output_that_tee_writes_into_the_project_is_not_taken_for_a_trials(project, workspace):
    command = project.script("time.sleep(0.1); sys.exit(bool(env('M')))")
    line = shlex.join([*WHYBREAK, "bisect", "-v", *project.setups({}, {"M": "1"}, noise=0), "--", *command])
    subprocess.run(f"{line} 2>&1 </dev/null | tee out.txt", shell=True, capture_output=True, check=True)
    assert "Verified" in (project.path / "out.txt").read_text()


def test_in_place_runs_in_the_project_with_no_reset(project):
    command = project.script("open('log', 'a').write('.'); sys.exit(bool(env('M')))")
    report = project.bisect(*project.setups({}, {"M": "1"}), "--in-place", "--parallel=4", "--", *command)
    assert causes(report) == [["M"]]
    assert len((project.path / "log").read_text()) == report["runs"]["total"]
    assert "one at a time" in report["stderr"]


@pytest.mark.parametrize(("way", "mark"), [("copy", "README"), ("overlay", ".git")], ids=["any", "a worktree"])
def test_a_project_too_big_to_copy_is_refused_with_in_place_named(project, workspace, mark):
    project.write(mark, "gitdir: ../elsewhere")
    with open(project.path / "huge.bin", "wb") as sparse:
        sparse.truncate(snapshot.MOST_BYTES + 1)
    with pytest.raises(InputError, match=r"too big to copy \(4.0 GB\).*--in-place"):
        bisect({"M": "0"}, {"M": "1"}, ["true"])
