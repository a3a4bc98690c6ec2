import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai
import pytest
from common import SAMPLE, TINY, repeated
from openai.types import Model, audio
from openai.types.shared import ErrorObject
from serving import PINNA, command, eventually, serving


def form(content, **fields):
    parts = [(f'name="{name}"', value.encode()) for name, value in fields.items()]
    parts.append(('name="file"; filename="a"', content))
    head = b"--b\r\nContent-Disposition: form-data; "
    return (
        b"".join(head + name.encode() + b"\r\n\r\n" + value + b"\r\n" for name, value in parts)
        + b"--b--\r\n"
    )


def post(server, body, length=None, headers=()):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    headers = {"Content-Type": "multipart/form-data; boundary=b", **dict(headers)}
    if length:
        headers["Content-Length"] = length
    connection.request("POST", "/v1/audio/transcriptions", body, headers)
    return connection


def client_of(server, key="secret"):
    return openai.OpenAI(base_url=server.url + "/v1", api_key=key, max_retries=0)


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


@pytest.fixture
def transcribe(server):
    create = client_of(server).audio.transcriptions.create
    return lambda **options: create(**{"model": "whisper-1", "file": SAMPLE, **options})


def strictly(kind, value):
    """The client itself builds its types without checking them."""
    return kind.model_validate(value.to_dict())


def test_the_official_client_gets_every_format(server, transcribe):
    assert strictly(audio.Transcription, transcribe()).text + "\n" == command()
    for name, ours in [("text", "txt"), ("srt", "srt"), ("vtt", "vtt")]:
        assert transcribe(response_format=name) == command("--format", ours)
    verbose = transcribe(
        response_format="verbose_json", timestamp_granularities=["word", "segment"]
    )
    verbose = strictly(audio.TranscriptionVerbose, verbose)
    expected = json.loads(command("--format", "json", "--word-timestamps"))
    words = [word for segment in expected["segments"] for word in segment["words"]]
    assert [(w.word, w.start) for w in verbose.words] == [(w["word"], w["start"]) for w in words]
    assert "".join(segment.text for segment in verbose.segments) == verbose.text
    assert verbose.segments[0].tokens
    assert 0 < verbose.segments[0].no_speech_prob < 0.6

    client = client_of(server)
    translation = client.audio.translations.create(
        model=TINY, file=SAMPLE, response_format="verbose_json"
    )
    assert (translation.language, verbose.languages) == ("english", [{"code": "en"}])
    assert strictly(audio.TranslationVerbose, translation).text + "\n" == command(
        "--task", "translate"
    )
    assert [strictly(Model, model).id for model in client.models.list()] == [TINY]
    assert client.models.retrieve(TINY).id == TINY


def test_the_stream_adds_up_to_the_text(transcribe):
    *deltas, done = transcribe(file=repeated(6), stream=True)
    assert len(deltas) > 2
    text = "".join(strictly(audio.TranscriptionTextDeltaEvent, delta).delta for delta in deltas)
    assert text == strictly(audio.TranscriptionTextDoneEvent, done).text
    assert text == transcribe(file=repeated(6)).text


