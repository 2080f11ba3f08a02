from pathlib import Path

import pytest

from deliberation.tasks.code.folder import load_folder
from tests.tasks.repositories import git

BUGGY, FIXED = "def f():\n    return 1\n", "def f():\n    return 2\n"


@pytest.fixture
def commit(cli, write):
    """A repository whose last commit fixes lib/a.py, and a function that commits more to it."""

    def commit(files, message="More"):
        write("repo", files)
        git("add", "--all")
        git("commit", "--message", message)

    git("init", "--initial-branch=main", str(write("repo", {})))
    junk = dict.fromkeys([".hidden/a.py", "env/pyvenv.cfg", "env/tool.py", "README.md"], "(")
    commit(junk | {"lib/a.py": BUGGY, "lib/é b.py": "X = 1\r\n", "main.py": "import lib"}, "Start")
    commit({"lib/a.py": FIXED, "tests/test_a.py": "def test_f(): pass"}, "Return two from f")
    return commit


def new(cli, name, *options, repo="repo"):
    return cli("task", "new", "mine", "--repo", repo, f"--commit={name}", *options)


def mine():
    return load_folder(Path("mine"))


@pytest.mark.parametrize("name", ["HEAD~1", "v1", ":/Return two"])
def test_a_fixing_commit_makes_a_task_from_its_parent(cli, commit, write, name):
    git("tag", "--annotate", "v1", "--message", "Release")
    commit({"main.py": "import later"})
    write("repo", {"lib/a.py": "uncommitted("})
    assert "tests/test_a.py" in new(cli, name).err
    assert mine().files == {"lib/a.py": BUGGY, "lib/é b.py": "X = 1\n", "main.py": "import lib\n"}
    assert mine().truth == ("lib/a.py::f",)
    assert "two" not in mine().report
    assert git("status", "--short") == "M lib/a.py"


def test_a_folder_of_the_repository_becomes_the_projects_top(cli, commit):
    new(cli, "HEAD", "--keep", "a.py", repo="repo/lib")
    assert list(mine().files) == ["a.py"]


def test_a_merge_is_compared_with_its_first_parent(cli, commit):
    git("switch", "--create", "side")
    commit({"main.py": "import lib\nlib.start()"})
    git("switch", "main")
    commit({"lib/a.py": BUGGY})
    git("merge", "side", "--message", "Merge")
    new(cli, "main")
    assert mine().truth == ("main.py::<module>",)


def test_a_committed_link_or_test_is_not_source(cli, commit):
    Path("repo/keys.py").symlink_to("../keys.py")
    commit({"repro.py": "def test_f(): pass"})
    commit({"lib/a.py": BUGGY})
    assert "links are not followed: keys.py" in new(cli, "HEAD", "--test", "repo/repro.py").err
    assert {"keys.py", "repro.py"}.isdisjoint(mine().files)


def test_a_large_repository_is_refused_until_the_files_to_keep_are_named(cli, commit, monkeypatch):
    monkeypatch.setattr("deliberation.tasks.authoring.selection.MAX_SOURCE_BYTES", 200_000)
    commit({"huge.py": "(" * 300_000})
    commit({"lib/a.py": BUGGY})
    assert new(cli, "HEAD").refused("--keep", "The fix touches lib/a.py.")
    assert new(cli, "HEAD", "--keep", "lib").status == 0


@pytest.mark.parametrize(
    "name",
    [
        "nope",
        "",
        "--output=made",
        "--all",
        "HEAD; touch made",
        "$(touch made)",
        "HEAD~1..HEAD",
        "^HEAD",
        "HEAD:lib",
    ],
)
def test_a_commits_name_is_only_ever_a_name(cli, commit, tmp_path, name):
    assert new(cli, name).refused("is not a commit")
    assert not list(tmp_path.rglob("made"))


def test_a_first_commit_and_a_plain_folder_are_refused(cli, commit, write):
    assert new(cli, "HEAD~1").refused("has no parent")
    assert new(cli, "HEAD", repo=write("plain", {})).refused("git cannot read")


def test_the_repository_named_wins_over_one_in_the_environment(cli, commit, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "another"))
    assert new(cli, "HEAD").status == 0


@pytest.fixture
def alarm(write, tmp_path):
    """A program that leaves a file named "ran"."""
    path = write("bin", {"alarm": f"#!/bin/sh\ntouch '{tmp_path}/ran'\nexit 1\n"}) / "alarm"
    path.chmod(0o755)
    return path


def test_no_hook_filter_textconv_or_monitor_runs(cli, commit, alarm):
    commit({".gitattributes": "*.py filter=x diff=x", "lib/a.py": BUGGY})
    for setting in ("core.fsmonitor", "core.pager", "filter.x.smudge", "filter.x.clean", "diff.x.textconv"):
        git("config", setting, alarm)
    Path("repo/.git/hooks").mkdir(exist_ok=True)
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        Path("repo/.git/hooks", hook).symlink_to(alarm)
    assert new(cli, ":lib/a.py").refused("is not a commit")  # this name makes git read the index
    assert new(cli, "HEAD").status == 0
    assert not Path("ran").exists()
    git("status")
    assert Path("ran").exists()


def test_a_partial_clone_fetches_nothing(cli, commit, alarm, tmp_path):
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", "--no-checkout", (tmp_path / "repo").as_uri(), "partial", repo=".")
    git("config", "remote.origin.uploadpack", alarm, repo="partial")
    assert new(cli, "HEAD", repo="partial").refused("full clone")
    assert not Path("ran").exists()
