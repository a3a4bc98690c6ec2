"""Runs a transcriber as a whole process. Each prints a JSON line with "text" for each file."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from typing import Any

from .workloads import ROOT, Clip

PINNA = str(ROOT / "build/cpu/bin/pinna")


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float
    results: list[dict[str, Any]]

    @property
    def texts(self) -> list[str]:
        return [result["text"] for result in self.results]


def pinna(model: str, threads: int, *options: str, language: str = "en") -> list[str]:
    fixed = ["--quiet", "--format", "jsonl", "--device", "cpu", "--language", language]
    return [PINNA, *fixed, "--model", model, "--threads", str(threads), *options]


def run(command: list[str], clips: list[Clip], statuses: tuple[int, ...] = (0,)) -> Run:
    start = time.perf_counter()
    paths = [str(clip.path) for clip in clips]
    with subprocess.Popen([*command, *paths], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        lines = process.stdout.readlines()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in statuses or len(lines) != len(clips):
        raise SystemExit(f"{' '.join(command)} failed")
    return Run(seconds, usage.ru_maxrss / 1024, [json.loads(line) for line in lines])
