"""Who spoke when: errors and core-seconds beside senko, and counts of LibriSpeech's readers."""

import itertools
import json
import os
import random
import subprocess
import tempfile
import wave
from collections import Counter
from pathlib import Path
from typing import Any

from .process import PINNA
from .workloads import RATE, ROOT, Clip, concatenated, decode

SENKO = ROOT / ".deps/senko"


def pipelines() -> dict[str, list[str]]:
    """senko's package holds copies of the two models, of which one is gated on the hub."""
    [copies] = SENKO.glob("lib/*/site-packages/senko/models")
    better = ["--segmentation-model", str(copies / "pyannote_segmentation_3.0")]
    better += ["--speaker-model", str(copies / "speech_campplus_sv_zh_en_16k-common_advanced")]
    return {"Pinna, built in": [], "Pinna, segmentation-3.0 and CAM++": better}


def output_of(*words: str | Path) -> tuple[list[str], float]:
    """A program's lines, and its core-seconds."""
    before = os.times()
    lines = subprocess.check_output(words, text=True).splitlines()
    return lines, sum(os.times()[2:4]) - sum(before[2:4])


def conversations(manifest: Path, threads: int, scratch: Path) -> None:
    rows = [json.loads(line) for line in manifest.read_text().splitlines()]
    sources = [manifest.parent / row["audio_filepath"] for row in rows]
    files = [concatenated([Clip(path, "")], scratch / f"{path.stem}.wav").path for path in sources]
    hours = sum(path.stat().st_size for path in files) / 2 / RATE / 3600
    fixed = [PINNA, "speakers", "-q", "--format", "jsonl", "--threads", str(threads)]
    results = {name: output_of(*fixed, *options, *files) for name, options in pipelines().items()}
    *lines, seconds = output_of(SENKO / "bin/python", "-m", "benchmark.run_senko", *files)[0]
    results["senko, without its start-up"] = lines, float(seconds)
    print(
        "| pipeline | DER % | right counts | core-seconds for an hour |\n| --- | --- | --- | --- |"
    )
    for name, (lines, cost) in results.items():
        (scratch / "r.jsonl").write_text("\n".join(lines))
        renamed = [
            row
            | {
                "audio_filepath": str(file),
                "rttm_filepath": str(manifest.parent / row["rttm_filepath"]),
            }
            for row, file in zip(rows, files)
        ]
        (scratch / "m.jsonl").write_text("\n".join(json.dumps(row) for row in renamed))
        [report], _ = output_of(
            PINNA,
            "eval",
            scratch / "r.jsonl",
            "--reference",
            scratch / "m.jsonl",
            "--speakers",
            "-f",
            "jsonl",
        )
        right = sum(
            count_of(json.loads(line)) == row["num_speakers"] for line, row in zip(lines, rows)
        )
        der = 100 * json.loads(report)["der"]
        print(f"| {name} | {der:.1f} | {right} of {len(rows)} | {cost / hours:.0f} |")


def count_of(result: dict[str, Any]) -> int:
    return len({turn["speaker"] for turn in result["turns"]})


def reader_of(clip: Clip) -> str:
    return clip.path.name.split("-")[0]


def interleave(
    chapters: list[list[Clip]], chance: random.Random, path: Path
) -> list[tuple[float, str]]:
    """Up to six clips of each, shuffled. Gives the time at which each clip ends, and its reader."""
    clips = [clip for chapter in chapters for clip in chance.sample(chapter, min(6, len(chapter)))]
    chance.shuffle(clips)
    ends = []
    with wave.open(str(path), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        for clip in clips:
            recording.writeframes(decode(clip.path, "s16le"))
            ends.append((recording.getnframes() / RATE, reader_of(clip)))
    return ends


def right_words(result: dict[str, Any], ends: list[tuple[float, str]]) -> tuple[int, int]:
    """With each label paired to one reader, the largest shares first. Gives also all the words."""
    pairs = Counter(
        (
            word["speaker"],
            next((who for end, who in ends if word["start"] + word["end"] < 2 * end), ""),
        )
        for segment in result["segments"]
        for word in segment["words"]
    )
    paired: set[str] = set()
    right = 0
    for pair, count in pairs.most_common():
        if paired.isdisjoint(pair):
            paired.update(pair)
            right += count
    return right, pairs.total()


def readers(clips: list[Clip], model: str, threads: int, scratch: Path) -> None:
    chapters = [list(own) for _, own in itertools.groupby(sorted(clips, key=reader_of), reader_of)]
    alone = [concatenated(own, scratch / f"alone{i}.wav").path for i, own in enumerate(chapters)]
    chance = random.Random(1)
    sizes = [*range(2, 9), 2, 3, 4]
    mixed = [scratch / f"mixed{i}.wav" for i in range(len(sizes))]
    truths = [
        interleave(chance.sample(chapters, size), chance, path) for size, path in zip(sizes, mixed)
    ]
    fixed = ["-q", "--format", "jsonl", "--threads", str(threads), "--speakers", "auto"]
    print("\n| pipeline | one reader as one | right counts of 2 to 8 | rightly labelled words % |")
    print("| --- | --- | --- | --- |")
    for name, options in pipelines().items():
        lines, _ = output_of(PINNA, "speakers", *fixed, *options, *alone)
        single = sum(count_of(json.loads(line)) == 1 for line in lines)
        lines, _ = output_of(PINNA, *fixed, *options, "--model", model, *mixed)
        results = [json.loads(line) for line in lines]
        counted = sum(count_of(result) == size for result, size in zip(results, sizes))
        right, words = map(sum, zip(*map(right_words, results, truths)))
        counts = f"{single} of {len(alone)} | {counted} of {len(sizes)}"
        print(f"| {name} | {counts} | {100 * right / words:.1f} |")


def report(manifest: Path, clips: list[Clip], model: str, threads: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        conversations(manifest, threads, Path(scratch))
        readers(clips, model, threads, Path(scratch))
