"""Times Pinna and its peers in alternation."""

import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .peers import on_transformers, peer, random_qwen, versions
from .process import PINNA, Run, pinna, run
from .scoring import error_percent
from .workloads import Clip, joined, windows_of

TINY = "openai/whisper-tiny"
BASE = "openai/whisper-base"
SMALL = "openai/whisper-small"
TURBO = "openai/whisper-large-v3-turbo"
PARAKEET = "nvidia/parakeet-tdt-0.6b-v3"
CANARY = "nvidia/canary-1b-v2"
QWEN_SHAPE = "qwen3-asr-0.6b-shape"
WAV2VEC2 = "facebook/wav2vec2-base-960h"


@dataclass(frozen=True)
class Contest:
    work: str
    model: str
    inputs: list[Clip]
    beam_size: int = 1
    is_for_memory: bool = False

    def commands(self, threads: int, avx2: bool) -> dict[str, list[str]]:
        fastest = "bfloat16" if "bf16" in Path("/proc/cpuinfo").read_text() else "float32"
        if self.model == QWEN_SHAPE:
            return {
                "Pinna": pinna(random_qwen(), threads, "--no-vad", "--no-safeguards"),
                f"transformers, {fastest}": on_transformers(random_qwen(), fastest, 16),
            }
        rivals = ["faster-whisper", "OpenVINO"] if "whisper" in self.model else ["ONNX Runtime"]
        if self.is_for_memory:
            rivals = ["whisper.cpp"]
        if avx2 or self.beam_size > 1:  # Only faster-whisper can be held to AVX2.
            rivals = [name for name in rivals if name == "faster-whisper"]
        limit = ["env", "PINNA_ISA=avx2", "CT2_FORCE_CPU_ISA=AVX2"] if avx2 else []
        options = ["--beam-size", str(self.beam_size)] if self.beam_size > 1 else []
        options += ["--batch-size", "1"] if self.is_for_memory else []
        commands = {"Pinna": pinna(self.model, threads, *options)}
        if self.work == "one clip":
            commands["Pinna, no weight cache"] = [*commands["Pinna"], "--weight-cache", "off"]
        commands |= {name: peer(name, self.model, threads, self.beam_size) for name in rivals}
        if self.model == CANARY:
            commands[f"transformers, {fastest}"] = on_transformers(CANARY, fastest, 8)
        return {name: limit + command for name, command in commands.items()}


def contests(
    model: str | None, clips: list[Clip], long: list[Clip], quick: bool, scratch: Path
) -> list[Contest]:
    recording = joined(long, 120 if quick else 600, scratch / "long.wav")
    length = "two minutes" if quick else "ten minutes"
    clips = clips[:10] if quick else clips
    main = model or BASE
    chosen = [
        Contest(length, main, [recording]),
        Contest(f"{len(clips)} clips", main, clips),
        Contest("one clip", main, clips[:1]),
    ]
    if "whisper" in main and not quick:
        chosen.append(Contest(f"{length}, beam 5", main, [recording], 5))
        chosen.append(Contest(f"{length}, batch 1", main, [recording], is_for_memory=True))
    if not model:
        chosen.append(Contest(f"{len(clips)} clips", WAV2VEC2, clips))
    if not model and not quick:
        chosen += [
            Contest(length, SMALL, [recording]),
            Contest(length, PARAKEET, [recording]),
            Contest(f"{len(clips)} clips", PARAKEET, clips),
            Contest("one clip", PARAKEET, clips[:1]),
            Contest(length, CANARY, [recording]),
            Contest(length, QWEN_SHAPE, windows_of(recording, scratch)),
            Contest("three minutes", TURBO, [joined(long, 180, scratch / "three.wav")]),
        ]
    return chosen


def compete(contest: Contest, commands: dict[str, list[str]], runs: int, warm_up: Clip) -> None:
    for command in commands.values():  # Fills the page cache, and Pinna's weight cache.
        run(command, [warm_up])
    results: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            results[name].append(run(command, contest.inputs))
    times = {name: statistics.median(r.seconds for r in results[name]) for name in commands}
    for name, seconds in times.items():
        peak = max(result.peak_megabytes for result in results[name])
        wer = error_percent(contest.inputs, results[name][0].texts)
        figures = f"{seconds:.1f} | {seconds / times['Pinna']:.2f} | {peak:.0f} | {wer:.1f}"
        print(f"| {contest.work} | {Path(contest.model).name} | {name} | {figures} |", flush=True)


def report(
    model: str | None,
    clips: list[Clip],
    long: list[Clip],
    *,
    runs: int,
    threads: int,
    quick: bool,
    avx2: bool,
    only: str,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        plan = [
            (each, each.commands(threads, avx2))
            for each in contests(model, clips, long, quick, Path(scratch))
            if re.search(only, f"{each.work} {each.model}")
        ]
        machine = Path("/proc/cpuinfo").read_text()
        processor = re.findall(r"model name\s*: (.*)", machine)[0]
        kinds = {
            "amx_int8": "AMX",
            "avx512_vnni": "AVX-512 VNNI",
            "avx512bw": "AVX-512",
            "avx_vnni": "AVX-VNNI",
        }
        vectors = next((kinds[k] for k in kinds if k in machine and not avx2), "AVX2 at most")
        print(f"{threads} threads of {processor} ({vectors}), median of {runs}")
        print(f"{subprocess.check_output([PINNA, '--version'], text=True).strip()}, {versions()}\n")
        print("| work | model | runtime | seconds | against Pinna | peak MB | WER % |")
        print("| --- | --- | --- | --- | --- | --- | --- |")
        for contest, commands in plan:
            compete(
                contest,
                commands,
                runs,
                contest.inputs[0] if contest.model == QWEN_SHAPE else clips[0],
            )
