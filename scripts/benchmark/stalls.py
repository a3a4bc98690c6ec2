"""What must not hold work up: seeking in a file with no index, and clients that dawdle."""

import http.client
import json
import socket
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from .process import PINNA
from .workloads import ROOT


def time_slices(model: str, extension: str, scratch: Path) -> float:
    """Of silence, so that no model's time hides the seeking."""
    minute, whole = scratch / f"minute.{extension}", scratch / f"hours.{extension}"
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error"]
    subprocess.run(
        [*ffmpeg, "-f", "lavfi", "-i", "anullsrc=r=44100:cl=mono:d=60", minute], check=True
    )
    codec = [] if extension == "flac" else ["-c", "copy"]
    subprocess.run([*ffmpeg, "-stream_loop", "179", "-i", minute, *codec, whole], check=True)
    rows = [{"path": whole.name, "offset": 10.7 * i, "duration": 5} for i in range(1000)]
    manifest = scratch / "slices.jsonl"
    manifest.write_text("\n".join(json.dumps(row) for row in rows))
    start = time.perf_counter()
    subprocess.run(
        [PINNA, "batch", "-q", "-m", model, manifest, "-o", f"{whole}.jsonl"], check=True
    )
    return time.perf_counter() - start


def time_request(port: int) -> float:
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    body = head + (ROOT / "examples/sample.mp3").read_bytes() + b"\r\n--b--\r\n"
    start = time.perf_counter()
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(
        "POST",
        "/v1/audio/transcriptions",
        body,
        {"Content-Type": "multipart/form-data; boundary=b"},
    )
    if connection.getresponse().status != 200:
        raise SystemExit("a good request failed")
    return time.perf_counter() - start


def dawdle(connections: list[socket.socket], done: threading.Event) -> None:
    while not done.wait(1):
        for connection in connections:
            connection.send(b"a")


def slow_clients(model: str) -> None:
    words = [PINNA, "serve", "-q", "-m", model, "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr is not None
        port = int(server.stderr.readline().rpartition(":")[2])
        usual = statistics.median(time_request(port) for _ in range(9))
        connections = [socket.create_connection(("127.0.0.1", port)) for _ in range(200)]
        for connection in connections:
            connection.send(b"POST /v1/audio/transcriptions HTTP/1.1\r\nX-Slow: ")
        done = threading.Event()
        threading.Thread(target=dawdle, args=(connections, done)).start()
        time.sleep(2)
        beside = statistics.median(time_request(port) for _ in range(9))
        done.set()
        start = time.perf_counter()
        server.terminate()
        server.wait()
        print(f"A request takes {usual:.2f} s, and {beside:.2f} s beside 200 slow clients.")
        print(f"SIGTERM then ends the server in {time.perf_counter() - start:.2f} s.")


def report(model: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for extension in ["flac", "mp3", "aac"]:
            seconds = time_slices(model, extension, Path(scratch))
            print(f"1000 slices of three hours of {extension}: {seconds:.2f} s", flush=True)
    slow_clients(model)
