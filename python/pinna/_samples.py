"""Converts NumPy arrays to the sample format that the library takes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InvalidArgumentError

_MOST_CHANNELS = 64


def as_floats(audio: ArrayLike) -> NDArray[np.float32]:
    """Returns contiguous float32 samples. Integers are scaled to [-1, 1]."""
    samples = np.asarray(audio)
    if samples.dtype.kind != "f" and samples.dtype.str[1:] not in ("i2", "i4", "u1"):
        raise TypeError(
            f"audio is a path, or samples as floats, int16, int32 or uint8, not {samples.dtype}"
        )
    if samples.ndim not in (1, 2):
        raise InvalidArgumentError(f"samples have one dimension or two, not {samples.shape}")
    floats = np.ascontiguousarray(samples, np.float32)
    if samples.dtype.kind != "f":
        floats /= 2 ** (8 * samples.dtype.itemsize - 1)
    if samples.dtype.kind == "u":
        floats -= 1
    return floats


def as_frames(audio: ArrayLike) -> NDArray[np.float32]:
    """Returns float32 samples of shape [frames, channels], transposing channels-first input."""
    samples = np.asarray(audio)
    if samples.ndim == 1:
        samples = samples[:, np.newaxis]
    elif samples.ndim == 2 and len(samples) <= _MOST_CHANNELS < samples.shape[1]:
        samples = samples.T
    return as_floats(samples)
