"""Corpus functions that need no model: merging shards, and scoring."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from . import _native
from ._log import forward_log
from ._options import StrPath

Normalizer = Literal["none", "basic", "english"]


def merge(manifest: StrPath, shards: Iterable[StrPath], output: StrPath) -> _native.BatchProgress:
    """Merges the shards' results into one output, in manifest order, as `pinna merge` does."""
    merged = _native.merge(manifest, list(shards), output)
    forward_log()
    return merged


def evaluate(
    results: StrPath,
    reference: StrPath,
    normalizer: Normalizer = "basic",
    worst: int = 5,
    *,
    use_start_end: bool | None = None,
    by: str = "",
) -> dict[str, Any]:
    """Returns word and character error rates: the report of `pinna eval --format json`."""
    scores: dict[str, Any] = json.loads(
        _native.evaluate(results, reference, normalizer, worst, use_start_end, by)
    )
    forward_log()
    return scores


def normalize(text: str, normalizer: Normalizer = "basic") -> str:
    """Returns the text in the form in which `evaluate` scores it."""
    return _native.normalize(text, normalizer)


def evaluate_speakers(results: StrPath, reference: StrPath, collar: float = 0.25) -> dict[str, Any]:
    """Returns diarization error rates: the report of `pinna eval --speakers --format json`."""
    scores: dict[str, Any] = json.loads(_native.evaluate_speakers(results, reference, collar))
    forward_log()
    return scores
