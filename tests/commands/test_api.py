import asyncio

import pytest

import deliberation
from tests.server import error


@pytest.fixture
def settings(server, tmp_path):
    return {
        "model": "claude-test",
        "base_url": server.url,
        "rounds": 1,
        "out": tmp_path / "out",
        "progress": False,
    }


def test_run_gives_what_load_gives_even_inside_a_notebooks_event_loop(settings, capsys):
    async def cell():
        return deliberation.run(policies=["never", "always"], **settings)

    experiment = asyncio.run(cell())
    assert experiment.runs["dose"].tolist() == [0, 1]
    assert experiment.turns.equals(deliberation.load(str(settings["out"])).turns)
    assert deliberation.analyse(experiment).capture()["n"].tolist() == [1, 1]
    assert capsys.readouterr() == ("", "")


def test_bad_input_and_fatal_errors_raise_and_missing_runs_warn(settings, server):
    with pytest.raises(deliberation.InputError, match='Did you mean "replicates"'):
        deliberation.run(replicate=2, **settings)
    with pytest.raises(deliberation.InputError, match="neither a built-in"):
        deliberation.run(task="nope", **settings)
    server.script = lambda seen: error(401)
    with pytest.raises(deliberation.ModelError, match="ANTHROPIC_API_KEY"):
        deliberation.run(**settings)
    server.script = lambda seen: error(400)
    with pytest.warns(UserWarning, match="6 runs are not complete"):
        experiment = deliberation.run(**settings)
    assert experiment.turns.empty and set(experiment.runs["status"]) == {"failed"}


def test_every_public_name_resolves():
    names = {name: getattr(deliberation, name).__name__ for name in deliberation.__all__}
    assert names == {name: name for name in deliberation.__all__} | {"History": "Sequence"}


def test_a_bad_argument_to_an_analysis_raises_our_own_error(settings):
    experiment = deliberation.run(policies="never", **settings)
    analysis = deliberation.analyse(experiment)
    for name in ("slopes", "contrasts", "models", "windows", "variations"):
        for outcome in ("x", None, ["capture"]):
            with pytest.raises(deliberation.InputError, match='Choose "capture", "accuracy" or "passing"'):
                getattr(analysis, name)(outcome)
    with pytest.raises(deliberation.InputError, match="True or False"):
        analysis.capture(by_task="layout")
    for options in ({"rule": ["weighted"]}, {"margin": "0.1"}, {"margin": None}):
        with pytest.raises(deliberation.InputError, match=next(iter(options))):
            deliberation.analyse(experiment, **options)
    with pytest.raises(deliberation.InputError, match="not by a list"):
        deliberation.analyse([experiment])
