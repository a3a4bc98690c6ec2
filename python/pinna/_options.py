"""The keyword arguments, which are the fields of the C++ structs of the same names."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict, TypeVar

StrPath = str | os.PathLike[str]
_Struct = TypeVar("_Struct")


class ModelOptions(TypedDict, total=False):
    device: str
    encoder_device: str
    decoder_device: str
    precision: Literal["auto", "f32", "f16", "bf16", "int8"]
    batch_size: int
    threads: int
    memory_limit: int
    interleave: int
    graphs: bool
    lm: StrPath
    lm_device: str
    staged: bool


class TranscribeOptions(TypedDict, total=False):
    language: str | None
    language_per_window: bool
    task: Literal["transcribe", "translate"]
    timestamps: bool
    word_timestamps: bool
    vad: bool
    vad_threshold: float
    safeguards: bool
    beam_size: int
    prompt: str | None
    hotwords: Sequence[str]
    hotword_boost: float
    channel: int
    split_channels: bool
    lm_weight: float | None
    word_bonus: float | None
    nbest: int
    beam_threshold: float | None
    lexicon: Sequence[str]
    itn: bool


def filled(struct: _Struct, values: Mapping[str, object]) -> _Struct:
    """None leaves an option at its default."""
    for name, value in values.items():
        if not hasattr(struct, name):
            known = ", ".join(key for key in dir(struct) if not key.startswith("_"))
            raise TypeError(f"there is no option {name!r}; there are {known}")
        if isinstance(value, str) and isinstance(getattr(struct, name), list):
            raise TypeError(f"the option {name} takes a list of strings, not one string")
        try:
            if value is not None:
                setattr(struct, name, os.fspath(value) if isinstance(value, os.PathLike) else value)
        except TypeError:
            raise TypeError(f"the option {name} cannot be {value!r:.60}") from None
    return struct
