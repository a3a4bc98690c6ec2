"""Times whole jobs in Pinna and in transformers, and prints the tables for docs/performance.md.

Each job is run twice in one process: cold, straight after loading, and then warm. Released weights
are used if they are in the Hugging Face cache, and otherwise random ones of their shapes.
"""

import argparse
import sys
import traceback
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from ..workloads import RATE
from . import jobs, models, peer, profile, real_speech

TIMED = ["whisper-tiny", "whisper", "parakeet-tdt", "parakeet-ctc", "wav2vec2", "sensevoice"]
STEPS = ["command", *TIMED, "gpt2", "accuracy"]
CHECKS = {"command": real_speech.check_command, "accuracy": real_speech.report_accuracy}
WITH_GRAPHS = {"whisper-tiny", "whisper", "parakeet-tdt"}
COLUMNS = ["model", "weights", "runtime", "batch", "load s", "cold, times real time"]
COLUMNS += ["warm, times real time", "peak GiB", "words a second"]


def write_recordings(minutes: float) -> list[Path]:
    """Speech in files of up to ten minutes, each from another place, so that windows differ."""
    speech = real_speech.samples()
    generator = np.random.default_rng(1)
    return [
        jobs.write_wav(
            jobs.BUILD / f"speech{number}.wav",
            np.resize(
                np.roll(speech, generator.integers(len(speech))),
                int(min(10, minutes - start) * 60 * RATE),
            ),
        )
        for number, start in enumerate(np.arange(0, minutes, 10))
    ]


def cells_of(figures: dict[str, Any], seconds: float) -> list[str]:
    words = sum(len(text.split()) for text in figures["texts"])
    return [
        str(figures["batch_size"]),
        f"{figures['load']:.1f}",
        f"{seconds / figures['cold']:,.0f}",
        f"{seconds / figures['warm']:,.0f}",
        f"{figures['peak_bytes'] / 2**30:.1f}",
        f"{words / seconds:.1f}",
    ]


def time_family(
    family: str, shelf: models.Shelf, paths: list[Path], options: argparse.Namespace
) -> None:
    model = shelf.get("whisper" if family == "gpt2" else family)
    lm = shelf.get("gpt2") if family == "gpt2" else None
    name = model.name + (f", beam of 5, {lm.name}" if lm else "")
    weights = "random" if model.is_random or (lm and lm.is_random) else "released"

    def show(runtime: str, figures: dict[str, Any]) -> None:
        jobs.print_row(name, weights, runtime, *cells_of(figures, 60 * options.minutes))

    loading = {
        "model": str(model.folder),
        "lm": str(lm.folder) if lm else "",
        "device": options.pinna_device,
        "batch_size": options.batch_size,
    }
    hearing = {
        "language": "en" if family in {"whisper-tiny", "whisper", "gpt2"} else "auto",
        "timestamps": not model.is_random,
        "safeguards": not model.is_random,  # They would take random text for a hallucination.
    }
    trace = options.profile / f"{family}.json" if options.profile else None
    figures = jobs.run(loading, hearing, paths, trace=str(trace or ""))
    show("Pinna", figures)
    stages = ", ".join(f"{stage} {seconds:.2f} s" for stage, seconds in figures["stages"].items())
    print(f"{family}, warm: {stages}", file=sys.stderr)
    if trace:
        profile.report(trace)
    if options.no_peer:
        return
    if family in WITH_GRAPHS:
        show("Pinna, `--no-graphs`", jobs.run(loading | {"no_graphs": True}, hearing, paths))
    if family != "sensevoice":  # transformers does not have it.
        folders = [model.folder, *([lm.folder] if lm else [])]
        show(
            "transformers",
            peer.time_job(family, folders, paths, options.device, figures["batch_size"]),
        )
        torch.cuda.empty_cache()


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/gpu-check", description=__doc__)
    parser.add_argument("steps", nargs="+", choices=["all", *STEPS])
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--minutes", type=float, help="of audio in a job; 240 by default")
    parser.add_argument("--batch-size", type=int, default=0, help="by default Pinna chooses")
    parser.add_argument("--no-peer", action="store_true", help="time only Pinna, with its graphs")
    parser.add_argument(
        "--profile", type=Path, metavar="FOLDER", help="trace a third job, and sum up its kernels"
    )
    parser.add_argument("--rehearse", action="store_true", help="small models on the simulator")
    options = parser.parse_args()
    options.minutes = options.minutes or (1 if options.rehearse else 240)
    options.pinna_device = "sim:0" if options.rehearse else options.device
    if options.rehearse:
        options.device = "cpu"
        options.batch_size = options.batch_size or 2
    elif not torch.cuda.is_available():
        raise SystemExit("There is no GPU. To rehearse: scripts/gpu-check --rehearse")
    return options


def main() -> None:
    options = read_options()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_grad_enabled(False)

    place = "The simulator" if options.rehearse else torch.cuda.get_device_name(options.device)
    versions = f"PyTorch {torch.__version__}, transformers {transformers.__version__}"
    print(f"{place}, {versions}, {options.minutes:g} minutes of audio. {models.RANDOM_NOTE}\n")
    jobs.print_header(*COLUMNS)
    paths = write_recordings(options.minutes)
    shelf = models.Shelf(jobs.BUILD / "models", options.rehearse, options.device)
    failed = []
    for step in STEPS if "all" in options.steps else options.steps:
        try:
            if step in CHECKS:
                folder = shelf.get("whisper-tiny").folder
                CHECKS[step](folder, options.pinna_device, options.rehearse)
            else:
                time_family(step, shelf, paths, options)
        except Exception:  # Time on a GPU is short, so the others still run.
            traceback.print_exc()
            failed.append(step)
    if failed:
        raise SystemExit(f"These failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
