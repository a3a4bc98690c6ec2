import asyncio
import base64
import contextlib
import itertools
import json
import os
import pty
import re
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import openai
import pinna
import pytest
from common import SAMPLE, TINY, sample_bytes
from serving import PINNA, eventually, serving
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from wyoming import asr, audio, info
from wyoming.client import AsyncTcpClient

LIVE = [PINNA, "live", "--model", TINY, "--language", "en", "--step", "2"]
COMPLETED = "conversation.item.input_audio_transcription.completed"
FAILED = "conversation.item.input_audio_transcription.failed"


def assert_is_the_sample(text):
    assert "welcome" in text.lower()
    assert abs(len(text.split()) - len(SAMPLE.with_suffix(".txt").read_text().split())) <= 2


@pytest.fixture(scope="module")
def server():
    with serving("--api-key", "secret", "--language", "en", "--wyoming", "0") as running:
        yield running


def raw_socket(server, key="secret", **options):
    headers = {"Authorization": f"Bearer {key}"}
    url = f"ws://127.0.0.1:{server.port}/v1/realtime?intent=transcription"
    return connect(url, additional_headers=headers, proxy=None, **options)


def append(data):
    return json.dumps(
        {"type": "input_audio_buffer.append", "audio": base64.b64encode(data).decode()}
    )


def test_the_package_and_the_command_give_the_same_events():
    with pinna.Transcriber(TINY).live(step=2, language="en") as stream:
        stream.push(np.frombuffer(sample_bytes(), np.int16))
    events = [event for event in stream if event.type in ("words", "segment")]
    words = [*LIVE, "--raw", "s16le:16000", "--format", "jsonl"]
    lines = map(json.loads, subprocess.check_output(words, input=sample_bytes()).splitlines())
    assert [
        (line["type"], line["heard"], [w["word"] for w in line["words"]]) for line in lines
    ] == [
        (each.type, round(each.heard, 3), [w.text for w in each.words or each.segment.words])
        for each in events
    ]
    assert_is_the_sample(" ".join(word.text for event in events for word in event.words))
    assert next(event.heard for event in events if event.words) < 5


def test_ctrl_c_finishes_the_utterance_of_a_microphone_on_a_terminal(tmp_path):
    (tmp_path / "in.raw").write_bytes(sample_bytes(44100))
    fake = {"SDL_AUDIO_DRIVER": "disk", "SDL_AUDIO_DISK_INPUT_FILE": str(tmp_path / "in.raw")}
    fake |= {"SDL_AUDIO_CHANNELS": "1", "SDL_AUDIO_FREQUENCY": "44100", "SDL_AUDIO_FORMAT": "S16"}
    screen, terminal = pty.openpty()
    words = [*LIVE, "--microphone", "--pause", "10", "--format", "srt"]
    with subprocess.Popen(
        words, stdout=terminal, stderr=terminal, env=os.environ | fake
    ) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"\x1b\[2m\w", shown):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert re.search(rb"1\r\n00:00:0.* --> .*\r\n\w", os.read(screen, 1 << 16))


def test_the_official_client_gets_deltas_that_add_up(server):
    client = openai.OpenAI(base_url=server.url + "/v1", api_key="secret")
    with client.realtime.connect(
        extra_query={"intent": "transcription"},
        websocket_connection_options={"proxy": None, "compression": None},
    ) as connection:
        assert connection.recv().type == "session.created"
        wishes = {"transcription": {"model": "gpt-4o-transcribe"}, "turn_detection": None}
        connection.session.update(session={"type": "transcription", "audio": {"input": wishes}})
        assert connection.recv().session.audio.input.turn_detection is None
        data = sample_bytes(24000)
        for at in range(0, len(data), 4801):
            connection.input_audio_buffer.append(
                audio=base64.b64encode(data[at : at + 4801]).decode()
            )
        connection.input_audio_buffer.commit()
        events = []
        while not events or events[-1].type != COMPLETED:
            events.append(connection.recv())
    assert "".join(getattr(event, "delta", "") for event in events) == events[-1].transcript
    assert_is_the_sample(events[-1].transcript)
    assert (events[-1].complete, events[-1].gaps) == (True, [])
    for event in events:  # The client itself builds its types without checking them.
        type(event).model_validate(event.to_dict())
    eventually(lambda: server.metric("pinna_audio_seconds_total") > 5)


