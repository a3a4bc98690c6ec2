"""Live speech: errors and delays beside the same model on the file, and beside faster-whisper."""

import json
import os
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

import numpy as np

from .peers import converted
from .process import PINNA, pinna, run
from .recordings import PINK_NOISE
from .scoring import edits, words
from .workloads import RATE, ROOT, Clip, concatenated, decode, joined, mixed

Event = dict[str, Any]
PACED_SECONDS = 40


def live_command(model: str, threads: int, *options: str) -> list[str]:
    return [PINNA, "live", *pinna(model, threads, "--raw", f"s16le:{RATE}", *options)[1:]]


def feed(pipe: IO[bytes], samples: bytes, start: float) -> None:
    """In real time, 20 ms at once."""
    size = 2 * RATE // 50
    for at in range(0, len(samples), size):
        time.sleep(max(start + (at + size) / 2 / RATE - time.monotonic(), 0))
        pipe.write(samples[at : at + size])
        pipe.flush()
    pipe.close()


def paced(command: list[str], samples: bytes) -> list[Event]:
    """With `heard` by the clock, which starts once the model has had time to load."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin is not None and process.stdout is not None
        start = time.monotonic() + 4
        threading.Thread(target=feed, args=(process.stdin, samples, start)).start()
        return [json.loads(line) | {"heard": time.monotonic() - start} for line in process.stdout]


def unpaced(command: list[str], samples: bytes) -> list[Event]:
    return list(map(json.loads, subprocess.check_output(command, input=samples).splitlines()))


def with_cpu_seconds(command: list[str], samples: bytes) -> tuple[list[Event], float]:
    before = sum(os.times()[2:4])
    events = unpaced(command, samples)
    return events, sum(os.times()[2:4]) - before


def final_words(events: list[Event]) -> list[tuple[str, float]]:
    """Each with its delay."""
    return [
        (word["word"], event["heard"] - word["end"])
        for event in events
        if event["type"] == "words"
        for word in event["words"]
    ]


def delays(events: list[Event]) -> str:
    median, most = np.percentile([delay for _, delay in final_words(events)], [50, 90])
    return f"{median:.2f}, {most:.2f}"


def error_rate(clip: Clip, text: str) -> str:
    return f"{100 * edits(words(clip.text), words(text)) / len(words(clip.text)):.1f}"


def live_error_rate(clip: Clip, events: list[Event]) -> str:
    return error_rate(clip, " ".join(word for word, _ in final_words(events)))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def beside_file(model: str, clip: Clip, threads: int) -> list[str]:
    """The error rates of the file and of the stream, the stream's delays, and its cores."""
    [text] = run(pinna(model, threads), [clip]).texts
    samples = decode(clip.path, "s16le")
    events, seconds = with_cpu_seconds(live_command(model, threads), samples)
    cores = seconds / (len(samples) / 2 / RATE)
    return [error_rate(clip, text), live_error_rate(clip, events), delays(events), f"{cores:.2f}"]


def by_heard(models: list[str], clip: Clip, talk: bytes, threads: int) -> None:
    print_row("model", "WER of the file", "WER live", "delay", "cores", "delay on the talk")
    print_row(*["---"] * 6)
    for model in models:
        on_talk = delays(unpaced(live_command(model, threads), talk))
        print_row(model, *beside_file(model, clip, threads), on_talk)


def last_minutes(clips: list[Clip], seconds: int, scratch: Path) -> dict[str, Clip]:
    """The last whole clips that make up so long, by their background."""
    first, samples = len(clips), 0
    while first > 0 and samples < seconds * RATE:
        first -= 1
        samples += len(decode(clips[first].path, "s16le")) // 2
    clean = concatenated(clips[first:], scratch / "last.wav")
    noise = decode(PINK_NOISE, "f32le", "-f", "lavfi")
    return {"none": clean, "pink noise": mixed(clean, noise, scratch / "noisy.wav")}


def by_background(models: list[str], recordings: dict[str, Clip], threads: int) -> None:
    print_row("on the last clips", "background", "WER of the file", "WER live", "delay", "cores")
    print_row(*["---"] * 6)
    for model in models:
        for background, clip in recordings.items():
            print_row(model, background, *beside_file(model, clip, threads))


def by_clock(models: list[str], clip: Clip, talk: bytes, threads: int) -> None:
    commands = {f"Pinna, {model}": live_command(model, threads, "--real-time") for model in models}
    for model in models:
        if "whisper" in model:
            peer = [str(ROOT / ".deps/peers/bin/python"), "-m", "benchmark.run_growing_buffer"]
            folder = str(converted("faster-whisper", model))
            commands[f"faster-whisper, {model}"] = [*peer, folder, str(threads)]
    print_row("in real time", "WER", "delay by the clock", "on the talk")
    print_row(*["---"] * 4)
    for name, command in commands.items():
        events = paced(command, decode(clip.path, "s16le"))
        print_row(name, live_error_rate(clip, events), delays(events), delays(paced(command, talk)))


def report(models: list[str], clips: list[Clip], talk: Path, seconds: int, threads: int) -> None:
    speech = decode(talk, "s16le")
    print("Delays are in seconds: the median, and nine in ten.\n")
    with tempfile.TemporaryDirectory() as scratch:
        by_heard(models, joined(clips, seconds, Path(scratch) / "long.wav"), speech, threads)
        print()
        by_background(models, last_minutes(clips, seconds, Path(scratch)), threads)
        print()
        start = joined(clips, PACED_SECONDS, Path(scratch) / "start.wav")
        by_clock(models, start, speech[: PACED_SECONDS * 2 * RATE], threads)


def report_streams(model: str, clips: list[Clip], threads: int) -> None:
    """Each has its own part of the joined clips, and is fed in real time."""
    import pinna as package

    samples = np.frombuffer(b"".join(decode(clip.path, "s16le") for clip in clips[:30]), np.int16)
    transcriber = package.Transcriber(model, threads=threads, device="cpu")

    def caption(number: int) -> list[Event]:
        own = np.roll(samples, -17 * RATE * number)[: PACED_SECONDS * RATE]
        stream = transcriber.live(real_time=True, language="en")
        start = time.monotonic()
        events = []
        for at in range(0, len(own), RATE // 50):
            time.sleep(max(start + at / RATE - time.monotonic(), 0))
            stream.push(own[at : at + RATE // 50])
            for event in stream.poll():
                ends = [{"word": word.text, "end": word.end} for word in event.words]
                events.append(
                    {"type": event.type, "words": ends, "heard": time.monotonic() - start}
                )
        return events

    print(f"\n| streams of {model} | delay by the clock | fell behind |\n| --- | --- | --- |")
    for count in [2, 3, 4]:
        with ThreadPoolExecutor(count) as pool:
            events = [event for own in pool.map(caption, range(count)) for event in own]
        behind = sum(event["type"] == "warning" for event in events)
        print(f"| {count} | {delays(events)} | {behind} |", flush=True)