@pytest.mark.parametrize(
    "options, parameter, status",
    [
        ({"temperature": 1.5}, "temperature", 400),
        ({"include": ["other"]}, "include", 400),
        ({"response_format": "rttm"}, "response_format", 400),
        ({"known_speaker_names": ["a"]}, "known_speaker_names", 400),
        ({"timestamp_granularities": ["word"]}, "timestamp_granularities", 400),
        ({"stream": True, "response_format": "srt"}, "stream", 400),
        ({"language": "xx"}, "language", 400),
        ({"languages": ["en", "xx"]}, "languages", 400),
        ({"keywords": ["a" * 300]}, "keywords", 400),
        ({"chunking_strategy": {"type": "server_vad", "threshold": 7}}, "chunking_strategy", 400),
        ({"extra_body": {"url": "file:///a.wav"}}, "url", 400),
        ({"model": "openai/whisper-base"}, "model", 404),
        ({"file": b"no audio"}, "file", 400),
        ({"file": b"no audio", "stream": True}, "file", 400),
        ({"file": str(SAMPLE).encode()}, "file", 400),
        ({"file": f"ffconcat version 1.0\nfile {SAMPLE}\n".encode()}, "file", 400),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(transcribe, options, parameter, status):
    with pytest.raises(openai.APIStatusError) as raised:
        transcribe(**options)
    error = ErrorObject.model_validate(raised.value.body)
    assert (raised.value.status_code, error.param) == (status, parameter)


def test_what_clients_usually_send_is_taken(transcribe):
    plain = transcribe(language="en").text
    chunking = json.dumps({"type": "server_vad", "threshold": 0.5})
    for options in [
        {"language": "en-US", "model": "gpt-4o-transcribe-2031-01-02"},
        {"language": "EN", "extra_body": {"chunking_strategy": chunking}},
    ]:
        assert transcribe(**options).text == plain
    warm = transcribe(language="en", temperature=0.4)
    assert (warm.text, "temperature" in warm.warnings[0]) == (plain, True)
    scored = strictly(audio.Transcription, transcribe(language="en", include=["logprobs"]))
    assert "".join(each.token for each in scored.logprobs).strip() == plain
    assert all(-10 < each.logprob <= 0 for each in scored.logprobs)


def test_a_long_prompt_keeps_its_end(transcribe):
    small, capital = "so it was said ", "SO IT WAS SAID. "
    heard = transcribe(prompt=small * 1000 + capital * 60)
    assert "only the last 223" in heard.warnings[0]
    assert heard.text == transcribe(prompt=capital * 60).text
    assert heard.text != transcribe(prompt=small * 60).text


def test_a_model_without_prompts_warns_of_one():
    with serving(model=SAMPLE.parents[1] / "tests/released/data/models/wav2vec2") as server:
        create = client_of(server).audio.transcriptions.with_raw_response.create
        reply = create(model="whisper-1", file=SAMPLE, prompt="Hello.")
        assert "prompt is not used" in reply.headers["X-Pinna-Warning"]
        assert "prompt is not used" in reply.parse().warnings[0]


def test_a_length_that_is_only_guessed_is_not_held_against_a_file(tmp_path):
    """Its first frames are silent, and so make the bit rate look low."""
    delayed = ["-af", "adelay=4000:all=1", "-ar", "44100", "-q:a", "0", "-write_xing", "0"]
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", SAMPLE, *delayed, tmp_path / "a.mp3"], check=True
    )
    with serving("--max-audio-seconds", "20") as server:
        assert post(server, form((tmp_path / "a.mp3").read_bytes())).getresponse().status == 200


def test_only_the_named_origins_get_cors_headers(server):
    def allowed(server, origin):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("OPTIONS", "/v1/audio/transcriptions", headers={"Origin": origin})
        response = connection.getresponse()
        return response.status == 204, response.getheader("Access-Control-Allow-Origin")

    assert allowed(server, "https://a.example") == (False, None)
    with serving("--cors-origin", "https://a.example", "--api-key", "secret") as guarded:
        assert allowed(guarded, "https://a.example") == (True, "https://a.example")
        assert allowed(guarded, "https://b.example") == (False, None)


def test_only_its_own_page_gets_work_done(server):
    def status(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return post(server, form(b"no audio"), headers=named).getresponse().status

    name = f"example.org:{server.port}"
    assert status(Origin="https://example.org") == status(Sec_Fetch_Site="cross-site") == 403
    assert status(Origin=f"http://{name}", Host=name) == 403
    assert status(Origin=server.url) == 400
    assert status(Origin="http://example.org", X_Forwarded_Host="example.org") == 400


@pytest.mark.parametrize("options, key", [([], ""), ([], "a\n"), (["--api-key", ""], "a")])
def test_a_key_that_cannot_be_sent_stops_the_start(options, key):
    words = [PINNA, "serve", "--model", "absent/", "--port", "0", *options]
    run = subprocess.run(
        words, env=os.environ | {"PINNA_API_KEY": key}, capture_output=True, text=True, timeout=60
    )
    assert (run.returncode, "the API key" in run.stderr) == (2, True)


def test_too_little_memory_to_start_is_a_message():
    """Between too little to map the libraries and enough, their initialisers run out."""
    for mebibytes in range(256, 16384, 16):
        script = f'ulimit -v {mebibytes << 10}; exec "$0" serve --version'
        run = subprocess.run(["sh", "-c", script, PINNA], capture_output=True, timeout=60)
        assert run.returncode >= 0, run.stderr
        if run.returncode == 0:
            break


def test_subtitles_of_a_file_that_is_cut_short_say_so(server):
    whole = post(server, form(repeated(1), response_format="srt")).getresponse()
    assert (whole.getheader("X-Pinna-Complete"), whole.getheader("X-Pinna-Gaps")) == ("true", "[]")
    cut = post(server, form(repeated(1)[:96044], response_format="srt")).getresponse()
    assert cut.getheader("X-Pinna-Complete") == "false"
    assert json.loads(cut.getheader("X-Pinna-Gaps"))[-1]["reason"] == "unreadable"
    assert cut.getheader("X-Pinna-Warning")


def test_each_request_has_a_log_line_without_its_secrets():
    with serving("--api-key", "secret", quiet=False) as server:
        server.get("/v1/models?key=secret")
        line = server.process.stderr.readline()
        assert "GET /v1/models 200" in line
        assert "secret" not in line


def test_clients_that_never_finish_their_headers_hold_up_nothing():
    with serving("--idle-timeout", "3600") as server, contextlib.ExitStack() as slow:
        for _ in range(600):
            connection = slow.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            connection.send(b"POST /v1/audio/transcriptions HTTP/1.1\r\nX-Slow: ")
        client = client_of(server).with_options(timeout=60)
        assert client.audio.transcriptions.create(model=TINY, file=SAMPLE).text + "\n" == command()
        server.process.terminate()
        assert server.process.wait(60) == 0


def test_requests_follow_each_other_on_a_connection_in_any_version_of_http(server):
    body = form(SAMPLE.read_bytes(), stream="true")
    head = "POST /v1/audio/transcriptions HTTP/1.{}\r\nContent-Length: {}\r\n"
    head += "Content-Type: multipart/form-data; boundary=b\r\n"
    with socket.create_connection(("127.0.0.1", server.port), 60) as connection:
        connection.sendall((head.format(1, len(body)) + "Expect: 100-continue\r\n\r\n").encode())
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        last = (head.format(0, len(body)) + "\r\n").encode() + body
        connection.sendall(body + b"HEAD /health HTTP/1.1\r\n\r\n" + last)
        _, first, second, third = connection.makefile("rb").read().split(b"HTTP/1.1 200 OK")
    assert first.endswith(b"[DONE]\n\n\r\n0\r\n\r\n")
    assert second.endswith(b"\r\n\r\n")
    assert third.endswith(b"[DONE]\n\n")


def test_a_stream_that_has_no_words_yet_sends_a_heartbeat():
    with serving("--idle-timeout", "1", "--speakers", "auto") as server:
        # With speakers, no segment comes before the end.
        response = post(server, form(repeated(200), stream="true")).getresponse()
        assert response.readline() == b": heartbeat\n"


def test_an_upload_that_trickles_cannot_hold_up_a_shutdown():
    with serving("--idle-timeout", "1") as server:
        connection = post(server, form(bytes(1 << 20))[:-9], length=1 << 29)
        eventually(lambda: server.metric("pinna_requests_in_hand") == 1)
        server.process.terminate()

        def has_exited():
            with contextlib.suppress(OSError):
                connection.send(bytes(1000))
            return server.process.poll() == 0

        eventually(has_exited)


def test_unlike_requests_share_batches_and_keep_their_own_text(server, transcribe):
    wishes = [{"language": "en"}, {"language": "de"}, {"prompt": "IN CAPITALS."}, {}] * 2
    alone = [transcribe(**wish).text for wish in wishes[:4]] * 2
    assert len(set(alone)) > 1
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda wish: transcribe(**wish).text, wishes)) == alone
    assert sum(server.metric(f'pinna_steps_total{{batch_size="{n}"}}') for n in range(4, 9)) > 0


