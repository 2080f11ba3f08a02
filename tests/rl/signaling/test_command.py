import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from rich.console import Console

from deliberation.analysis.signaling import figures
from deliberation.cli.rl import signal_live
from deliberation.rl.signaling.settings import Game
from deliberation.rl.signaling.training import Training, study
from tests.rl.full_disk import files_limited_to
from tests.rl.signaling import plain


@pytest.fixture
def signal(cli):
    return lambda flags="": cli("rl", "signal", *flags.split())


def words(text):
    return " ".join(text.split())


def test_one_seed_prints_the_code_that_it_learned(signal):
    expected, out = plain.play(4, 4, 0.15, plain.draws(0, 5000)), words(signal().out)
    for name, logits in zip(("sun", "moon", "star", "heart"), expected["sender"], strict=True):
        assert f"{name} {'ABCD'[np.argmax(logits)]} ({max(plain.softmax(logits)):.0%}) {name} (" in out
    assert f"Episodes 5,000 Expected success 98.9% Success, last 50 {expected['success_last_50']:.1%}" in out
    assert "Outcome: perfect" in out


def test_json_has_one_final_value_a_seed_and_any_seed_can_be_played_again(signal):
    many = json.loads(signal("--seeds 200 --seed 10 --json").out)
    assert many["seed"] == list(range(10, 210))
    for name in ("expected_success", "entropy_bits", "mutual_information_bits"):
        assert len(set(many[name])) == 200
    assert {name: share["value"] for name, share in many["shares"].items()} == {
        name: many["outcome"].count(name) / 200 for name in ("perfect", "pooling", "misread", "unsettled")
    }
    stuck = many["outcome"].index("pooling")
    one = json.loads(signal(f"--seed {many['seed'][stuck]} --json").out)
    assert one["expected_success"] == [pytest.approx(many["expected_success"][stuck])]
    assert np.trace(np.array(one["sender"]) @ one["receiver"]) / 4 == pytest.approx(0.75, abs=0.02)


def test_many_seeds_print_their_distribution_and_shares_within_80_columns(signal, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    result, out = json.loads(signal("--seeds 200 --json").out), signal("--seeds 200").out
    success, pooling = result["expected_success"], result["shares"]["pooling"]
    spread = [np.mean(success), *np.quantile(success, [0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])]
    assert "Expected success " + " ".join(f"{value:.1%}" for value in spread) in words(out)
    share = f"{pooling['value']:.1%} {100 * pooling['low']:.1f}-{pooling['high']:.1%}"
    assert f"sharing a symbol {share} {result['outcome'].index('pooling')} " in words(out)


def test_before_any_episode_the_readouts_are_those_of_chance(signal):
    result = json.loads(signal("--episodes 0 --vocab 8 --json").out)
    assert (result["expected_success"], result["entropy_bits"]) == ([0.25], [pytest.approx(3)])
    assert result["success_last_50"] == result["best_so_far"] == [None]
    assert "Best so far - " in words(signal("--episodes 0 --out start.png").out)


def test_a_sweep_prints_and_draws_every_setting_once(signal):
    flags = "--vocab 4 --vocab 2 --vocab 4 --lr 0 --lr 1 --episodes 800"
    cells = json.loads(signal(f"{flags} --json").out)["cells"]
    assert [(cell["vocab"], cell["lr"]) for cell in cells] == [(2, 0), (2, 1), (4, 0), (4, 1)]
    assert not Path("signal.png").exists()
    out = words(signal(flags).out)
    assert Path("signal.png").read_bytes().startswith(b"\x89PNG")
    assert "2 0 50% 25.0% 1.00 0.0% 0.0-1.8% 0.0% 0.0-1.8%" in out
    assert f"2 1 50% {np.mean(cells[1]['expected_success']):.1%}" in out


def test_sweep_supplies_only_the_setting_that_is_not_given(signal):
    cells = json.loads(signal("--sweep --vocab 4 --seeds 1 --episodes 1 --json").out)["cells"]
    assert [(cell["vocab"], cell["lr"]) for cell in cells] == [(4, r) for r in (0.05, 0.15, 0.5, 1.5, 5, 15)]


def test_the_figures_show_the_tables_values():
    finals = pd.concat(study(Game(4, vocab, lr), range(200), {800}) for vocab in (2, 4) for lr in (0, 1))
    success, reached, pooling = (axes.images[0].get_array() for axes in figures.sweep(finals).axes)
    assert success.ravel().tolist() == pytest.approx([0.25, 0.5, 0.25, 0.93], abs=0.03)
    assert reached[0].tolist() == [0, 1]
    assert pooling[1, 1] == (finals.query("vocab == 4 and lr == 1")["outcome"] == "pooling").mean() > 0

    history = study(Game(), range(200), {0, 800})
    entropy = figures.learning(history).axes[1].lines[0].get_xydata()
    np.testing.assert_allclose(entropy, [[0, 2], [800, history["entropy_bits"][200:].median()]])


def test_json_stays_alone_on_standard_output(signal):
    result = signal("--episodes 60 --json --live --html new/game.html --out new/curves.SVG")
    assert json.loads(result.out)["episodes"] == 60
    assert "Latest round" in result.err
    assert "<svg" in Path("new/curves.SVG").read_text() and "<script>" in Path("new/game.html").read_text()


def test_a_very_large_rate_prints_no_nan(signal):
    result = signal("--lr 1.7e308 --seeds 200 --episodes 500")
    assert (result.status, result.err) == (0, "")
    assert not re.search(r"\b(nan|inf)\b", result.out)


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ("--vocab 0", "vocabulary must have from 1 to 64 symbols, not 0"),
        ("--vocab 4 --vocab 65", "not 65"),
        ("--concepts 1", "concepts must be from 2 to 64"),
        ("--concepts 65 --sweep", "not 65"),
        *((f"--lr {rate}", "must be a finite number, 0 or more") for rate in ("-0.1", "nan", "inf", "1e999")),
        ("--lr 0,15", "--lr"),
        ("--episodes -1", "--episodes"),
        ("--episodes 10000001", "10000000"),
        ("--seeds 0", "--seeds"),
        ("--seeds 100001", "100000"),
        ("--seed -1", "--seed"),
        ("--sweep --seeds 3000", "108,000, past the limit of 100,000"),
        ("--seeds 100000 --episodes 100001", "past the limit of 10,000,000,000"),
        (" ".join(f"--lr {rate}" for rate in range(17)), "at most 16 values"),
        *((f"--live --speed {speed}", "--speed must be above 0") for speed in ("0", "nan", "1001")),
        ("--live --seeds 2", "one pair"),
        ("--live --vocab 13", "at most 12"),
        ("--html game.html --concepts 13", "at most 12"),
        ("--html game.html --sweep", "not a sweep"),
        ("--html .", "Is a directory"),
        ("--out figure.jpg", ".png, .svg or .pdf"),
    ],
)
def test_bad_settings_are_refused_and_write_nothing(signal, flags, phrase):
    assert signal(flags).refused(phrase)
    assert not list(Path().iterdir())


