"""The time of each interface and feature on a short and a long recording, and their memory."""

import functools
import statistics
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Callable
from pathlib import Path

from .live import live_command, print_row, with_cpu_seconds
from .process import PINNA, pinna, run
from .scoring import words
from .server import Server
from .workloads import RATE, Clip, decode, joined

IN_PYTHON = """import sys, pinna
pinna.Transcriber(sys.argv[1], device="cpu").transcribe(sys.argv[2], language="en")"""


def nearest_to(seconds: int, clips: list[Clip], path: Path) -> Clip:
    lengths = {clip: len(decode(clip.path, "s16le")) / 2 / RATE for clip in clips[:30]}
    return joined([min(lengths, key=lambda clip: abs(lengths[clip] - seconds))], 0, path)


def duration(clip: Clip) -> float:
    with wave.open(str(clip.path)) as recording:
        return float(recording.getnframes() / RATE)


def median_seconds(work: Callable[[], object], runs: int) -> str:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times):.2f}"


def commands(model: str, clip: Clip, threads: int) -> dict[str, list[str]]:
    """Each takes the recording as one more argument."""
    text, hotwords = clip.path.with_suffix(".txt"), clip.path.with_suffix(".hotwords")
    text.write_text(clip.text)
    hotwords.write_text("\n".join(sorted(set(words(clip.text)), key=lambda w: (-len(w), w))[:100]))
    command = pinna(model, threads)
    return {
        "the command": command,
        "Python": [sys.executable, "-c", IN_PYTHON, model],
        "the C example": [str(Path(PINNA).with_name("transcribe_in_c")), model],
        "a beam of 5": [*command, "--beam-size", "5"],
        "hotwords": [*command, "--hotwords", str(hotwords)],
        "speakers": [*command, "--speakers", "auto"],
        "aligning": [PINNA, "align", *command[1:], "--text", str(text)],
    }


def report(model: str, clips: list[Clip], threads: int) -> None:
    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        short = nearest_to(5, clips, Path(scratch, "short.wav"))
        long = joined(clips[::-1], 120, Path(scratch, "long.wav"))
        print_row("seconds of", *(f"{duration(clip):.1f} s of speech" for clip in (short, long)))
        run(pinna(model, threads), [short])  # Fills the weight cache.
        for clip, runs in [(short, 3), (long, 1)]:
            for name, command in commands(model, clip, threads).items():
                work = functools.partial(subprocess.check_output, [*command, str(clip.path)])
                rows.setdefault(name, []).append(median_seconds(work, runs))
            server = Server(model, threads)
            server.text(short.path.read_bytes())
            request = functools.partial(server.text, clip.path.read_bytes())
            rows.setdefault("a warm server", []).append(median_seconds(request, runs))
            server.process.terminate()
            server.process.wait()
            _, seconds = with_cpu_seconds(live_command(model, threads), decode(clip.path, "s16le"))
            rows.setdefault("live, in CPU time", []).append(f"{seconds:.2f}")
    print_row(*["---"] * 3)
    for name, cells in rows.items():
        print_row(name, *cells)


def report_memory(model: str, clips: list[Clip], threads: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for minutes in (12, 120):
            result = run(
                pinna(model, threads), [joined(clips, 60 * minutes, Path(scratch, "a.wav"))]
            )
            print(f"{minutes} minutes: {result.peak_megabytes:.0f} MB, {result.seconds:.0f} s")