@pytest.mark.parametrize("stream", ["true", "false"])
def test_a_short_request_passes_a_long_one_whose_client_then_leaves(server, transcribe, stream):
    windows = server.metric("pinna_windows_total")
    left = server.metric('pinna_requests_total{status="499"}')
    connection = post(server, form(repeated(400), stream=stream))
    eventually(lambda: server.metric("pinna_windows_total") > windows)
    assert transcribe().text + "\n" == command()
    assert server.metric("pinna_requests_in_hand") == 1
    connection.close()
    eventually(lambda: server.metric("pinna_requests_in_hand") == 0)
    assert server.metric('pinna_requests_total{status="499"}') == left + 1
    assert server.metric("pinna_windows_total") < windows + 60


def test_the_limits_have_their_statuses():
    limits = ["--max-upload", "1M", "--max-audio-seconds", "20", "--max-requests", "1"]
    with serving(*limits, "--idle-timeout", "2") as server:

        def refusal(connection):
            response = connection.getresponse()
            code = json.load(response)["error"]["code"]
            eventually(
                lambda: response.status == 429 or not server.metric("pinna_requests_in_hand")
            )
            return response.status, code, response.getheader("Retry-After")

        for body in [
            form(bytes(1 << 20) + b"."),
            form(bytes(30 << 20)),
            iter([form(bytes(3 << 20))]),
        ]:
            assert refusal(post(server, body)) == (413, "file_too_large", None)
        assert refusal(post(server, form(bytes(1 << 20))))[:2] == (400, "bad_audio")
        assert refusal(post(server, form(repeated(2)))) == (413, "audio_too_long", None)
        assert refusal(post(server, form(b"", prompt="a" * 300000)))[0] == 413
        assert refusal(post(server, b"--b\r\nbroken"))[:2] == (400, "invalid_form")
        stalled = post(server, b"--b\r\n", length=1000)
        eventually(lambda: server.metric("pinna_requests_in_hand") == 1)
        assert refusal(post(server, form(b""))) == (429, "queue_full", "2")
        assert refusal(stalled)[0] == 408
        assert post(server, form(SAMPLE.read_bytes())).getresponse().status == 200


