"""Recordings with their true text."""

import itertools
import json
import subprocess
import sys
import wave
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
RATE = 16000
Floats: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str
    language: str = "en"


def read_manifest(manifest: Path) -> list[Clip]:
    lines = manifest.read_text(encoding="utf-8-sig").splitlines()
    rows = [json.loads(line) for line in lines if line.strip()]
    return [
        Clip(manifest.parent / row["audio_filepath"], row["text"], row.get("language", "en"))
        for row in rows
    ]


def sample_clips() -> list[Clip]:
    print("No manifest was given: using copies of the synthetic sample.", file=sys.stderr)
    return [Clip(ROOT / "examples/sample.mp3", (ROOT / "examples/sample.txt").read_text())] * 50


def decode(path: Path | str, sample_format: str, *input_options: str) -> bytes:
    output = ["-ac", "1", "-ar", str(RATE), "-f", sample_format, "-"]
    return subprocess.check_output(
        ["ffmpeg", "-nostdin", "-v", "error", *input_options, "-i", path, *output]
    )


def pieces(samples: Floats) -> Iterator[Floats]:
    """How the peers cut a long recording: at quiet points, into pieces of up to 30 s."""
    while len(samples) > 30 * RATE:
        levels = np.square(samples[20 * RATE : 30 * RATE]).reshape(-1, RATE // 5).sum(1)
        cut = 20 * RATE + int(levels.argmin()) * RATE // 5 + RATE // 10
        yield samples[:cut]
        samples = samples[cut:]
    yield samples


def joined(clips: list[Clip], seconds: int, path: Path, gap: int = 0) -> Clip:
    """Whole clips, one after another, until the recording is at least this long."""
    texts = []
    with wave.open(str(path), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        for clip in itertools.cycle(clips):
            recording.writeframes(decode(clip.path, "s16le") + bytes(2 * RATE * gap))
            texts.append(clip.text)
            if recording.getnframes() >= seconds * RATE:
                break
    return Clip(path, " ".join(texts))


def windows_of(clip: Clip, folder: Path) -> list[Clip]:
    """Each whole 30 s of a recording, as a file with a placeholder for its text."""
    samples, size = decode(clip.path, "s16le"), 2 * RATE * 30
    clips = [Clip(folder / f"window{i}.wav", "unknown") for i in range(len(samples) // size)]
    for i, each in enumerate(clips):
        with wave.open(str(each.path), "wb") as recording:
            recording.setparams((1, 2, RATE, 0, "NONE", ""))
            recording.writeframes(samples[i * size : (i + 1) * size])
    return clips


def concatenated(clips: list[Clip], path: Path) -> Clip:
    with wave.open(str(path), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        for clip in clips:
            recording.writeframes(decode(clip.path, "s16le"))
    return Clip(path, " ".join(clip.text for clip in clips), clips[0].language)


def mixed(clip: Clip, background: bytes, path: Path) -> Clip:
    """With a background of f32 samples, repeated, 15 dB below all that is not digital silence."""
    speech = np.frombuffer(decode(clip.path, "f32le"), np.float32)
    sound = np.resize(np.frombuffer(background, np.float32), len(speech))
    both = speech + sound * speech[speech != 0].std() / sound.std() * 10 ** (-15 / 20)
    with wave.open(str(path), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        recording.writeframes((both.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return Clip(path, clip.text)
