"""The other runtimes: their converted models and their commands."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from .process import PINNA
from .workloads import ROOT


def versions() -> str:
    lists = [ROOT / f"scripts/packages/{name}.txt" for name in ["peers", "whisper-cpp"]]
    lines = [line for path in lists for line in path.read_text().splitlines()]
    return ", ".join(re.sub(" ?==", " ", line) for line in lines if not line.startswith("#"))


def converted(runtime: str, model: str) -> Path:
    stock = Path(subprocess.check_output([PINNA, "pull", model], text=True).strip())
    folder = ROOT / "build/peers" / runtime / "--".join(stock.resolve().parts[-3:])
    if not folder.exists():
        partial = folder.with_name("partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            [
                ROOT / ".deps/converters/bin/python",
                "-m",
                "benchmark.convert",
                runtime,
                stock,
                partial,
            ],
            check=True,
            stdout=sys.stderr,
            env=os.environ | {"CI": "true"},  # Turns OpenVINO's telemetry off.
        )
        partial.rename(folder)
    return folder


def on_transformers(
    model: str, dtype: str, batch: int, source: str = "en", target: str = "en"
) -> list[str]:
    return [
        sys.executable,
        "-m",
        "benchmark.run_generate",
        model,
        dtype,
        str(batch),
        source,
        target,
    ]


def random_qwen() -> str:
    folder = ROOT / "build/peers/qwen3-asr-0.6b-shape"
    if not (folder / "preprocessor_config.json").exists():
        subprocess.run([sys.executable, "-m", "benchmark.random_qwen", folder], check=True)
    return str(folder)


def peer(runtime: str, model: str, threads: int, beam_size: int = 1) -> list[str]:
    python = str(ROOT / ".deps/peers/bin/python")
    folder = str(converted(runtime, model))
    return [python, "-m", "benchmark.run_peer", runtime, folder, str(threads), str(beam_size)]
