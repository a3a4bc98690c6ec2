"""The server under load: many clients, some of them faulty, and a clip beside an hour."""

import http.client
import itertools
import json
import re
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .corpus import Jobs, timed, write_manifest
from .process import PINNA, pinna, run
from .workloads import Clip, joined

CLIENTS = 16
REQUESTS = 500


class Server:
    def __init__(self, model: str, threads: int) -> None:
        options = ["-m", model, "--device", "cpu", "--threads", str(threads), "-l", "en", "-q"]
        command = [PINNA, "serve", "--port", "0", *options]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert self.process.stderr is not None
        self.port = int(self.process.stderr.readline().rpartition(":")[2])

    def send(self, audio: bytes, share: float = 1) -> http.client.HTTPConnection:
        head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        body = head + audio + b"\r\n--b--\r\n"
        headers = {
            "Content-Type": "multipart/form-data; boundary=b",
            "Content-Length": str(len(body)),
        }
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(
            "POST", "/v1/audio/transcriptions", body[: int(share * len(body))], headers
        )
        return connection

    def text(self, audio: bytes) -> str:
        return str(json.load(self.send(audio).getresponse()).get("text"))

    def metric(self, name: str) -> float:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", "/metrics")
        return float(re.findall(f"^{name} (.*)", connection.getresponse().read().decode(), re.M)[0])

    def await_windows(self, count: int) -> float:
        """Gives how many were heard meanwhile, which is at least so many."""
        before = self.metric("pinna_windows_total")
        while (heard := self.metric("pinna_windows_total") - before) < count:
            time.sleep(0.05)
        return heard

    def megabytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) // 1024


def crowd(server: Server, clips: list[Clip], expected: dict[Path, str]) -> float:
    """Every tenth request is no audio, is cut off, or is left before its answer."""
    memory = []

    def request(number: int) -> bool:
        clip = clips[number]
        audio = clip.path.read_bytes()
        if number % 50 == 25:
            memory.append(server.megabytes())
        if number % 10:
            return server.text(audio) == expected[clip.path]
        if number % 30 == 0:
            return server.send(b"no audio" * 1000).getresponse().status == 400
        connection = server.send(audio, 0.5 if number % 30 == 10 else 1)
        time.sleep(0.1)
        connection.close()
        return True

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        right = sum(pool.map(request, range(REQUESTS)))
    seconds = time.perf_counter() - start
    print(f"{right} of {REQUESTS} requests as they should be; MB after each 50: {memory}")
    return seconds


def clip_beside_an_hour(server: Server, clips: list[Clip], folder: Path) -> None:
    short = joined(clips, 10, folder / "short.wav").path.read_bytes()[: 44 + 10 * 32000]
    hour = server.send(joined(clips, 3600, folder / "hour.wav").path.read_bytes())
    server.await_windows(8)
    start = time.perf_counter()
    windows = server.await_windows(24)
    batch = 8 * (time.perf_counter() - start) / windows
    waits: list[float] = []
    while server.metric("pinna_requests_in_hand") == 1 and len(waits) < 10:
        start = time.perf_counter()
        server.text(short)
        waits.append(time.perf_counter() - start)
        time.sleep(0.2)
    hour.close()
    print(
        f"{len(waits)} clips of 10 s beside an hour: {statistics.median(waits):.2f} s, "
        f"at most {max(waits):.2f} s; a batch takes {batch:.2f} s"
    )


def report(model: str, clips: list[Clip], threads: int) -> None:
    texts = run(pinna(model, threads), clips).texts
    expected = {clip.path: text for clip, text in zip(clips, texts)}
    sent = list(itertools.islice(itertools.cycle(clips), REQUESTS))
    good = [clip for number, clip in enumerate(sent) if number % 10]
    server = Server(model, threads)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            jobs = Jobs(model, threads, Path(scratch))
            manifest = write_manifest(jobs.folder / "good.jsonl", good)
            before = timed(jobs.command(manifest, "before", "-q"))
            served = crowd(server, sent, expected)
            after = timed(jobs.command(manifest, "after", "-q"))
            print(
                f"the {len(good)} good ones: {served:.1f} s; pinna batch, before and after: "
                f"{before:.1f} and {after:.1f} s; throughput {50 * (before + after) / served:.0f}%"
            )
            clip_beside_an_hour(server, clips, jobs.folder)
    finally:
        server.process.terminate()
        server.process.wait()
