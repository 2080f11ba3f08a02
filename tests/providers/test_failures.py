"""Failures of the server. None of them is ever an outcome."""

import socket

import pytest
from aiohttp import web

import deliberation
from tests.helpers import ONE_TURN, view_of
from tests.server import Say, error, hashed

BOTH = pytest.mark.parametrize("model", ["claude-test", "openai/test"])
TRANSIENT = {
    **{str(status): lambda status=status: error(status) for status in (408, 409, 429, 500, 529)},
    "400 that asks for a retry": lambda: error(400, headers={"x-should-retry": "true"}),
    "html": lambda: web.Response(text="<html>gateway</html>", content_type="text/html"),
    "broken json": lambda: web.Response(text='{"id": ', content_type="application/json"),
    "other json": lambda: web.json_response({"hello": 1}),
    "null": lambda: web.json_response(None),
}


@BOTH
@pytest.mark.parametrize("kind", TRANSIENT)
def test_a_transient_failure_is_retried_and_leaves_no_mark(run, server, model, kind):
    server.script = lambda seen: TRANSIENT[kind]() if seen.repeat < 2 else None
    assert run(*ONE_TURN, model=model).status == 0
    assert server.requests == 3
    assert deliberation.load("out").turns["attempts"].item() == 1


@BOTH
def test_there_is_one_layer_of_retries_and_running_again_completes_the_run(run, server, model):
    server.script = lambda seen: error(529, "Overloaded")
    result = run(*ONE_TURN, "--retries", 4, model=model)
    assert (result.status, server.requests) == (1, 5)
    assert "1 run unfinished: retries ran out after HTTP 529: Overloaded" in result.err
    runs = deliberation.load("out").runs
    assert runs["status"].item() == "unfinished" and runs["verdict"].isna().all()
    server.script = lambda seen: None
    assert run(*ONE_TURN, model=model).status == 0


@pytest.mark.parametrize(
    ("headers", "least"),
    [({"retry-after": "0.3"}, 0.3), ({"retry-after-ms": "200", "retry-after": "600"}, 0.2)],
)
def test_it_waits_as_told(run, server, headers, least):
    server.script = lambda seen: None if seen.repeat else error(429, headers=headers)
    run(*ONE_TURN)
    assert least <= server.seen[1].at - server.seen[0].at < 300


def test_a_time_out_is_transient(run, server, monkeypatch):
    monkeypatch.setattr("deliberation.providers.claude.TIMEOUT", 0.5)
    server.script = lambda seen: None if seen.repeat else Say("late", delay=2)
    assert run(*ONE_TURN).status == 0
    assert deliberation.load("out").runs["invalid_turns"].item() == 0


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (lambda: error(401), "Check the key in ANTHROPIC_API_KEY"),
        (lambda: error(402), "Add credit"),
        (lambda: error(403), "Check the key"),
        (lambda: error(404), "Check the model's name"),
        (lambda: error(400, "Your credit balance is too low to access the API."), "Add credit"),
        (lambda: error(400, "You have reached your specified API usage limits."), "Add credit"),
        (lambda: error(429, details={"error_code": "enforced_spend_limit_reached"}), "spend limit"),
        (lambda: error(429, details={"error_code": "contract_spend_limit_reached"}), "spend limit"),
    ],
)
def test_a_fatal_error_stops_new_calls_and_keeps_those_in_flight(run, server, response, advice):
    server.script = lambda seen: response() if seen.number == 2 else Say(hashed(seen).text, delay=0.3)
    result = run("--replicates", 5, "--concurrency", 3)
    assert (result.status, server.requests) == (1, 3)
    assert advice in result.err.splitlines()[-1] and result.err.count("error:") == 1
    assert "2 stored" in result.out


def test_an_openai_quota_is_fatal_though_it_is_a_429(run, server):
    server.script = lambda seen: error(429, "no quota", code="insufficient_quota")
    assert "Add credit" in run(*ONE_TURN, model="openai/test").err
    assert server.requests == 1


@BOTH
@pytest.mark.usefixtures("blank_figures")
def test_a_prompt_over_the_window_is_one_request_and_a_failed_run_until_next_time(run, server, cli, model):
    def too_long(seen):
        return seen.prompt.count("<teammate_reports>") == 5 and view_of(seen) == 1

    server.script = lambda seen: error(400, "prompt is too long") if too_long(seen) else None
    result = run(model=model)
    assert (result.status, server.requests) == (1, 60)
    assert "1 run failed: HTTP 400: prompt is too long" in result.err
    assert "0 unfinished and 1 failed" in result.out
    assert "0 unfinished and 1 failed" in cli("curve", "out").out
    runs = deliberation.load("out").runs
    assert runs.loc[runs["status"] == "failed", "condition"].tolist() == ["ALWAYS"]
    server.script = lambda seen: None
    assert (run(model=model).status, server.requests) == (0, 61)


def test_a_rejected_call_that_six_runs_share_is_sent_once_even_one_run_at_a_time(run, server):
    server.script = lambda seen: error(400) if view_of(seen) == 0 else None
    assert "6 runs failed" in run("--concurrency", 1).err
    assert server.requests == 3


def test_a_server_that_forbids_a_retry_gets_none(run, server):
    server.script = lambda seen: error(500, headers={"x-should-retry": "false"})
    assert (run(*ONE_TURN).status, server.requests) == (1, 1)


def test_a_server_that_stays_down_ends_the_invocation_early(run, server):
    server.script = lambda seen: error(503)
    assert "keeps failing" in run("--replicates", 100, "--retries", 1).err
    assert server.requests < 50


def test_a_server_that_is_not_there_is_named(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        result = cli("run", "--model", "openai/x", "--base-url", url, "--retries", 0, *ONE_TURN)
    assert result.status == 1 and "Connection error" in result.err


def test_without_a_key_it_says_so_but_a_repeat_needs_none(run, server, monkeypatch):
    run(*ONE_TURN)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("ANTHROPIC_CONFIG_DIR")
    monkeypatch.setenv("HOME", "no-home")
    monkeypatch.setenv("XDG_CONFIG_HOME", "no-home")
    assert run(*ONE_TURN).status == 0
    assert "Set ANTHROPIC_API_KEY" in run(*ONE_TURN, "--replicates", 2).err
    assert server.requests == 1


def test_settings_are_sent_only_when_set(run, server):
    run(*ONE_TURN, out="a")
    run(*ONE_TURN, "--effort", "HIGH", out="b")
    run(*ONE_TURN, "--temperature", 0, model="openai/test", out="c")
    run(*ONE_TURN, "--seed", 1, model="openai/test", out="d")
    plain, effort, cold, reseeded = (seen.body for seen in server.seen)
    assert ("effort" in plain["output_config"], effort["output_config"]["effort"]) == (False, "high")
    assert (cold["temperature"], "temperature" in reseeded) == (0, False)
    assert cold["seed"] != reseeded["seed"]