def test_wrong_events_get_errors_and_a_pause_ends_a_turn(server):
    def update(**wishes):
        return json.dumps({"type": "session.update", "session": {"audio": {"input": wishes}}})

    with raw_socket(server) as connection:
        connection.recv()
        for wrong, cause in [
            ("{", "JSON object"),
            ("[" * 100000, "JSON object"),
            ('{"type": "response.create"}', "Pinna takes"),
            ('{"type": "input_audio_buffer.append", "audio": "*"}', "base64"),
            ('{"type": "input_audio_buffer.append"}', "audio"),
            ('{"type": "input_audio_buffer.commit"}', "no audio"),
            (update(format={"rate": 1e30}), "Hz"),
            (update(transcription={"language": "xx"}), "no language"),
        ]:
            connection.send(wrong)
            assert cause in json.loads(connection.recv())["error"]["message"]
        connection.send(append(sample_bytes(24000)[: 3 * 48000] + bytes(96000)))
        kinds = []
        while COMPLETED not in kinds:
            kinds.append((event := json.loads(connection.recv()))["type"])
        lost = {"start": 0, "end": 0, "reason": "unreadable"}  # What was not base64.
        assert (event["complete"], event["gaps"]) == (False, [lost])
        assert kinds[0].endswith("speech_started")
        assert kinds[-5].endswith("speech_stopped")
        connection.send(append(bytes(13 << 20)))
        assert "limit of 16 MiB" in connection.recv()
        with pytest.raises(ConnectionClosed, match="message too big"):
            connection.recv()


def test_idle_clients_cost_no_thread(server):
    def threads():
        return len(list(Path(f"/proc/{server.process.pid}/task").iterdir()))

    before = threads()
    with contextlib.ExitStack() as clients:
        for port in [server.port, server.wyoming_port] * 50:
            clients.enter_context(socket.create_connection(("127.0.0.1", port))).send(b"G")
        for _ in range(20):
            session = clients.enter_context(raw_socket(server))
            session.send(append(bytes(4800)))
            session.recv()
        eventually(lambda: threads() <= before)
        assert server.metric("pinna_requests_in_hand") == 20


def test_the_work_of_a_client_that_vanishes_is_dropped(server):
    left = server.metric('pinna_requests_total{status="499"}')
    with raw_socket(server) as connection:
        connection.send(append(sample_bytes(24000) * 20))
        connection.send('{"type": "input_audio_buffer.commit"}')
        while "delta" not in connection.recv():
            pass
        connection.socket.shutdown(socket.SHUT_RDWR)
    eventually(lambda: server.metric('pinna_requests_total{status="499"}') > left)


def test_a_client_that_stops_reading_loses_its_permit():
    with (
        serving("--wyoming", "0", "--idle-timeout", "1") as own,
        socket.create_connection(("127.0.0.1", own.wyoming_port)) as connection,
    ):
        start = {"type": "audio-start", "data": {"rate": 16000, "width": 2, "channels": 1}}
        ping = {"type": "ping", "data": {"text": "x" * 100000}}
        with pytest.raises(ConnectionError):
            for event in itertools.chain([start], itertools.repeat(ping)):
                connection.sendall(json.dumps(event).encode() + b"\n")
        eventually(lambda: own.metric("pinna_requests_in_hand") == 0)


