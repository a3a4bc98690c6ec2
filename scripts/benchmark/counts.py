"""What a GPU would be asked to do, as the simulator counts it."""

import json
import os
import re
import subprocess
import tempfile
import wave
from collections import Counter
from pathlib import Path

from .process import PINNA
from .workloads import RATE, Clip, joined

MODELS = ["openai/whisper-base", "facebook/wav2vec2-base-960h", "nvidia/parakeet-tdt-0.6b-v3"]


def count(model: str, paths: list[Path], scratch: Path) -> Counter[str]:
    report_file = scratch / "report.json"
    preloaded = f"{os.environ.get('LD_PRELOAD', '')} libpinna_sim.so"
    options = ["--device", "sim:0", "--batch-size", "8", "--timings", "--verbose"]
    log = subprocess.run(
        [PINNA, "--model", model, *options, *paths],
        env=os.environ | {"LD_PRELOAD": preloaded, "PINNA_SIM_REPORT": str(report_file)},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    counts: Counter[str] = Counter(json.loads(report_file.read_text())[0])
    counts["batches"] = log.count("took a batch of")
    for number, name in re.findall(r"\((\d+) (windows|steps)\)", log):
        counts[name] = int(number)
    return counts


def silence(path: Path) -> Path:
    with wave.open(str(path), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        recording.writeframes(bytes(2 * RATE))
    return path


def report(clips: list[Clip], long_clips: list[Clip], models: list[str]) -> None:
    """What loading costs is taken off. The second input runs in one process with the first."""
    columns = ["windows", "batches", "steps", "operators", "graph_launches", "graph_captures"]
    columns += ["synchronizations", "planned_shapes"]
    print(f"| model | input | {' | '.join(columns)} | shapes that a second input adds |")
    print("| --- " * (len(columns) + 3) + "|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        inputs = {
            "ten minutes": (
                [joined(long_clips, 600, scratch / "first.wav").path],
                [joined(long_clips[::-1], 200, scratch / "second.wav").path],
            ),
            "50 clips": ([c.path for c in clips[:50]], [c.path for c in long_clips[-21:]]),
        }
        for model in models:
            loading = count(model, [silence(scratch / "silence.wav")], scratch)
            for name, (first, second) in inputs.items():
                alone = count(model, first, scratch) - loading
                added = (count(model, first + second, scratch) - loading - alone)["planned_shapes"]
                figures = " | ".join(str(alone[column]) for column in columns)
                print(f"| {model.split('/')[-1]} | {name} | {figures} | {added} |", flush=True)
