"""The table for choosing a model."""

import random
import tempfile
from pathlib import Path

from .process import pinna, run
from .scoring import error_percent
from .speed import BASE, CANARY, PARAKEET, SMALL, TURBO
from .workloads import Clip, concatenated, joined

MODELS = [BASE, SMALL, TURBO, PARAKEET, CANARY]
EUROPEAN = ["de", "es", "fr", "pt"]


def report(names: list[str], long: list[Clip], others: list[Clip], threads: int) -> None:
    european = [clip for clip in others if clip.language in EUROPEAN]
    print("| model | English WER % | European WER % | seconds | peak memory, MB |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        english = joined(long, 600, Path(folder, "english.wav"))
        by_language = [
            concatenated([c for c in european if c.language == code], Path(folder, f"{code}.wav"))
            for code in sorted({clip.language for clip in european})
        ]
        for name in names:
            timed = run(pinna(name, threads), [english])
            cells = [name.split("/")[-1], f"{error_percent([english], timed.texts):.1f}", ""]
            if european:
                texts = run(pinna(name, threads, language="auto"), by_language).texts
                cells[-1] = f"{error_percent(by_language, texts):.1f}"
            cells += [f"{timed.seconds:.1f}", f"{timed.peak_megabytes:.0f}"]
            print(f"| {' | '.join(cells)} |", flush=True)
        if european and PARAKEET in names:
            command = pinna(PARAKEET, threads, language="auto")
            order = random.Random(1).sample(european, len(european))
            mixed = [concatenated(order, Path(folder, "mixed.wav"))]
            apart, together = (error_percent(c, run(command, c).texts) for c in (european, mixed))
            print(f"\nParakeet's WER is {apart:.1f}% clip by clip, and {together:.1f}% shuffled")
