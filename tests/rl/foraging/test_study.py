import io
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from deliberation.cli.rl.foraging import read_overrides, read_steps
from deliberation.rl.foraging import settings
from deliberation.rl.foraging.learning import checkpoint
from deliberation.rl.foraging.study import folder, jobs
from deliberation.rl.foraging.world import viewer
from tests.rl.foraging.folders import contents

FIXTURE = Path(__file__).parent / "format-1"


def test_a_study_writes_a_row_for_each_seed_and_checkpoint(reference):
    table = pd.read_csv(reference / "evaluation.csv")
    assert list(table)[:7] == ["task", "mode", "seed", "steps", "deliveries", "population", "gate_open"]
    assert len(table) == len(table.drop_duplicates(["mode", "seed", "steps"])) == 3 * 2 * 2
    assert set(table["steps"]) == {512, 1024}
    opened = table.groupby("mode")["gate_open"].mean()
    assert (opened["ALWAYS_OFF"], opened["ALWAYS_ON"]) == (0, 1)
    episodes = pd.read_csv(reference / "episodes.csv")
    assert table["deliveries"].sum() * 6 == pytest.approx(episodes["deliveries"].sum())
    adaptive = episodes[episodes["mode"] == "ADAPTIVE"]
    assert adaptive["gate_open"].equals(adaptive[["decline", "energy_crisis", "inequality"]].max(axis=1))
    assert {file.name for file in reference.glob("*.png")} == {"learning.png", "outcomes.png", "gate.png"}


def test_modes_share_a_seeds_evaluation_worlds(reference):
    def sites(name):
        trained = checkpoint.load(reference / f"checkpoints/hard-{name}.npz")
        return jobs.film(trained, 1, 1024, {}).food.sites.tobytes()

    assert sites("ALWAYS_OFF-0") == sites("ALWAYS_ON-0") == sites("ADAPTIVE-0") != sites("ADAPTIVE-1")


def test_resuming_at_every_update_equals_the_uninterrupted_run(reference, tmp_path, monkeypatch):
    whole = checkpoint.load(reference / "checkpoints/hard-ADAPTIVE-1.npz")
    monkeypatch.setattr(jobs, "STRETCH", 1)
    resumed = checkpoint.Checkpoint(whole.run, whole.settings)
    for number in range(1, 5):
        (tmp_path / "saved").write_bytes(checkpoint.encode(jobs.advance(resumed, 1024)))
        resumed = checkpoint.load(tmp_path / "saved")
        assert resumed.updates == number
    np.testing.assert_equal(vars(resumed), vars(whole))


def test_a_study_that_grows_equals_one_made_at_once(cli, small_study, reference, config, no_figures):
    assert (
        cli(
            "rl",
            "train",
            "--mode",
            "always-on",
            "--seed",
            1,
            "--steps",
            512,
            "--config",
            config,
            "--out",
            "a",
        ).status
        == 0
    )
    assert cli(*small_study, "--workers", 1, "--out", "a").status == 0
    assert contents(Path("a"), "*.csv") == contents(reference, "*.csv")


def test_a_finished_study_is_not_trained_again(cli, small_study, study, no_work):
    before = contents(study)
    result = cli(*small_study, "--out", study)
    assert result.status == 0 and "6 finished already" in result.err
    assert contents(study) == before


def test_a_later_change_to_a_preset_strands_no_study(cli, config, tmp_path, monkeypatch, no_figures):
    partial = tmp_path / "partial.toml"
    partial.write_text(config.read_text().replace("stock = 3\n", ""))
    for stock, steps in ((3, 256), (7, 512)):
        monkeypatch.setitem(settings.PRESETS["hard"], "stock", stock)
        assert cli("rl", "train", "--steps", steps, "--config", partial, "--out", "a").status == 0
    trained = checkpoint.load(Path("a/checkpoints/hard-ADAPTIVE-0.npz"))
    assert (trained.updates, trained.settings.stock) == (2, 3)


def test_what_would_mix_incomparable_runs_is_refused_and_changes_nothing(
    cli, small_study, study, config, no_work
):
    before = contents(study)
    Path("other.toml").write_text(config.read_text() + "gamma = 0.5\n")
    assert cli(*small_study, "--out", study, "--config", "other.toml").refused("gamma = 0.99, not 0.5")
    assert cli("rl", "train", "--task", "easy", "--out", study).refused("size = 9, not 20", "same --config")
    assert cli(*small_study, "--out", study, "--steps", 512).refused("1,024 steps", "--steps 1024")
    assert contents(study) == before


