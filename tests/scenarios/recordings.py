"""Audio that is the same to the bit on every machine, since only integers go into it."""

import os
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RATE = 16000
MODIFIED = 1_700_000_000  # Encoded files know their recording by its size and time.


def _scrambled(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    mixed = (numbers + 1) * 1_103_515_245 % 2**31
    return (mixed ^ (mixed >> 13)) * 1_664_525 % 2**31 >> 8


def tones(seconds: int, tune: int = 0) -> NDArray[np.int16]:
    """Four triangle waves a second, each of its own pitch and loudness, over a little noise."""
    time = np.arange(seconds * RATE, dtype=np.int64)
    note = _scrambled(time // (RATE // 4) + 10_000 * tune)
    triangle = np.abs(time * (150 + note % 1500) % RATE - RATE // 2) - RATE // 4
    return (triangle * (1 + note // 1500 % 4) + _scrambled(time) % 401 - 200).astype("<i2")


def write_wav(path: Path, seconds: int, channels: int = 1) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.stack([tones(seconds, tune) for tune in range(channels)], 1).tobytes())
    os.utime(path, (MODIFIED, MODIFIED))
