"""Sends the requests of requests.toml, and then reaches the statuses that need a certain state."""

import contextlib
import json
import resource
import select
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import tomllib
from patterns import assert_content, assert_matches
from recordings import write_wav
from server import KEY, TRANSCRIPTIONS, Server, eventually, serving
from workspace import HERE, PATIENCE, furnish

REQUESTS = tomllib.loads((HERE / "requests.toml").read_text())
SERVERS = REQUESTS.pop("servers")
OPTIONS = tomllib.loads((HERE / "commands.toml").read_text())["options"]


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    folder = furnish(tmp_path_factory.mktemp("server"))
    write_wav(folder / "long.wav", 14)
    write_wav(folder / "large.wav", 10, channels=2)
    with serving(folder, SERVERS["usual"]) as running:
        yield running


def assert_refusal(answer: tuple[int, Any, str], status: int, kind: str, code: str) -> None:
    assert answer[0] == status
    assert_matches(json.loads(answer[2]), {"error": {"type": kind, "code": code}})


@pytest.mark.parametrize("name", REQUESTS)
def test_request(name: str, server: Server) -> None:
    request = REQUESTS[name]
    body = server.form(request.get("form", {}))
    route = request.get("route", TRANSCRIPTIONS)
    status, headers, content = server.ask(route, body, request.get("key", KEY))
    assert status == request.get("status", 200), content
    for header, start in request.get("headers", {}).items():
        assert headers.get(header, "").startswith(start), header
    if "events" in request:
        *deltas, done, end = [line[6:] for line in content.splitlines() if line[:6] == "data: "]
        assert end == "[DONE]"
        content = f"[{','.join(deltas)}] {done}"
    assert_content(content, request.get("events") or request["body"], name)


def test_metrics(server: Server) -> None:
    assert server.ask(TRANSCRIPTIONS, server.form({"file": "cut.mp3"}))[0] == 200
    eventually(lambda: server.metric("pinna_requests_in_hand") == 0)
    _, headers, content = server.ask("GET /metrics")
    assert headers["Content-Type"].startswith("text/plain")
    for expected in SERVERS["metrics"]:
        assert_content(content, f"~^{expected}$", "the metrics")


def test_parameters_past_their_limit(server: Server) -> None:
    body = server.form({"file": "short.wav", "prompt": "a" * 300_000})
    answer = server.ask(TRANSCRIPTIONS, body)
    assert_refusal(answer, 413, "invalid_request_error", "fields_too_large")


def test_a_full_server_refuses_and_a_stopped_one_drains(folder: Path) -> None:
    with serving(folder, SERVERS["narrow"].format(**OPTIONS), PINNA_API_KEY=KEY) as server:
        assert server.ask("GET /v1/models", key="")[0] == 401
        body = server.form({"file": "stereo.wav"})
        with contextlib.closing(server.begin(TRANSCRIPTIONS, len(body))) as held:
            eventually(lambda: server.metric("pinna_requests_in_hand") == 1)
            small = server.form({"file": "hotwords.txt"})
            answer = server.ask(TRANSCRIPTIONS, small)
            assert_refusal(answer, 429, "rate_limit_error", "queue_full")
            assert int(answer[1]["Retry-After"]) > 0

            server.process.terminate()
            eventually(lambda: server.ask("GET /health")[0] == 503)
            assert_content(server.ask("GET /health")[2], '{"status": "draining"}', "health")
            eventually(lambda: server.ask(TRANSCRIPTIONS, small)[0] != 429)
            assert_refusal(server.ask(TRANSCRIPTIONS, small), 503, "server_error", "shutting_down")

            held.send(body)
            assert_matches(json.load(held.getresponse()), {"text": "<text>"})
        assert server.process.wait(PATIENCE) == 0


def trickle(server: Server, body: bytes) -> tuple[int, Any, str]:
    with contextlib.closing(server.begin(TRANSCRIPTIONS, len(body))) as connection:
        for start in range(0, len(body), 20):
            connection.send(body[start : start + 20])
            if select.select([connection.sock], [], [], 0.05)[0]:
                break
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


def test_idleness_a_slow_upload_and_a_full_disk(folder: Path) -> None:
    (folder / "config.json").write_text(json.dumps(SERVERS["impatient_config"]))
    with serving(folder, SERVERS["impatient"].format(**OPTIONS)) as server:
        body = server.form({"file": "speech.mp3"})
        # A stall of this process would be answered with a 400, so it may try again.
        answers = (trickle(server, body) for _ in range(5))
        answer = next(answer for answer in answers if answer[0] != 400)
        assert_refusal(answer, 408, "invalid_request_error", "timeout")

        assert server.ask(TRANSCRIPTIONS, body)[0] == 200
        eventually(lambda: "\npinna_replicas_loaded 0\n" in server.ask("GET /metrics")[2])

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
        assert_refusal(server.ask(TRANSCRIPTIONS, body), 507, "server_error", "io")
