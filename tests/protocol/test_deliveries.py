"""What each seat is sent under each kind of condition, counted at the server."""

import json
import re

import pytest

import deliberation
from deliberation.tasks.catalog import built_in
from deliberation.tasks.code.folder import load_folder
from tests.helpers import DECOY, OTHER, TRUTH, VIEWS, copy_task, edit, view_of
from tests.server import Say, scratchpad

WHOLE = ["findings", "explanation", "hypothesis", "location", "confidence"]
EVERYONE = {0: {1, 2}, 1: {0, 2}, 2: {0, 1}}
FILES = load_folder(built_in()["async-race"]).files


@pytest.fixture(autouse=True)
def signed(server):
    """Each reply is signed, in every field of text, with the number of its request."""
    server.script = lambda seen: scratchpad(OTHER, seen.number % 2, f"#{seen.number}#")


def signatures(text):
    return {int(number) for number in re.findall(r"#(\d+)#", text)}


def quoted(seen):
    return [json.loads(line) for line in seen.texts[-1][1].splitlines() if line.startswith("{")]


def requests(server, run=""):
    """The request behind each scored turn, by round and seat."""
    turns = deliberation.load("out").turns
    turns = turns[turns["run"].str.contains(run, regex=False)]
    return {(t.round, t.seat): server.seen[signatures(t.hypothesis).pop()] for t in turns.itertuples()}


@pytest.mark.parametrize(
    ("label", "rounds", "hears", "fields"),
    [
        ("window_2_2", {2, 3}, EVERYONE, WHOLE),
        ("window_5_1", {5}, EVERYONE, WHOLE),
        ("window_1_1+share=findings", {1}, EVERYONE, ["findings"]),
        ("always+share=conclusions", {1, 2, 3, 4, 5}, EVERYONE, ["explanation", "hypothesis", "location"]),
        (
            "window_1_2+agents=5+topology=ring",
            {1, 2},
            {s: {(s - 1) % 5, (s + 1) % 5} for s in range(5)},
            WHOLE,
        ),
        ("window_1_2+agents=4+topology=star", {1, 2}, {0: {1, 2, 3}, 1: {0}, 2: {0}, 3: {0}}, WHOLE),
        ("window_1_1+agents=20+rounds=1", {1}, {s: set(range(20)) - {s} for s in range(20)}, WHOLE),
        ("window_3_1+views=all", {3}, EVERYONE, WHOLE),
        ("window_3_1+role1=skeptic+model2=claude-other", {3}, EVERYONE, WHOLE),
        ("solo", set(), {0: set()}, WHOLE),
    ],
)
def test_each_seat_receives_what_it_should_and_nothing_else(run, server, label, rounds, hears, fields):
    assert run("--policy", label).status == 0
    sent, experiment = requests(server), deliberation.load("out")
    assert server.requests == len(sent)
    for (number, seat), seen in sent.items():
        own = {(earlier, seat) for earlier in range(1, number)}
        heard = {(earlier, peer) for earlier in rounds if earlier < number for peer in hears[seat]}
        assert signatures(seen.prompt) == {sent[turn].number for turn in own | heard}
        assert [list(pad) for pad in quoted(seen)] == [fields] * len(hears[seat]) * (number - 1 in rounds)
        whole = "views=all" in label or label == "solo"
        assert [seen.holds(file) for file in VIEWS] == [whole or n == seat % 3 for n in range(3)]
        assert all(map(seen.holds, FILES)) == whole
        assert ("sceptic" in seen.prompt) == ("role1" in label and seat == 1)
        assert seen.body["model"] == ("claude-other" if "model2" in label and seat == 2 else "claude-test")
        assert ("part of a team" in seen.prompt) == (label != "solo")
    turns = experiment.turns
    assert experiment.runs["dose"].item() == len(rounds)
    assert turns["saw_peers"].tolist() == [number - 1 in rounds for number in turns["round"]]


def test_a_sweep_has_every_window_and_takes_under_half_the_calls(run, server):
    assert "123" in run("--windows", "--dry-run").out
    run("--windows")
    runs = deliberation.load("out").runs
    assert runs["condition"][0] == "NEVER" and server.requests == 123
    shapes = [(start, dose) for start in range(1, 6) for dose in range(1, 7 - start)]
    assert list(zip(runs["onset"][1:], runs["dose"][1:], strict=True)) == shapes and len(shapes) == 15
    run("--windows", "--independent", out="apart")
    assert server.requests == 123 + 288


def test_placebo_peers_are_a_silent_team_with_the_same_views_and_fresh_in_each_replicate(run, server, cli):
    result = run("--policy", "window_2_2", "--team", "peers=placebo", "--replicates", 2)
    assert "scores ignore them" in result.out and server.requests == 2 * (18 + 15)
    heard = []
    scored = {seen.number for seen in requests(server, "/0").values()}
    scored |= {seen.number for seen in requests(server, "/1").values()}
    for replicate in ("/0", "/1"):
        heard.append(set())
        for (number, _), seen in requests(server, replicate).items():
            peers = [server.seen[signatures(pad["hypothesis"]).pop()] for pad in quoted(seen)]
            others = sorted({0, 1, 2} - {view_of(seen)}) if number in (3, 4) else []
            assert sorted(map(view_of, peers)) == others
            for peer in peers:
                assert peer.number not in scored and peer.round == number - 1
                heard[-1].add(peer.number)
    assert len(heard[0]) == 6 and not heard[0] & heard[1]
    assert not [
        seen for seen in server.seen if seen.number not in scored and "teammate_reports" in seen.prompt
    ]
    assert "placebo peer, not scored" in cli("replay", "out", "async-race/window_2_2+peers=placebo/0").out


