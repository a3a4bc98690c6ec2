"""Where a whole job's time goes, and how far each kind of kernel is from its peak."""

import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

from .process import PINNA, pinna
from .speed import BASE, PARAKEET, TURBO, WAV2VEC2
from .workloads import Clip, joined

MODELS = [BASE, TURBO, PARAKEET, WAV2VEC2]
# For each unit of work, a kernel benchmark that reports its peak.
BENCHMARKS = {
    "8-bit operations": "encoder_attention/350",
    "f32 operations": "FloatWeights",
    "bytes": "cross_attention/1",
}


def peak_rates() -> dict[str, float]:
    program = Path(PINNA).with_name("pinna_kernel_benchmarks")
    options = ["--benchmark_format=json", f"--benchmark_filter={'|'.join(BENCHMARKS.values())}"]
    rows = json.loads(subprocess.check_output([program, *options]))["benchmarks"]
    return {
        unit: next(row["peak"] for row in rows if name in row["name"])
        for unit, name in BENCHMARKS.items()
    }


def report(models: list[str], long: list[Clip], threads: int) -> None:
    peaks = peak_rates()
    print(", ".join(f"{rate / 1e9:.0f} G {unit} a second" for unit, rate in peaks.items()) + "\n")
    print("| model | kind | share of the time | limited by | share of that peak |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        recording = joined(long, 120, Path(scratch, "long.wav"))
        for model in models:
            command = [part.replace("--quiet", "--verbose") for part in pinna(model, threads)]
            # Downloading the model and packing its weights are no part of the job.
            subprocess.run([*command, long[0].path], capture_output=True, check=True)
            start = time.perf_counter()
            log = subprocess.run([*command, recording.path], capture_output=True, check=True).stderr
            whole = rest = time.perf_counter() - start
            name = Path(model).name
            for row in re.findall(r"kernels: (.+): (\S+) s, (\S+) (.+)", log.decode()):
                kind, seconds, work, unit = row[0], float(row[1]), float(row[2]), row[3]
                share = work / seconds / peaks[unit]
                print(f"| {name} | {kind} | {seconds / whole:.0%} | {unit} | {share:.0%} |")
                rest -= seconds
            print(f"| {name} | start-up and all else | {rest / whole:.0%} | | |", flush=True)
