"""The built wheel, used away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_works_beside_a_users_own_modules(server, tmp_path):
    junk = shutil.ignore_patterns(".*", "results", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", symlinks=True, ignore=junk)
    site, home = tmp_path / "site", tmp_path / "home"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--no-compile",
    ]
    subprocess.run([*pip, "--target", site, source], check=True)
    shutil.rmtree(source)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "deliberation"}

    home.mkdir()
    for name in ("rl", "tasks"):
        (home / f"{name}.py").write_text("raise SystemExit('a user file was imported')")
    (home / "analysis.py").write_text(
        "import deliberation as d\nprint(d.__file__, d.analyse('out').capture()['n'].sum())"
    )

    def python(*arguments):
        env = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run([sys.executable, *arguments], cwd=home, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    deliberate = site / "bin/deliberate"
    python(deliberate, "run", "--model", "claude-test", "--base-url", server.url, "--out", "out")
    assert "Closing verdict" in python(deliberate, "replay", "out", "async-race/ALWAYS/0")
    python(deliberate, "curve", "out")
    assert (home / "out/curve.png").exists()
    assert python("analysis.py") == f"{site}/deliberation/__init__.py 6\n"
    assert str(site) in python(deliberate, "task", "show", "async-race")
