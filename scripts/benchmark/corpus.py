"""What corpus jobs cost: kills, shards, huge manifests, and the Python package."""

import itertools
import json
import operator
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from .process import PINNA, pinna
from .workloads import ROOT, Clip, joined

KILLS = 20
PYTHON_PROGRAM = """import sys, pinna
model = pinna.Transcriber(sys.argv[1], device="cpu", threads=int(sys.argv[2]))
for transcript in model.transcribe_all(sys.argv[3:], language="en"):
    print(transcript.render("jsonl"), end="")"""


def write_manifest(path: Path, clips: Iterable[Clip]) -> Path:
    with path.open("w") as manifest:
        for number, clip in enumerate(clips):
            row = {"id": f"row-{number}", "audio_filepath": str(clip.path), "text": clip.text}
            print(json.dumps(row), file=manifest)
    return path


def timed(command: list[str]) -> float:
    start = time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(ROOT / "build/cpu/python")}
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
    return time.perf_counter() - start


class Jobs:
    def __init__(self, model: str, threads: int, folder: Path) -> None:
        self.model, self.threads, self.folder = model, threads, folder

    def command(self, manifest: Path, output: str, *more: str) -> list[str]:
        options = ["-m", self.model, "--device", "cpu", "--threads", str(self.threads), "-l", "en"]
        return [PINNA, "batch", str(manifest), "-o", str(self.folder / output), *options, *more]

    def verdict(self, output: str) -> str:
        same = (self.folder / output).read_bytes() == (self.folder / "clean").read_bytes()
        return "the same bytes" if same else "OTHER BYTES"

    def saved_lines(self, output: str) -> int:
        files = [self.folder / output, *self.folder.glob(f"{output}.state/windows/*")]
        return sum(len(file.read_bytes().splitlines()) for file in files if file.exists())

    def kills(self, name: str, manifest: Path) -> None:
        """Each kill comes at a random time after some new work has been saved."""
        for output in ["clean", "killed"]:
            (self.folder / output).unlink(missing_ok=True)
        clean = timed(self.command(manifest, "clean", "-q"))
        chance, landed, start = random.Random(1), 0, time.perf_counter()
        command = self.command(manifest, "killed", "-q")
        for kill in range(KILLS):
            before = self.saved_lines("killed") if kill else 0
            with subprocess.Popen(command) as process:
                while kill % 4 and process.poll() is None and self.saved_lines("killed") == before:
                    time.sleep(0.01)
                time.sleep(chance.uniform(0, clean / KILLS / 2 if kill % 4 else 1.5))
                process.kill()
            landed += process.returncode < 0
        left = timed(command)
        print(
            f"{name}: {landed} kills, {self.verdict('killed')} as a clean run, in "
            f"{time.perf_counter() - start:.0f} s (the last run {left:.0f} s) against {clean:.0f} s"
        )

    def shards(self, manifest: Path) -> None:
        for index in range(3):
            timed(self.command(manifest, f"shard{index}", "-q", "--shard", f"{index}/3"))
        parts = [str(self.folder / f"shard{index}") for index in range(3)]
        merged = str(self.folder / "merged")
        timed([PINNA, "merge", "-q", *parts, "--manifest", str(manifest), "-o", merged])
        print(f"three shards, merged: {self.verdict('merged')} as a single run")

    def first_result(self, name: str, manifest: Path, output: str) -> None:
        results = self.folder / output
        size = results.stat().st_size if results.exists() else 0
        start = time.perf_counter()
        with subprocess.Popen(self.command(manifest, output, "-q")) as process:
            while not results.exists() or results.stat().st_size <= size:
                time.sleep(0.01)
            first = time.perf_counter() - start
            time.sleep(12)
            process.terminate()
            start = time.perf_counter()
            peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        print(
            f"{name}: the first result {first:.1f} s after the start, {peak:.0f} MB, "
            f"and {time.perf_counter() - start:.2f} s from SIGTERM to the end"
        )

    def scale(self, clip: Clip) -> None:
        self.first_result(
            "1000 rows", write_manifest(self.folder / "few.jsonl", [clip] * 1000), "few"
        )
        manifest = write_manifest(self.folder / "many.jsonl", [clip] * 1_000_000)
        self.first_result("a million rows", manifest, "many")
        # The keys come from a job that fails the rows quickly, as their file is gone.
        line = json.loads((self.folder / "many").read_text().splitlines()[0])
        stamps = self.folder / "many.state/stamps"
        stamp = stamps.read_bytes()[8:16]
        clip.path.rename(self.folder / "hidden")
        subprocess.run(self.command(manifest, "keys"), check=False, stderr=subprocess.DEVNULL)
        (self.folder / "hidden").rename(clip.path)

        def finish(rows: int) -> None:
            with (
                (self.folder / "keys").open() as keys,
                (self.folder / "many").open("w") as results,
                stamps.open("wb") as stamped,
            ):
                for row in map(json.loads, itertools.islice(keys, rows)):
                    line.update(id=row["id"], key=row["key"])
                    print(json.dumps(line, separators=(",", ":")), file=results)
                    stamped.write(bytes.fromhex(row["key"])[::-1] + stamp)

        finish(500_000)
        self.first_result("a million rows, half of them done", manifest, "many")
        finish(1_000_000)
        print(f"a million rows, all done: {timed(self.command(manifest, 'many', '-q')):.1f} s")

    def speeds(self, clips: list[Clip], runs: int) -> None:
        """Short rounds, each compared within itself, since a shared machine's pace drifts."""
        manifest = write_manifest(self.folder / "timed.jsonl", clips)
        paths = [str(clip.path) for clip in clips]
        python = [sys.executable, "-c", PYTHON_PROGRAM, self.model, str(self.threads)]
        commands = {
            "pinna transcribe": [*pinna(self.model, self.threads), *paths],
            "pinna batch": self.command(manifest, "timed", "-q"),
            "Python": [*python, *paths],
        }
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(runs):
            (self.folder / "timed").unlink(missing_ok=True)
            for name, command in commands.items():
                times[name].append(timed(command))
        for name, seconds in times.items():
            each = ", ".join(f"{one:.1f}" for one in seconds)
            ratio = statistics.median(map(operator.truediv, seconds, times["pinna transcribe"]))
            print(f"{name}, {len(clips)} clips: {ratio:.2f} of the first's time ({each} s)")


def report(model: str, clips: list[Clip], threads: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        jobs = Jobs(model, threads, Path(scratch))
        manifest = write_manifest(jobs.folder / "clips.jsonl", clips)
        jobs.speeds(clips[:24], 7)
        jobs.kills(f"{len(clips)} clips", manifest)
        jobs.shards(manifest)
        hour = joined(clips, 3600, jobs.folder / "hour.wav")
        jobs.kills("one hour", write_manifest(jobs.folder / "hour.jsonl", [hour]))
        jobs.scale(joined(clips, 1, jobs.folder / "clip.wav"))
