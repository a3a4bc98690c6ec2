"""Compares JSON with a pattern. An object may have more fields, since a release may add some.

| in a pattern  | matches                              |
| ------------- | ------------------------------------ |
| "<number>"    | any number                           |
| "<text>"      | any string that is not empty         |
| "~REGEX"      | a string in which that is found      |
| [ITEM, "..."] | a list of one or more such items     |
| a float       | the same, up to a machine's rounding |
"""

import json
import re
from typing import Any

TIMES = {"start", "end", "offset", "duration"}


def json_values(text: str) -> list[Any]:
    """One after another, as in JSON Lines, but each of any number of lines."""
    values = []
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:]
    return values


def assert_matches(value: Any, pattern: Any, path: str = "") -> None:
    fault = f"{path or 'the value'} is {value!r:.1000}, not {pattern!r:.1000}"
    if isinstance(pattern, dict):
        assert isinstance(value, dict) and pattern.keys() <= value.keys(), fault
        for key in pattern:
            assert_matches(value[key], pattern[key], f"{path}.{key}")
    elif isinstance(pattern, list):
        assert isinstance(value, list), fault
        items = pattern[:1] * max(len(value), 1) if pattern[1:] == ["..."] else pattern
        assert len(value) == len(items), fault
        for i, item in enumerate(items):
            assert_matches(value[i], item, f"{path}[{i}]")
    elif isinstance(pattern, float):
        margin = 0.002 if path.rpartition(".")[2] in TIMES else 0.01 + abs(pattern) / 1000
        assert type(value) in (int, float) and abs(value - pattern) <= margin, fault
    elif pattern == "<number>":
        assert type(value) in (int, float), fault
    elif pattern == "<text>":
        assert isinstance(value, str) and value, fault
    elif isinstance(pattern, str) and pattern.startswith("~"):
        assert isinstance(value, str) and re.search(pattern[1:], value, re.MULTILINE), fault
    else:
        assert value == pattern, fault


def assert_same_words(rows: list[Any], released: list[Any]) -> None:
    """A later release may time the words a little otherwise, and so break segments elsewhere."""

    def words_of(row: Any) -> list[Any]:
        own = {"text", "avg_logprob", "words"} | TIMES
        return [
            {key: value for key, value in segment.items() if key not in own} | word
            for segment in row.get("segments", [])
            for word in segment["words"]
        ]

    for row, old in zip(rows, released, strict=True):
        assert_matches(row, {key: value for key, value in old.items() if key != "segments"})
        for word, old_word in zip(words_of(row), words_of(old), strict=True):
            assert_matches(word, old_word | {"start": "<number>", "end": "<number>"})
            if old_word["start"] < old_word["end"]:  # Or else it had no time of its own.
                assert all(abs(word[key] - old_word[key]) < 0.25 for key in ("start", "end")), word


def assert_content(content: str, expected: str, name: str) -> None:
    """What is expected is "~REGEX", nothing, or a pattern for each JSON value in the content."""
    if expected.startswith("~"):
        assert_matches(content, expected, name)
    else:
        assert_matches(json_values(content), json_values(expected), name)