def test_health_tells_of_a_device_that_has_stopped_working(monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", "libpinna_sim.so")
    monkeypatch.setenv("PINNA_SIM_BREAK", "1:250")
    with serving("--device", "sim:1") as server:
        assert "ok" in server.get("/health")
        assert post(server, form(SAMPLE.read_bytes())).getresponse().status == 500
        with pytest.raises(OSError, match="503") as refusal:
            server.get("/health")
        assert b"device_failed" in refusal.value.read()
        assert server.metric("pinna_replicas_failed") == 1


def test_a_key_guards_all_but_the_page_and_health():
    with serving("--api-key", "secret") as server:
        for key in ["wrong", "secre", "secretsecret"]:
            with pytest.raises(openai.AuthenticationError):
                client_of(server, key).audio.transcriptions.create(model=TINY, file=SAMPLE)
        with pytest.raises(OSError, match="401"):
            server.get("/metrics", key="wrong")
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", "/a", headers=upgrade | {"Sec-WebSocket-Key": "A" * 22 + "=="})
        assert connection.getresponse().status == 401
        assert "ok" in server.get("/health", key="wrong")
        assert client_of(server).models.list().data
        taken = [PINNA, "serve", "--model", TINY, "--port", str(server.port)]
        assert (
            "cannot listen"
            in subprocess.run(taken, capture_output=True, text=True, timeout=60).stderr
        )


def test_an_edited_transcript_is_converted_as_the_command_renders_it(server, transcribe):
    def convert(query, transcript):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("POST", "/v1/transcripts/convert?" + query, json.dumps(transcript))
        return connection.getresponse()

    stored = transcribe(response_format="pinna_json").to_dict()
    assert stored["file"] == SAMPLE.name
    narrow = command("--format", "srt", "--max-line-width", "20")
    assert transcribe(response_format="srt", extra_body={"max_line_width": 20}) == narrow
    assert convert("format=srt&max_line_width=20", stored).read().decode() == narrow
    stored["segments"][0]["text"] = "Corrected by hand."
    answer = convert("format=vtt&max_cps=1", stored)
    assert json.loads(answer.headers["X-Pinna-Cue-Counts"])["too_fast"] > 0
    assert "Corrected by hand." in answer.read().decode()


@pytest.fixture
def twin(tmp_path):
    """The usual model under another name."""
    folder = subprocess.check_output([PINNA, "pull", TINY], text=True).strip()
    (tmp_path / "twin").mkdir()
    for file in Path(folder).iterdir():
        (tmp_path / "twin" / file.name).symlink_to(file)
    return tmp_path / "twin"


@pytest.mark.parametrize("limit, stays", [("2G", True), ("300M", False)])
def test_models_load_when_needed_and_leave_when_memory_is_short(monkeypatch, twin, limit, stays):
    monkeypatch.setenv("LD_PRELOAD", "libpinna_sim.so")
    with serving("--model", twin, "--device", "sim:1", "--memory-limit", limit) as server:
        client = client_of(server)
        assert [(m.id, m.loaded) for m in client.models.list()] == [(TINY, True), ("twin", False)]
        text = client.audio.transcriptions.create(model="twin", file=SAMPLE).text
        assert [model.loaded for model in client.models.list()] == [stays, True]
        assert client.audio.transcriptions.create(model="whisper-1", file=SAMPLE).text == text
        assert server.metric("pinna_replicas_loaded") == 1 + stays


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"model": [TINY, "tinny"]}, "tinny"),
        ({"model": [TINY, "tiny"]}, "two models have the name"),
        ({"model": [TINY, "twin"], "no_itn": True}, "no model takes itn"),
        ({"model": [TINY, ""]}, "or a list of them"),
        ({"port": [1, 2]}, "takes a word or a number, not"),
        ({"max_lines": 0}, "max_lines"),
    ],
)
def test_a_wrong_model_or_default_stops_the_start(twin, settings, message):
    (twin.parent / "config.json").write_text(json.dumps({"port": 0} | settings))
    words = [PINNA, "serve", "--config", "config.json"]
    run = subprocess.run(words, cwd=twin.parent, capture_output=True, text=True, timeout=60)
    assert run.returncode != 0
    assert message in run.stderr.splitlines()[-1]


