from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

_Path = str | PathLike[str]

class Word:
    start: float
    end: float
    text: str
    probability: float
    speaker: str

class Segment:
    start: float
    end: float
    text: str
    avg_logprob: float
    words: list[Word]
    channel: int
    language: str
    emotion: str
    event: str
    tokens: list[int]
    temperature: float
    no_speech_prob: float
    tags: dict[str, str]
    speaker: str

class Gap:
    start: float
    end: float
    reason: Literal["unreadable", "no_words"]
    channel: int

class LiveEvent:
    type: Literal["speech", "words", "segment", "flushed", "warning", "gap"]
    heard: float
    words: list[Word]
    text: str
    pending: str
    segment: Segment
    gap: Gap

class Turn:
    start: float
    end: float
    speaker: str
    channel: int

class Speaker:
    name: str
    voice: list[float]
    def __init__(self, name: str, voice: Sequence[float]) -> None: ...

class Alternative:
    text: str
    score: float
    acoustic: float
    lm: float
    words: int

class NbestList:
    start: float
    end: float
    channel: int
    alternatives: list[Alternative]

class Transcript:
    duration: float
    language: str
    text: str
    segments: list[Segment]
    warnings: list[str]
    complete: bool
    gaps: list[Gap]
    nbest: list[NbestList]
    language_probability: float | None
    turns: list[Turn] | None
    speakers: list[Speaker]
    def render(
        self,
        format: Literal[
            "txt", "json", "jsonl", "srt", "vtt", "tsv", "ctm", "rttm", "md", "manifest"
        ],
        file: str = "-",
        *,
        max_line_width: int = 42,
        max_lines: int = 2,
        max_cue_seconds: float = 7,
        max_cps: float = 17,
        min_gap: float = 0.084,
    ) -> str: ...
    @staticmethod
    def from_json(json: str) -> Transcript: ...
    def corrected(self, text: str) -> Transcript: ...
    def edited(
        self, *, rename: dict[str, str] = ..., fillers: bool = True, replace: list[str] = ...
    ) -> Transcript: ...

class Detection:
    duration: float
    language: str
    language_probability: float | None
    speech: list[tuple[float, float]]
    complete: bool
    gaps: list[Gap]

class ListedModel:
    name: str
    short_names: list[str]
    cached_bytes: int

class BatchProgress:
    done: int
    incomplete: int
    failed: int
    earlier: int
    total: int | None
    audio_seconds: float
    elapsed_seconds: float
    seconds_left: float | None
    finished: bool

# The fields of these two classes are the keys of the TypedDicts in _option_types.py.
class ModelOptions:
    model: str

class TranscribeOptions: ...

class Input:
    @staticmethod
    def file(path: _Path, /) -> Input: ...
    @staticmethod
    def samples(frames: NDArray[np.float32], rate: int, /) -> Input: ...

class Job:
    def wait(self, milliseconds: int, /) -> bool: ...
    def get(self) -> Transcript: ...
    def cancel(self) -> None: ...
    def wait_for_segment(self, milliseconds: int, /) -> bool: ...
    def next_segment(self) -> Segment | None: ...

class JobSequence:
    def next(self) -> Job | None: ...

class SampleStream:
    def __init__(self, rate: int, channels: int, /) -> None: ...
    def wait_for_room(self, milliseconds: int, /) -> bool: ...
    def push(self, samples: NDArray[np.float32], /) -> bool: ...
    def close(self) -> None: ...
    def cut_short(self) -> None: ...

class LiveStream:
    def wait_for_room(self, milliseconds: int, /) -> bool: ...
    def push(self, samples: NDArray[np.float32], /) -> bool: ...
    def flush(self) -> None: ...
    def discard(self) -> None: ...
    def close(self) -> None: ...
    def wait_for_event(self, milliseconds: int, /) -> bool: ...
    def next_event(self) -> LiveEvent | None: ...

class Transcriber:
    def __init__(self, options: ModelOptions, /) -> None: ...
    def options(self) -> ModelOptions: ...
    def submit(self, audio: Input, options: TranscribeOptions, /) -> Job: ...
    def submit_speakers(self, audio: Input, options: TranscribeOptions, /) -> Job: ...
    def detect(self, audio: Input, options: TranscribeOptions, /) -> Detection: ...
    def align(
        self, audio: Input, heard: Transcript, text: str, options: TranscribeOptions, /
    ) -> Transcript: ...
    def submit_stream(self, stream: SampleStream, options: TranscribeOptions, /) -> Job: ...
    def live(
        self,
        rate: int,
        channels: int,
        pause: float,
        step: float,
        real_time: bool,
        options: TranscribeOptions,
        /,
    ) -> LiveStream: ...
    def transcribe_all(self, submit_next: Callable[[], Job | None], /) -> JobSequence: ...
    def batch(
        self,
        manifest: _Path,
        output: _Path,
        shard: tuple[int, int],
        retry_failed: bool,
        audio_root: str,
        use_start_end: bool | None,
        on_progress: Callable[[BatchProgress], None],
        options: TranscribeOptions,
        /,
    ) -> BatchProgress: ...

def version() -> str: ...
def take_log() -> list[tuple[int, str]]: ...
def pull(model: str, /) -> Path: ...
def set_file_fetcher(fetch: Callable[[str, str, str, Path], str | None], /) -> None: ...
def list_models() -> list[ListedModel]: ...
def remove_model(model: str, /) -> None: ...
def devices() -> list[str]: ...
def check_text(text: str, /) -> None: ...
def align(heard: Transcript, text: str) -> Transcript: ...
def normalize(text: str, normalizer: str, /) -> str: ...
def evaluate(
    results: _Path,
    reference: _Path,
    normalizer: str,
    worst: int,
    use_start_end: bool | None,
    by: str,
    /,
) -> str: ...
def evaluate_speakers(results: _Path, reference: _Path, collar: float, /) -> str: ...
def merge(manifest: _Path, shards: Sequence[_Path], output: _Path, /) -> BatchProgress: ...
def shard_output(output: _Path, index: int, count: int, /) -> Path: ...