def test_tables_without_checkpoints_still_make_a_report(cli, study):
    shutil.rmtree(study / "checkpoints")
    report = (study / "report.md").read_text()
    (study / "report.md").unlink()
    assert cli("rl", "watch", study).refused("no checkpoint")
    assert cli("rl", "timing", study).refused("no finished run")
    assert "ADAPTIVE - ALWAYS_OFF" in cli("rl", "report", study).out
    assert (study / "report.md").read_text() == report
    (study / "episodes.csv").write_text("task,mode\nhard,ADAPTIVE\n")
    assert cli("rl", "report", study).refused("episodes.csv is not as it was written")


def test_a_dry_run_forecasts_only_what_is_left_and_writes_nothing(cli, small_study, study, no_work):
    before = contents(study)
    assert "Time" not in cli(*small_study, "--out", study, "--dry-run").out
    more = cli(*small_study, "--out", study, "--seeds", 4, "--dry-run").out
    assert "12 runs of 1,024 steps (4 updates); 6 finished already" in more and "Time on" in more
    actual = sum(len(content) for path, content in before.items() if path.suffix in (".csv", ".npz"))
    assert 0.5 < float(re.search(r"Disk: about (.*) kB", more)[1]) * 1000 / actual < 2
    assert cli(*small_study, "--out", "new", "--dry-run").status == 0
    assert contents(study) == before and not Path("new").exists()


def test_a_second_writer_is_refused(cli, small_study, study):
    with folder.sole_writer(study):
        assert cli(*small_study, "--out", study).refused("Another command is writing")
        assert cli("rl", "timing", study).refused("Another command is writing")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("learning_rat = 0.1", 'Did you mean "learning_rate"?'),
        ("learning_rate = 0", "learning_rate: 0 should be greater than 0"),
        ("gamma = nan", "gamma"),
        ("sources = true", "sources"),
        ("sources = 2.5", "sources"),
        ("start_population = 33", "must not be above slots (32)"),
        ("ticks = 100", "gate_tick (250) must be below ticks (100)"),
        ("size = 8", "no cell could hold food"),
        ("food_distance = 3", "inside the nest"),
        ("decay = [0.1]", "a number for each channel"),
        ("decay = 0.1", "should be a list"),
        ("decay = [0.1, 0.1, 0.1, 2]", "decay: 2 should be less than or equal to 1"),
        ("rollout = 100000", "over the limit"),
        ("minibatch = 200000", "must not be above worlds x rollout x slots"),
        ("[world]\nsize = 30", "Remove [world]"),
        ("size 30", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work(cli, no_work, text, phrase):
    Path("bad.toml").write_text(text)
    assert cli("rl", "study", "--config", "bad.toml", "--out", "a").refused("bad.toml: ", phrase)
    assert not Path("a").exists()


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("train --out a --task medium", "Choose from: easy, hard."),
        ("train --out a --mode adaptiv", 'Did you mean "ADAPTIVE"?'),
        ("train --out a --mode delayed_500", "last tick, which is 499"),
        ("train --out a --mode CURRICULUM_0.5", "as in CURRICULUM_25"),
        ("train --out a --mode CURRICULUM --steps 1", "would not switch"),
        ("train --out a --seed -1", "--seed"),
        ("train --out a --config missing.toml", "missing.toml"),
        *(
            (f"train --out a --steps {steps}", "as in 500k or 10M")
            for steps in ["0", "ten", "1.5", "1,5M", "1e99", "nan"]
        ),
        ("study --out a --seeds 0", "--seeds"),
        ("study --out a --workers 2 --scheduler tcp://127.0.0.1:1", "Keep one"),
        *((f"{command} a", "holds no foraging study") for command in ("timing", "watch", "report")),
        ("watch a --out a.mp4", ".gif"),
    ],
)
def test_a_bad_flag_is_refused_before_any_work(cli, no_work, arguments, phrase):
    assert cli("rl", *arguments.split()).refused(phrase)
    assert not Path("a").exists()


@pytest.mark.parametrize(
    "text", ["10M", "10m", " 10 M", "1e7", "10,000,000", "10_000_000", "10000k", "0.01B"]
)
def test_steps_are_read_as_people_type_them(text):
    assert read_steps(text) == 10_000_000


def test_ten_million_steps_are_76_updates_and_a_few_are_one():
    assert [settings.preset("hard").updates_in(steps) for steps in (10**7, 5 * 10**6, 1)] == [76, 38, 1]


def test_a_config_is_read_as_people_save_it(tmp_path):
    (path := tmp_path / "a.toml").write_bytes(
        b"\xef\xbb\xbf\r\nLearning-Rate = 1\r\ndecay = [0, 0, 0, 0.5]\r\n"
    )
    found = settings.preset("easy", read_overrides(path, ["easy"]))
    assert (found.learning_rate, found.decay) == (1.0, (0, 0, 0, 0.5))