def test_a_socket_needs_the_key_and_its_own_origin(server):
    with pytest.raises(InvalidStatus, match="401"):
        raw_socket(server, "wrong")
    with pytest.raises(InvalidStatus, match="403"):
        raw_socket(server, origin="https://example.org")
    with raw_socket(server, "", subprotocols=["realtime", "openai-insecure-api-key.secret"]) as own:
        assert "session.created" in own.recv()


def test_a_stream_that_is_ended_gets_its_words_and_is_told_if_they_are_cut_off():
    def last_events(connection):
        events = []
        with pytest.raises(ConnectionClosed):
            while True:
                events.append(json.loads(connection.recv()))
        assert events[-2].get("complete", True) == (events[-2]["type"] != FAILED)
        return events[-2]["type"], events[-1]["error"]["code"]

    with serving("--max-audio-seconds", "9") as own:
        with raw_socket(own) as connection:
            connection.send(append(bytes(10 * 48000)))
            assert last_events(connection) == ("session.created", "audio_too_long")
        with raw_socket(own) as connection:
            connection.send(append(sample_bytes(24000)[:96000]))
            assert "speech_started" in connection.recv() + connection.recv()
            own.process.terminate()
            assert last_events(connection) == (FAILED, "shutting_down")
        assert own.process.wait() == 0


def test_the_wyoming_client_gets_chunks_that_end_in_its_transcript(server):
    async def talk():
        async with AsyncTcpClient("127.0.0.1", server.wyoming_port) as client:
            await client.write_event(info.Describe().event())
            [program] = info.Info.from_event(await client.read_event()).asr
            assert "de" in program.models[0].languages
            await client.write_event(asr.Transcribe(language="en").event())
            await client.write_event(audio.AudioStart(22050, 2, 1).event())
            await client.write_event(audio.AudioChunk(22050, 2, 1, sample_bytes(22050)).event())
            await client.write_event(audio.AudioStop().event())
            chunks = []
            while not asr.Transcript.is_type((event := await client.read_event()).type):
                chunks.append(event.data.get("text"))
            assert asr.Transcript.from_event(event).text == chunks[-1]
            assert (event.data["complete"], event.data["gaps"]) == (True, [])
            return chunks[-1]

    from_a_page = b'POST / HTTP/1.1\r\n\r\n{"type": "describe"}\n'
    for wrong in [from_a_page, b'{"type": "audio-chunk", "payload_length": 99999999999}\n']:
        with socket.create_connection(("127.0.0.1", server.wyoming_port)) as connection:
            connection.sendall(wrong)
            assert json.loads(connection.makefile().read())["type"] == "error"
    assert_is_the_sample(asyncio.run(talk()))


def test_a_wyoming_client_gets_a_transcript_only_of_all_that_it_said():
    chunk = {"type": "audio-chunk", "data": {"rate": 16000, "width": 2, "channels": 1}}

    @contextlib.contextmanager
    def speaker(server):
        with socket.create_connection(("127.0.0.1", server.wyoming_port)) as connection:
            header = json.dumps(chunk | {"payload_length": 32000}).encode()
            connection.sendall(header + b"\n" + sample_bytes()[:32000])
            events = map(json.loads, connection.makefile())
            assert next(events)["type"] == "transcript-start"
            yield connection, events

    def fault_of(events):
        by_type = {event["type"]: event["data"] for event in events}
        assert "transcript" not in by_type
        assert not by_type["error"]["complete"]
        return by_type["error"]["code"]

    options = ["--wyoming", "0", "--language", "en", "--idle-timeout"]
    with serving(*options, "1") as own, speaker(own) as (_, events):
        assert fault_of(events) == "idle_timeout"
    with serving(*options, "300") as own, speaker(own) as brief, speaker(own) as endless:
        own.process.terminate()
        assert any("finishing 2" in line for line in own.process.stderr)
        brief[0].sendall(b'{"type": "audio-stop"}\n')
        assert "transcript" in [event["type"] for event in brief[1]]
        assert fault_of(endless[1]) == "shutting_down"
