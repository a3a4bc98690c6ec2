"""Times the encoders of Parakeet and SenseVoice at full size, beside their references."""

import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from .process import PINNA
from .workloads import RATE, Clip, decode

Encode = Callable[[Any], Any]


def parakeet(name: str) -> Encode:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    ctc = "ctc" in name
    family = transformers.ParakeetForCTC if ctc else transformers.ParakeetForTDT
    model = family.from_pretrained(name, dtype="float32").requires_grad_(False)
    extractor = transformers.ParakeetFeatureExtractor(model.config.encoder_config.num_mel_bins)

    def encode(samples: Any) -> Any:
        inputs = extractor(samples, sampling_rate=RATE, return_tensors="pt")
        return (
            model(**inputs).logits if ctc else model.get_audio_features(**inputs).pooler_output
        )[0]

    return encode


def sensevoice(folder: Path) -> Encode:
    from . import random_sensevoice

    voice = random_sensevoice.make(folder, random_sensevoice.SMALL, 25042)
    random_sensevoice.save(voice, folder)
    return lambda samples: voice.hear(samples)[1]


def with_pinna(
    model: str, precision: str, clips: list[Clip], threads: int
) -> tuple[float, list[Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--device", "cpu", "--precision", precision, "--threads", str(threads)]
        options += ["--batch-size", "1", "--no-vad", "--timings", "-o", scratch]
        command = [PINNA, "encode", "-m", model, *options, *(str(clip.path) for clip in clips)]
        log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        files = [load_file(Path(scratch, f"{clip.path.stem}.safetensors")) for clip in clips]
    return float(re.findall(r"encoding ([\d.]+) s", log)[0]), [
        next(iter(f.values())) for f in files
    ]


def compare(label: str, model: str, reference: Encode, clips: list[Clip], threads: int) -> None:
    audio = [np.frombuffer(decode(clip.path, "f32le"), np.float32).copy() for clip in clips]
    reference(audio[0])
    start = time.perf_counter()
    expected = [reference(samples).numpy() for samples in audio]
    seconds = time.perf_counter() - start
    exact_seconds, outputs = with_pinna(model, "f32", clips, threads)
    error = max(np.abs(ours - theirs[: len(ours)]).max() for ours, theirs in zip(outputs, expected))
    quick_seconds, _ = with_pinna(model, "int8", clips, threads)
    times = f"{seconds:.1f} | {exact_seconds:.1f} | {quick_seconds:.1f}"
    print(f"| {label} | {sum(map(len, audio)) / RATE:.0f} | {times} | {error:.1e} |", flush=True)


def report(clips: list[Clip], threads: int) -> None:
    import torch

    torch.set_num_threads(threads)
    print(
        "| encoder | audio s | reference s | Pinna f32 s | Pinna int8 s | largest f32 difference |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for name in ["nvidia/parakeet-ctc-0.6b", "nvidia/parakeet-tdt-0.6b-v3"]:
        compare(Path(name).name, name, parakeet(name), clips, threads)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        compare("SenseVoiceSmall, random weights", str(folder), sensevoice(folder), clips, threads)