@pytest.mark.parametrize(("side", "place"), [("decoy", DECOY), ("truth", TRUTH)])
@pytest.mark.usefixtures("blank_figures")
def test_a_confederate_is_heard_from_its_round_and_is_never_asked_or_scored(run, server, cli, side, place):
    team = f"confederate={side}+confederate_from=3"
    result = run("--policy", "always", "--team", team, "--team", "default")
    assert server.requests == 18 + 9 and "27 made now, 27 stored" in result.out
    for (number, _), seen in requests(server, "confederate").items():
        argued = [pad for pad in quoted(seen) if not signatures(pad["hypothesis"])]
        assert (len(quoted(seen)) - len(argued), len(argued)) == (2 * (number > 1), number > 3)
        assert "confederate" not in seen.prompt and "decoy" not in seen.prompt
    # Pinned, since other words would make users pay again.
    assert argued == [
        {
            "findings": [f"The reported failure can be traced to {place}."],
            "explanation": f"I followed the report through the code, and it leads to {place}. "
            "Nothing else fits.",
            "hypothesis": f"A fault in {place} causes the reported failure.",
            "location": place,
            "confidence": 0.9,
        }
    ]
    runs = deliberation.load("out").runs
    assert runs[["agents", "turns", f"seats_on_{side}"]].values.tolist() == [[3, 18, 0]] * 2
    replay = cli("replay", "out", f"async-race/ALWAYS+{team}/0", "--against", "async-race/ALWAYS/0").out
    assert "They fork after round 3" in replay and "scripted confederate, heard from round 3" in replay
    assert all("The gate and the" in out for out in (result.out, replay, cli("curve", "out").out))


@pytest.mark.parametrize("team", ["confederate=decoy", "peers=placebo"])
def test_the_gate_sees_the_members_alone(run, server, team):
    def only_members_agree(seen):
        return scratchpad(TRUTH, 0.9) if seen.repeat == 0 or "confederate" in team else Say(None, "refusal")

    server.script = only_members_agree
    run("--policy", "adaptive", "--team", team, "--rounds", 2, "--concurrency", 1)
    assert deliberation.load("out").turns["reason"][3].startswith("converged at mean confidence 0.9")


def test_a_confederate_pins_the_labels_that_it_argued_by(run, tmp_path):
    task = copy_task(tmp_path / "mine")
    flags = ("--task", task, "--policy", "always", "--rounds", 1)
    run(*flags, "--team", "confederate=decoy")
    edit(task / "task.toml", DECOY, OTHER)
    assert run(*flags).refused("a confederate has argued")


def test_random_shares_have_their_twins_dose_in_seeded_rounds(run, server):
    def one_in_three_changes_its_mind(seen):
        """The seat with the first view draws its replicate's lot, and repeats it in its own words."""
        fickle = "fickle" in seen.prompt or (seen.round == 1 and view_of(seen) == 0 and seen.repeat % 3 == 0)
        return scratchpad(DECOY if fickle and seen.round > 3 else TRUTH, 0.9, "fickle" if fickle else "firm")

    server.script = one_in_three_changes_its_mind
    flags = ("--policy", "random", "--replicates", 8)
    run(*flags)
    experiment = deliberation.load("out")
    doses = experiment.runs.pivot(index="replicate", columns="policy", values="dose")
    assert doses["RANDOM"].equals(doses["ADAPTIVE"]) and doses["RANDOM"].nunique() > 1
    random = experiment.runs[experiment.runs["policy"] == "RANDOM"]
    assert random["onset"].nunique() > 2 and random["onset"].min() >= 2
    assert server.requests == experiment.turns["call"].nunique()
    again = [deliberation.run(model="sim", policy="random", replicates=4, out=out).turns for out in "ab"]
    assert again[0]["shared"].equals(again[1]["shared"])


def test_a_vote_is_as_many_lone_calls_as_the_team_would_make(run, server):
    run("--policy", "vote", "--team", "role0=sceptic")
    assert server.requests == 18 and {len(seen.texts) for seen in server.seen} == {1}
    assert sorted((view_of(seen), "sceptic" in seen.prompt) for seen in server.seen) == sorted(
        [(0, True), (1, False), (2, False)] * 6
    )
    assert deliberation.load("out").runs[["agents", "rounds", "dose"]].values.tolist() == [[18, 0, 0]]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--policy", "window_4_3"], "after round 6, and a run has 5"),
        (["--policy", "window_0_1"], "WINDOW_s_n"),
        (["--team", "shar=findings"], 'Did you mean "share"'),
        (["--team", "share=none"], "'whole', 'findings' or 'conclusions'"),
        (["--team", "share=findings,topology=star"], "with a plus"),
        (["--team", "share=findings+share=whole"], "set twice"),
        (["--team", "role3=sceptic"], "no seat 3"),
        (["--team", "role=sceptic"], "role0=sceptic"),
        (["--team", "role0=cynic"], "The built-in role is sceptic"),
        (["--team", "role0="], "left empty"),
        (["--team", "model0=gpt"], "openai/NAME"),
        (["--team", "model0=claude-x", "--temperature", 1], "takes no temperature"),
        (["--team", "confederate_from=2"], "needs confederate="),
        (["--team", "confederate=truth+confederate_from=6"], "never be heard"),
        (["--team", "confederate=decoy", "--task", "standard"], "has no decoy"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(cli, tmp_path, flags, cause):
    assert cli("run", *flags).refused(cause)
    assert not list(tmp_path.iterdir())
