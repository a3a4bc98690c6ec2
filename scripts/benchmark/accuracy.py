"""Holds Pinna's f32 path to transformers, and its 8-bit path to itself."""

import sys

from .models import EUROPEAN
from .peers import on_transformers
from .process import pinna, run
from .scoring import words
from .workloads import Clip

PLAIN = ["--no-vad", "--no-safeguards"]


def compare(work: str, clips: list[Clip], ours: list[str], theirs: list[str]) -> None:
    rows = zip(clips, run(ours, clips).texts, run(theirs, clips).texts)
    differing = [row for row in rows if words(row[1]) != words(row[2])]
    print(
        f"f32, {work}: transformers' words on {len(clips) - len(differing)} of {len(clips)}",
        flush=True,
    )
    for clip, own, other in differing:
        print(f"  {clip.path.name}\n    Pinna:        {own}\n    transformers: {other}")


def compare_canary(model: str, clips: list[Clip], threads: int) -> None:
    for source in ["en", *EUROPEAN]:
        spoken = [clip for clip in clips if clip.language == source]
        for target in sorted({source, "en"} if spoken else ()):
            options = ["--precision", "f32", "--target-language", target, *PLAIN]
            ours = pinna(model, threads, *options, language=source)
            compare(
                f"{source} to {target}",
                spoken,
                ours,
                on_transformers(model, "float32", 1, source, target),
            )


def report(model: str, clips: list[Clip], others: list[Clip], threads: int) -> None:
    f32 = pinna(model, threads, "--precision", "f32")
    f32 += ["--full-frames"] * ("whisper" in model)
    if "canary" in model:
        compare_canary(model, clips + others, threads)
    else:
        for beam_size in ["1", "5"] if "whisper" in model else ["1"]:
            reference = [sys.executable, "-m", "benchmark.run_transformers", model, beam_size]
            compare(f"beam {beam_size}", clips, [*f32, "--beam-size", beam_size, *PLAIN], reference)

    usual = run(pinna(model, threads), clips).texts
    variants = {
        "batch size 1": run(pinna(model, threads, "--batch-size", "1"), clips).texts,
        "one thread": run(pinna(model, 1), clips).texts,
        "reverse order": run(pinna(model, threads), clips[::-1]).texts[::-1],
    }
    for name, texts in variants.items():
        same = sum(a == b for a, b in zip(usual, texts))
        print(f"int8, {name}: the same text on {same} of {len(clips)}", flush=True)