def test_a_memory_limit_that_no_request_fits_stops_the_start_and_names_one_that_does():
    def refusal(limit):
        words = [PINNA, "serve", "--model", TINY, "--port", "0", "--memory-limit", limit]
        return subprocess.run(words, capture_output=True, text=True, timeout=60).stderr

    needed = int(re.search(r"about (\d+) MiB is needed", refusal("240M"))[1])
    with serving("--memory-limit", f"{needed + 10}M") as server:
        for _ in range(2):
            assert client_of(server).audio.transcriptions.create(model=TINY, file=SAMPLE).text


def test_it_unloads_when_idle_and_drains_on_sigterm():
    with serving("--unload-after", "0.2") as server:
        eventually(lambda: server.metric("pinna_replicas_loaded") == 0)
        body = form(repeated(6), stream="true")
        connection = post(server, body[:100], length=len(body))
        eventually(lambda: server.metric("pinna_requests_in_hand") == 1)
        server.process.send_signal(signal.SIGTERM)
        assert "finishing 1 requests" in server.process.stderr.readline()
        assert post(server, form(b"")).getresponse().status == 503
        with pytest.raises(OSError, match="503"):
            server.get("/health")
        connection.send(body[100:])
        assert b"transcript.text.done" in connection.getresponse().read()
        connection.close()
        assert server.process.wait(60) == 0
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", server.port))


def test_headerless_telephone_audio_is_known_by_its_extension(server, tmp_path):
    call = tmp_path / "call.ulaw"
    convert = [
        "ffmpeg",
        "-nostdin",
        "-v",
        "error",
        "-i",
        SAMPLE,
        "-ar",
        "8000",
        "-f",
        "mulaw",
        call,
    ]
    subprocess.run(convert, check=True)
    text = client_of(server).audio.transcriptions.create(model="whisper-1", file=call).text
    assert "welcome" in text.lower()


def test_a_parameter_has_its_effect_or_a_warning(server):
    def reply(**options):
        create = client_of(server).audio.transcriptions.create
        return create(model="whisper-1", file=SAMPLE, **options)

    words = {"word_timestamps": "true"}
    verbose = reply(response_format="verbose_json", extra_body=words)
    assert verbose.words and verbose.segments
    assert "word_timestamps is not used" in reply(extra_body=words).warnings[0]
    assert "speakers is not used" in reply(extra_body={"speakers": "1"}).warnings[0]
    assert "query is not used" in reply(extra_query={"language": "de"}).warnings[0]
