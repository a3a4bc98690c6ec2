"""Holds Pinna's f32 path to transformers, and its 8-bit path to itself."""

import sys

from .process import pinna, run
from .scoring import words
from .workloads import Clip

PLAIN = ["--no-vad", "--no-safeguards"]


def report(model: str, clips: list[Clip], threads: int) -> None:
    f32 = pinna(model, threads, "--precision", "f32")
    f32 += ["--full-frames"] * ("whisper" in model)
    for beam_size in ["1", "5"] if "whisper" in model else ["1"]:
        plain = [*f32, "--beam-size", beam_size, *PLAIN]
        reference = [sys.executable, "-m", "benchmark.run_transformers", model, beam_size]
        rows = zip(clips, run(plain, clips).texts, run(reference, clips).texts)
        differing = [row for row in rows if words(row[1]) != words(row[2])]
        same = len(clips) - len(differing)
        print(f"f32, beam {beam_size}: transformers' words on {same} of {len(clips)}")
        for clip, ours, theirs in differing:
            print(f"  {clip.path.name}\n    Pinna:        {ours}\n    transformers: {theirs}")

    usual = run(pinna(model, threads), clips).texts
    variants = {
        "batch size 1": run(pinna(model, threads, "--batch-size", "1"), clips).texts,
        "one thread": run(pinna(model, 1), clips).texts,
        "reverse order": run(pinna(model, threads), clips[::-1]).texts[::-1],
    }
    for name, texts in variants.items():
        same = sum(a == b for a, b in zip(usual, texts))
        print(f"int8, {name}: the same text on {same} of {len(clips)}", flush=True)