def test_a_run_that_diverges_is_an_error_and_not_a_result(reference):
    trained = checkpoint.load(reference / "checkpoints/hard-ADAPTIVE-0.npz")
    name = "learner.network.head.bias"
    with pytest.raises(ValueError, match="diverged"):
        jobs.advance(replace(trained, trainee=trained.trainee | {name: trained.trainee[name] * np.nan}), 2048)


def test_a_study_in_format_1_still_opens_and_trains_on(cli, no_figures):
    shutil.copytree(FIXTURE, "old")
    stored = checkpoint.load(Path("old/checkpoints/hard-ADAPTIVE-0.npz"))
    assert jobs.restore(stored).learner.network.first.weight.shape == (8, 30)
    replayed = jobs.film(stored, 0, 512, {})
    assert replayed.agents.alive[-1].sum() == stored.episodes["population"][0]
    assert cli("rl", "train", "--steps", 1024, "--config", "old/tiny.toml", "--out", "old").status == 0
    assert pd.read_csv("old/evaluation.csv")["steps"].tolist() == [512, 1024]


def test_a_damaged_foreign_or_newer_checkpoint_is_named(cli, study):
    path = study / "checkpoints/hard-ADAPTIVE-0.npz"
    good, pickled = checkpoint.load(path), io.BytesIO()
    np.savez(pickled, header=np.array({"format": 1}))
    for content in (b"", b"text", path.read_bytes()[:900], pickled.getvalue()):
        path.write_bytes(content)
        assert cli("rl", "watch", study).refused(path.name, "damaged")
    path.write_bytes(checkpoint.encode(replace(good, settings=settings.preset("hard"))))
    assert cli("rl", "watch", study).refused(path.name, "other settings")
    np.savez(path, header=np.bytes_(json.dumps({"format": 2})))
    assert cli("rl", "watch", study).refused(path.name, "format 2", "Upgrade")
    (study / "study.json").write_text('{"format": 3}')
    assert cli("rl", "watch", study).refused("study.json", "format 3")
    (study / "study.json").write_text("{")
    assert cli("rl", "watch", study).refused("study.json", "damaged")


def test_timing_replays_the_evaluation_with_only_the_gate_changed(cli, study):
    assert cli("rl", "timing", study, "--at", 24).refused("last tick, which is 23")
    result = cli("rl", "timing", study, "--workers", 1)
    assert result.status == 0 and "never" in result.out and (study / "timing.png").exists()
    timing = pd.read_csv(study / "timing.csv").set_index(["mode", "field_on"])
    assert timing.loc["ADAPTIVE"].index.unique().tolist() == ["0", "6", "12", "18", "never"]
    assert timing["gate_open"].tolist() == [1, 1, 1, 1, 0] * 6
    final = pd.read_csv(study / "evaluation.csv").query("steps == 1024").set_index("mode")
    for mode, when in (("ALWAYS_ON", "0"), ("ALWAYS_OFF", "never")):
        np.testing.assert_array_equal(timing.sort_index().loc[mode, when], final.loc[mode])


def test_watch_animates_the_very_episode_that_was_evaluated(cli, reference):
    row = pd.read_csv(reference / "episodes.csv").query("mode == 'ADAPTIVE' and seed == 1").iloc[-1]
    result = cli("rl", "watch", reference, "--seed", 1, "--episode", 5, "--out", "new/a.gif")
    assert (
        f"ADAPTIVE, seed 1, 1,024 steps: {row.deliveries} deliveries, and {row.population} alive"
        in result.out
    )
    with Image.open("new/a.gif") as film:
        assert film.n_frames == 25
    assert cli("rl", "watch", reference, "--task", "easy").refused("no such run")
    assert cli("rl", "watch", reference, "--episode", 6).refused("which is 5")


def test_watch_chooses_an_episode_in_which_the_gate_opened(cli, study):
    stored = checkpoint.load(study / "checkpoints/hard-ADAPTIVE-0.npz")
    stored.episodes["gate_open"][-6:] = (0, 0, 1, 0, 1, 0)
    folder.save(study, stored)
    assert cli("rl", "watch", study).out.endswith("hard-ADAPTIVE-0-episode-2.gif\n")


@pytest.mark.parametrize(
    ("tick", "distress", "caption"),
    [
        (249, [0, 0, 0], "Gate shut: it decides at tick 250"),
        (250, [0, 0, 0], "Gate stayed shut: no distress at tick 250"),
        (250, [0, 1, 1], "Gate open since tick 250: energy crisis, inequality"),
    ],
)
def test_the_animation_says_why_the_gate_opened(tick, distress, caption):
    state = viewer.State(tick, None, None, None, any(distress), distress, 0)
    assert viewer.gate_caption(settings.preset("hard"), state, "ADAPTIVE") == caption
