"""Accuracy on long recordings, clean, with long pauses and with noise, beside faster-whisper."""

import tempfile
from pathlib import Path

from .peers import peer
from .process import pinna, run
from .scoring import error_percent
from .workloads import Clip, decode, joined, mixed

PINK_NOISE = "anoisesrc=d=620:c=pink:r=16000:seed=1"


def report(model: str, long: list[Clip], music: Path | None, threads: int) -> None:
    backgrounds = {"none": b"", "pink noise": decode(PINK_NOISE, "f32le", "-f", "lavfi")}
    if music:
        backgrounds["music"] = decode(music, "f32le")
    commands = [pinna(model, threads), peer("faster-whisper", model, threads)]
    print("| recording | background | WER %, Pinna | faster-whisper |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, gap in {"ten minutes": 0, "with 12 s gaps": 12}.items():
            clean = joined(long, 600, Path(scratch, "clean.wav"), gap)
            for background, sound in backgrounds.items():
                clip = mixed(clean, sound, Path(scratch, "mixed.wav")) if sound else clean
                rates = [
                    f"{error_percent([clip], run(each, [clip]).texts):.2f}" for each in commands
                ]
                print(f"| {name} | {background} | {' | '.join(rates)} |", flush=True)
