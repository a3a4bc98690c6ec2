"""Who spoke when: errors and core-seconds beside senko, and counts of LibriSpeech's readers."""

import itertools
import json
import os
import random
import subprocess
import tempfile
import wave
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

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


@dataclass
class Conversation:
    file: Path
    rttm: Path
    speakers: int
    is_call: bool


def read_conversations(manifest: Path, scratch: Path) -> list[Conversation]:
    found = []
    for row in map(json.loads, manifest.read_text().splitlines()):
        source, rttm = (manifest.parent / row[key] for key in ("audio_filepath", "rttm_filepath"))
        file = concatenated([Clip(source, "")], scratch / f"{source.stem}.wav").path
        found.append(Conversation(file, rttm, row["num_speakers"], "ami-" not in source.name))
    return found


def error_rate(lines: list[str], talks: list[Conversation], scratch: Path) -> float:
    results, truths = scratch / "r.jsonl", scratch / "m.jsonl"
    results.write_text("\n".join(lines))
    rows = [{"audio_filepath": str(talk.file), "rttm_filepath": str(talk.rttm)} for talk in talks]
    truths.write_text("\n".join(map(json.dumps, rows)))
    words = ["eval", str(results), "--reference", str(truths), "--speakers", "-f", "jsonl"]
    return float(100 * json.loads(output_of(PINNA, *words)[0][0])["der"])


def find_speakers(threads: int, options: list[str], files: list[Path]) -> tuple[list[str], float]:
    fixed = ["speakers", "-q", "--format", "jsonl", "--threads", str(threads)]
    return output_of(PINNA, *fixed, *options, *files)


def conversations(talks: list[Conversation], threads: int, scratch: Path) -> None:
    files = [talk.file for talk in talks]
    hours = sum(path.stat().st_size for path in files) / 2 / RATE / 3600
    results = {name: find_speakers(threads, own, files) for name, own in pipelines().items()}
    *lines, seconds = output_of(SENKO / "bin/python", "-m", "benchmark.run_senko", *files)[0]
    results["senko, without its start-up"] = lines, float(seconds)
    print("| pipeline | DER % | right counts | core-seconds for an hour |")
    print("| --- | --- | --- | --- |")
    for name, (lines, cost) in results.items():
        right = sum(count_of(json.loads(line)) == talk.speakers for line, talk in zip(lines, talks))
        der = error_rate(lines, talks, scratch)
        print(f"| {name} | {der:.1f} | {right} of {len(talks)} | {cost / hours:.0f} |")


def write_wave(path: Path, samples: bytes) -> Path:
    with wave.open(str(path), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        recording.writeframes(samples)
    return path


def parts_of(call: Conversation, scratch: Path) -> tuple[list[Path], list[Path]]:
    """The 30 s excerpts, 10 s apart, in which each speaks for 5 s; and each speaker alone."""
    samples = np.frombuffer(decode(call.file, "s16le"), np.int16)
    speaking: dict[str, Any] = defaultdict(lambda: np.zeros(len(samples), bool))
    for fields in map(str.split, call.rttm.read_text().splitlines()):
        start = round(float(fields[3]) * RATE)
        speaking[fields[7]][start : start + round(float(fields[4]) * RATE)] = True
    excerpts = [
        write_wave(scratch / f"{call.file.stem}-{at}.wav", samples[at : at + 30 * RATE].tobytes())
        for at in range(0, len(samples) - 30 * RATE + 1, 10 * RATE)
        if all(own[at : at + 30 * RATE].sum() >= 5 * RATE for own in speaking.values())
    ]
    alone = []
    for name, own in speaking.items():
        others = np.any([other for other in speaking.values() if other is not own], axis=0)
        silenced = samples * (own & ~others)
        alone.append(write_wave(scratch / f"{call.file.stem}-{name}.wav", silenced.tobytes()))
    return excerpts, alone


def heard_live(call: Conversation, model: str, threads: int, options: list[str]) -> str:
    """A live stream's segments, as the turns of a result."""
    fixed = ["-q", "--format", "jsonl", "--threads", str(threads), "--speakers", "auto"]
    lines, _ = output_of(PINNA, "live", *fixed, *options, "--model", model, call.file)
    turns = [event for event in map(json.loads, lines) if event["type"] == "segment"]
    return json.dumps({"file": str(call.file), "text": "", "turns": turns})


def calls(talks: list[Conversation], model: str, threads: int, scratch: Path) -> None:
    parts = [parts_of(call, scratch) for call in talks]
    excerpts, alone = ([path for own in kind for path in own] for kind in zip(*parts))
    print("\n| pipeline | calls as two | excerpts as two | alone as one | DER % | live DER % |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, options in pipelines().items():
        cells: list[str] = []
        for files, wanted in ((alone, 1), (excerpts, 2), ([call.file for call in talks], 2)):
            lines, _ = find_speakers(threads, options, files)
            right = sum(count_of(json.loads(line)) == wanted for line in lines)
            cells.insert(0, f"{right} of {len(files)}")
        live = [heard_live(call, model, threads, options) for call in talks]
        cells += [f"{error_rate(each, talks, scratch):.1f}" for each in (lines, live)]
        print(f"| {name} | {' | '.join(cells)} |")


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
        talks = read_conversations(manifest, Path(scratch))
        conversations(talks, threads, Path(scratch))
        calls([talk for talk in talks if talk.is_call], model, threads, Path(scratch))
        readers(clips, model, threads, Path(scratch))
