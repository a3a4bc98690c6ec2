"""A real model and real speech, made small enough to travel to a machine with no network.

The model is whisper-tiny with its matrices rounded to 7 bits, and the speech is in 7-bit mu-law.
Run as a program, this packs them.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
from safetensors.numpy import load_file, save_file

from ..scoring import edits, words
from ..workloads import RATE, ROOT, decode, read_manifest, sample_clips
from . import jobs

PACKED = jobs.BUNDLE / "real"
MODEL_FILES = ["config.json", "generation_config.json", "tokenizer.json"]
MU = 255
SEARCHES: dict[str, jobs.Options] = {
    "greedy": {},
    "beam 5": {"beam_size": 5},
    "language detected, with a prompt": {"language": "auto", "prompt": "A chapter, read aloud."},
}


def pack() -> None:
    PACKED.mkdir(parents=True, exist_ok=True)
    for name in MODEL_FILES:
        stock = Path(huggingface_hub.hf_hub_download("openai/whisper-tiny", name))
        compact = json.dumps(
            json.loads(stock.read_bytes()), ensure_ascii=False, separators=(",", ":")
        )
        (PACKED / name).write_bytes(compact.encode())
    weights = load_file(huggingface_hub.hf_hub_download("openai/whisper-tiny", "model.safetensors"))
    for name in [name for name, tensor in weights.items() if tensor.ndim == 2]:
        weights[f"{name}:step"] = np.abs(weights[name]).max(1, keepdims=True) / 63 + 1e-12
        weights[name] = np.round(weights[name] / weights[f"{name}:step"]).astype(np.int8)
    np.savez_compressed(PACKED / "weights.npz", allow_pickle=False, **weights)

    manifest = ROOT.parent / "shared/data/clean.jsonl"
    clips = read_manifest(manifest) if manifest.exists() else sample_clips()
    audio = np.concatenate([np.frombuffer(decode(clip.path, "f32le"), "<f4") for clip in clips])
    levels = np.sign(audio) * np.log1p(MU * np.abs(audio).clip(max=1)) / np.log1p(MU)
    np.savez_compressed(PACKED / "speech.npz", levels=np.round(63 * levels).astype(np.int8))
    (PACKED / "speech.json").write_text(json.dumps(" ".join(clip.text for clip in clips)))


def unpack_model(folder: Path) -> None:
    folder.mkdir()
    for name in MODEL_FILES:
        shutil.copyfile(PACKED / name, folder / name)
    packed = dict(np.load(PACKED / "weights.npz"))
    names = [name for name in packed if not name.endswith(":step")]
    weights = {name: packed[name] * packed.get(f"{name}:step", np.float32(1)) for name in names}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def samples() -> Any:
    """At 16 kHz, as 16-bit integers."""
    levels = np.load(PACKED / "speech.npz")["levels"] / 63
    return (32767 * np.sign(levels) * np.expm1(np.abs(levels) * np.log1p(MU)) / MU).astype("<i2")


def check_command(folder: Path, device: str, is_rehearsal: bool) -> None:
    """This build has no FFmpeg, so the command hears bare samples as a live stream."""
    jobs.output_of("pinna", device, ["devices", "--check", "--device", device])
    speech = samples()[: (5 if is_rehearsal else 60) * RATE].tobytes()

    def hear(place: str) -> list[str]:
        model = ["--model", str(folder), "--device", place, "--precision", "f32"]
        live = ["live", "--quiet", "--raw", f"s16le:{RATE}", "--language", "en", "--step", "3"]
        return words(jobs.output_of("pinna", place, [*live, *model], speech))

    expected, heard = hear("cpu"), hear(device)
    if not expected or edits(expected, heard) > 0.02 * len(expected):
        raise RuntimeError(f"the command wrote {heard}, and on the CPU {expected}")
    print(f"The command's self-test passed, and it wrote {len(heard)} words.", file=sys.stderr)


def report_accuracy(folder: Path, device: str, is_rehearsal: bool) -> None:
    """Fails unless the device's words are nearly the CPU's. A rehearsal hears only the start."""
    truth = words(json.loads((PACKED / "speech.json").read_text()))
    speech = samples()[: 5 * RATE if is_rehearsal else None]
    paths = [jobs.write_wav(jobs.BUILD / "real.wav", speech)]

    def hear(place: str, precision: str, search: jobs.Options) -> list[str]:
        model = {"model": str(folder), "device": place, "precision": precision, "batch_size": 0}
        return words(jobs.run(model, {"language": "en"} | search, paths, once=True)["texts"][0])

    print(f"\nwhisper-tiny on {len(truth)} words: the WER, and the words unlike the CPU's.\n")
    precisions = {"f32": 0.002, "f16": 0.01, "bf16": 0.03}  # With the share that may differ.
    jobs.print_header("search", "CPU, f32", *precisions)
    strayed = []
    for name, search in SEARCHES.items():
        expected = hear("cpu", "f32", search)
        cells = [name, f"{100 * edits(truth, expected) / len(truth):.2f}%"]
        for precision, share in precisions.items():
            heard = hear(device, precision, search)
            unlike = edits(expected, heard)
            cells.append(f"{100 * edits(truth, heard) / len(truth):.2f}%, {unlike}")
            if unlike > share * len(truth):
                strayed.append(f"{name} in {precision}")
        jobs.print_row(*cells)
    if strayed:
        raise RuntimeError(f"too many words differ from the CPU's: {'; '.join(strayed)}")


if __name__ == "__main__":
    pack()
