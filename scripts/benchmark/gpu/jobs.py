"""Runs a job in Pinna, through pinna_time_job."""

import json
import os
import subprocess
import wave
from pathlib import Path
from typing import Any

from ..workloads import RATE, ROOT

BUILD = ROOT / "build/gpu"
BUNDLE = ROOT / ".deps/gpu"
Options = dict[str, Any]


def write_wav(path: Path, samples: Any) -> Path:
    with wave.open(str(path), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        recording.writeframes(samples.astype("<i2").tobytes())
    return path


def run(model: Options, transcribe: Options, paths: list[Path], **others: Any) -> Any:
    """The options go by their names in the library. The others are `once` and a `trace` file."""
    job = {
        "model": model | {"keep_warm": 60.0},
        "transcribe": transcribe,
        "paths": [str(path) for path in paths],
    } | others
    return json.loads(output_of("pinna_time_job", model["device"], [json.dumps(job)]))


def output_of(program: str, device: str, arguments: list[str], given: bytes = b"") -> str:
    environment = dict(os.environ)
    if device.startswith("sim"):
        environment["LD_PRELOAD"] = "libpinna_sim.so"
    command = [str(BUILD / "bin" / program), *arguments]
    return subprocess.check_output(command, env=environment, input=given).decode()


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


def print_header(*columns: str) -> None:
    print_row(*columns)
    print_row(*["---"] * len(columns))
