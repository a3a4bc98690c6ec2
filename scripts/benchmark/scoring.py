"""Error rates, without case, punctuation or apostrophes."""

import re
from collections.abc import Callable

import numpy as np

from .workloads import Clip


def words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['\u2019]", "", text.lower()))


def characters(text: str) -> list[str]:
    return list("".join(words(text)))


def edits(truth: list[str], heard: list[str]) -> int:
    steps = np.arange(len(heard) + 1)
    costs = steps.copy()
    candidates = np.array(heard, dtype=str)
    for word in truth:
        previous, costs = costs, costs + 1
        costs[1:] = np.minimum(costs[1:], previous[:-1] + (candidates != word))
        costs = np.minimum.accumulate(costs - steps) + steps  # Insertions.
    return int(costs[-1])


def shared_words(truth: list[str], heard: list[str]) -> int:
    """The length of their longest common subsequence."""
    counts = np.zeros(len(heard) + 1, int)
    candidates = np.array(heard, dtype=str)
    for word in truth:
        counts[1:] = np.maximum.accumulate(
            np.maximum(counts[1:], counts[:-1] + (candidates == word))
        )
    return int(counts[-1])


def error_percent(
    clips: list[Clip], texts: list[str], units: Callable[[str], list[str]] = words
) -> float:
    wrong = sum(edits(units(clip.text), units(text)) for clip, text in zip(clips, texts))
    return 100 * wrong / sum(len(units(clip.text)) for clip in clips)
