"""Accuracy on long recordings, clean, with long pauses and with noise, beside faster-whisper."""

import random
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .peers import peer
from .process import pinna, run
from .scoring import edits, error_percent, words
from .workloads import Clip, concatenated, decode, joined, mixed

PINK_NOISE = "anoisesrc=d=620:c=pink:r=16000:seed=1"


def recordings(long: list[Clip], music: Path | None) -> Iterator[tuple[str, Clip]]:
    """Each with two cells that name it. Its file lasts until the next is made."""
    backgrounds = {"none": b"", "pink noise": decode(PINK_NOISE, "f32le", "-f", "lavfi")}
    if music:
        backgrounds["music"] = decode(music, "f32le")
    with tempfile.TemporaryDirectory() as scratch:
        for name, gap in {"ten minutes": 0, "with 12 s gaps": 12}.items():
            clean = joined(long, 600, Path(scratch, "clean.wav"), gap)
            for background, sound in backgrounds.items():
                clip = mixed(clean, sound, Path(scratch, "mixed.wav")) if sound else clean
                yield f"{name} | {background}", clip
        shuffled = random.Random(1).sample(long, len(long))
        for name, order in {"all clips": long, "all clips, shuffled": shuffled}.items():
            yield f"{name} | none", concatenated(order, Path(scratch, "all.wav"))


def report_search(model: str, long: list[Clip], music: Path | None, threads: int) -> None:
    """The default search against greedy search, pooled over the recordings."""
    commands = [pinna(model, threads, "--beam-size", "1"), pinna(model, threads)]
    errors, seconds = [0, 0], [0.0, 0.0]
    print("| recording | background | errors, greedy | default | seconds, greedy | default |")
    print("| --- | --- | --- | --- | --- | --- |")
    for label, clip in recordings(long, music):
        cells = []
        for i, command in enumerate(commands):
            result = run(command, [clip])
            cells.append((edits(words(clip.text), words(result.texts[0])), result.seconds))
            errors[i] += cells[i][0]
            seconds[i] += cells[i][1]
        (a, first), (b, second) = cells
        print(f"| {label} | {a} | {b} | {first:.1f} | {second:.1f} |", flush=True)
    print(f"| all | | {errors[0]} | {errors[1]} | {seconds[0]:.1f} | {seconds[1]:.1f} |")


def report(model: str, long: list[Clip], music: Path | None, threads: int) -> None:
    commands = [pinna(model, threads), peer("faster-whisper", model, threads)]
    rows: list[list[float]] = []
    print("| recording | background | WER %, Pinna | faster-whisper |\n| --- | --- | --- | --- |")
    for label, clip in recordings(long, music):
        rows.append([error_percent([clip], run(each, [clip]).texts) for each in commands])
        print(f"| {label} | {' | '.join(f'{rate:.2f}' for rate in rows[-1])} |", flush=True)
    means = [f"{statistics.mean(column):.2f}" for column in zip(*rows)]
    print(f"| mean | | {' | '.join(means)} |")