def terminal(width, **options):
    return Console(file=io.StringIO(), width=width, height=24, force_terminal=True, _environ={}, **options)


def lines_of(screen):
    return re.sub(r"\x1b\[[?\d;]*[a-zA-Z]", "", screen.file.getvalue()).splitlines()


def test_the_live_view_shows_the_latest_round_the_readouts_and_both_tables():
    expected, training = plain.play(5, 3, 0.5, plain.draws(7, 301)), Training(Game(5, 3, 0.5), [7])
    training.play_until(301)
    screen = terminal(80, color_system="truecolor")
    screen.print(signal_live.frame(training, screen, ""))
    shown, names = words(" ".join(lines_of(screen))), ["sun", "moon", "star", "heart", "drop"]
    concept, symbol, guess = expected["rounds"][-1]
    verdict = "✓ right" if concept == guess else "✗ wrong"
    assert f"concept {names[concept]} → symbol {'ABC'[symbol]} → guess {names[guess]} {verdict}" in shown
    assert "Episodes 301" in shown and f"Best so far {expected['best_so_far']:.1%}" in shown
    for concept, name in enumerate(names):
        row = plain.softmax(expected["sender"][concept])
        row += [plain.softmax(logits)[concept] for logits in expected["receiver"]]
        assert f"{name} " + " ".join(f"{p:.0%}" for p in row) in shown


@pytest.mark.parametrize("colours", ["256", None])
def test_the_largest_live_view_fits_80_by_24_with_or_without_colour(colours):
    training, screen = Training(Game(12, 12, 5), [0]), terminal(80, color_system=colours)
    training.play_until(2000)
    screen.print(signal_live.frame(training, screen, "status"))
    lines = lines_of(screen)
    assert len(lines) <= 24 and not any("…" in line for line in lines)
    assert re.fullmatch(r"key .*(100.*100|███.*███).*", lines[-3])


class Clock:
    def __init__(self, interrupt_at=float("inf")):
        self.now, self.interrupt_at = 0, interrupt_at

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        if self.now > self.interrupt_at:
            raise KeyboardInterrupt


@pytest.mark.parametrize(("speed", "seconds"), [(10, 2), (100, 0.2)])
def test_the_live_view_keeps_its_speed(signal, monkeypatch, speed, seconds):
    monkeypatch.setattr(signal_live, "console", lambda stderr: terminal(80))
    monkeypatch.setattr(signal_live, "time", clock := Clock())
    assert signal(f"--live --episodes 21 --speed {speed}").status == 0
    assert clock.now == pytest.approx(seconds, abs=0.051)


def test_ctrl_c_ends_the_live_view_with_the_game_so_far(signal, monkeypatch):
    monkeypatch.setattr(signal_live, "console", lambda stderr: terminal(80))
    monkeypatch.setattr(signal_live, "time", Clock(interrupt_at=1.01))
    result = json.loads(signal("--live --speed 100 --json").out)
    assert result["episodes"] == pytest.approx(100, abs=1)
    assert result == json.loads(signal(f"--episodes {result['episodes']} --json").out)


@pytest.mark.parametrize(("flag", "name"), [("--out", "a.png"), ("--html", "a.html")])
def test_a_full_disk_leaves_the_old_file_whole(cli, flag, name):
    Path(name).write_text("good")
    with files_limited_to(1000):
        result = cli("rl", "signal", "--episodes", 0, flag, name)
    assert result.status == 1 and f"{name} could not be written" in result.err
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "good")]


def test_a_sweep_does_not_draw_over_a_users_own_picture(cli):
    Image.new("RGB", (1, 1)).save("signal.png")
    assert cli("rl", "signal", "--sweep", "--episodes", 0).refused("signal.png", "--out")
