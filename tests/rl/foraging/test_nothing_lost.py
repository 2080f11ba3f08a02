"""A study loses no row, and writes over no file but its own."""

import gzip
import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

from tests.rl.foraging.folders import contents
from tests.rl.full_disk import files_limited_to


def test_a_deleted_checkpoint_loses_no_row(cli, study, config, no_figures):
    assert cli("rl", "timing", study, "--workers", 1).status == 0
    before = contents(study, "*.csv")
    (study / "checkpoints/hard-ALWAYS_ON-1.npz").unlink()
    assert cli("rl", "train", "--steps", 1024, "--config", config, "--out", study).status == 0
    assert contents(study, "*.csv") == before
    assert "Leaving out 1 run" in cli("rl", "timing", study, "--workers", 1).err
    assert cli("rl", "timing", study, "--at", 3).refused("--at 0 --at 6 --at 12 --at 18")
    assert contents(study, "*.csv") == before


def test_tables_alone_take_more_seeds_and_equal_a_study_made_at_once(cli, small_study, reference, no_figures):
    assert cli(*small_study, "--seeds", 1, "--workers", 1, "--out", "a").status == 0
    shutil.rmtree("a/checkpoints")
    for table in Path("a").glob("*.csv"):  # as a spreadsheet saves it
        table.write_bytes(b"\xef\xbb\xbf" + table.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert "3 finished already" in cli(*small_study, "--workers", 1, "--out", "a").err
    assert contents(Path("a"), "*.csv") == contents(reference, "*.csv")
    assert not list(Path("a").glob("checkpoints/*-0.npz"))


def gzipped(table):
    packed = table.with_suffix(".csv.gz")
    packed.write_bytes(gzip.compress(table.read_bytes()))
    table.unlink()
    return packed


def test_gzipped_tables_take_more_seeds_and_stay_gzipped(cli, small_study, reference, no_figures):
    assert cli(*small_study, "--seeds", 1, "--workers", 1, "--out", "a").status == 0
    shutil.rmtree("a/checkpoints")
    packed = [gzipped(table) for table in list(Path("a").glob("*.csv"))]
    assert "3 finished already" in cli(*small_study, "--workers", 1, "--out", "a").err
    unpacked = {Path(table.stem): gzip.decompress(table.read_bytes()) for table in packed}
    assert unpacked == contents(reference, "*.csv") and not contents(Path("a"), "*.csv")


@pytest.mark.parametrize(
    "damage",
    [lambda whole: whole[:-6], lambda whole: whole[:10] + b"\xff" + whole[11:], gzip.decompress],
    ids=["cut short", "garbled", "only renamed"],
)
def test_a_damaged_gzipped_table_is_refused_untouched(cli, small_study, study, no_work, damage):
    packed = gzipped(study / "training.csv")
    packed.write_bytes(damage(packed.read_bytes()))
    before = contents(study)
    assert cli(*small_study, "--out", study).refused("training.csv.gz is not as it was written")
    assert contents(study) == before


def test_a_table_that_is_there_both_plain_and_gzipped_is_refused(cli, study):
    gzipped(study / "episodes.csv")
    (study / "episodes.csv").touch()
    assert cli("rl", "report", study).refused("both episodes.csv and episodes.csv.gz")


def test_tables_alone_refuse_what_cannot_be_compared_with_them(cli, small_study, study, config, no_work):
    shutil.rmtree(study / "checkpoints")
    before = contents(study)
    Path("other.toml").write_text(config.read_text() + "gamma = 0.5\n")
    assert cli(*small_study, "--out", study, "--config", "other.toml").refused("gamma = 0.99, not 0.5")
    assert cli(*small_study, "--out", study, "--steps", 512).refused("cannot go back")
    assert contents(study) == before
    (study / "episodes.csv").write_bytes(before[Path("episodes.csv")][:-6])
    assert cli(*small_study, "--out", study).refused("episodes.csv is not as it was written")


def test_train_makes_a_lost_policy_again_and_says_if_its_rows_differ(cli, study, config, no_figures):
    (lost := study / "checkpoints/hard-ADAPTIVE-0.npz").unlink()
    published = pd.read_csv(study / "episodes.csv")
    published.loc[0, "deliveries"] += 1  # as another processor might have had it
    published.to_csv(study / "episodes.csv", index=False)
    result = cli("rl", "train", "--steps", 1024, "--config", config, "--out", study)
    assert lost.exists() and "keep their earlier rows for 1 run" in result.err
    assert pd.read_csv(study / "episodes.csv").equals(published)


@pytest.mark.parametrize(
    "name",
    [
        "report.md",
        "learning.png",
        "timing.png",
        "training.csv",
        "training.csv.gz",
        "study.json",
        ".lock",
        "checkpoints/mine.npz",
    ],
)
def test_a_folder_with_a_users_own_file_is_refused_untouched(cli, config, no_work, name):
    (mine := Path("a", name)).parent.mkdir(parents=True)
    mine.write_text("mine")
    assert cli("rl", "train", "--config", config, "--out", "a").refused(name)
    assert {file: file.read_text() for file in Path("a").rglob("*") if file.is_file()} == {mine: "mine"}


@pytest.mark.parametrize("name", ["report.md", "timing.png"])
def test_a_users_file_that_is_put_in_a_study_later_is_safe_too(cli, small_study, study, name):
    Figure().savefig(study / name, format="png")
    before = contents(study)
    for command in (["rl", "report"], ["rl", "timing"], [*small_study, "--out"]):
        assert cli(*command, study).refused(name, "Move it away")
    assert contents(study) == before


def test_the_first_releases_figures_are_known_by_its_report(cli, study, no_figures):
    Figure().savefig(study / "learning.png")
    assert cli("rl", "report", study).status == 0


@pytest.mark.parametrize("command", ["report", "watch", "study"])
def test_a_full_disk_leaves_every_file_whole(cli, small_study, study, command):
    arguments = {
        "report": ["rl", "report"],
        "watch": ["rl", "watch", "--episode", 0],
        "study": [*small_study, "--seeds", 3, "--workers", 1, "--out"],
    }
    if command == "watch":
        assert cli(*arguments[command], study).status == 0
    before = contents(study)
    with files_limited_to(3000):
        result = cli(*arguments[command], study)
    assert result.status == 1 and "could not be written" in result.err
    assert contents(study) == before and not list(study.rglob("*.draft"))
