"""Recordings in progress. All waiting is done in short steps, between which Ctrl-C works."""

import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from . import _native
from ._errors import InvalidArgumentError
from ._log import forward_log
from ._native import LiveEvent, Segment, Transcript

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_STEP_MILLISECONDS = 50


def wait_until(is_due: Callable[[int], bool], timeout: float | None = None) -> None:
    start = time.monotonic()
    while True:
        due = is_due(_STEP_MILLISECONDS)
        forward_log()
        if due:
            return
        if timeout is not None and time.monotonic() - start > timeout:
            raise TimeoutError(f"the job has not ended within {timeout} s")


class Job:
    """A submitted recording. Dropping it cancels it."""

    def __init__(self, native: _native.Job, owner: object) -> None:
        self._native = native
        self._owner = owner
        self._segments: list[Segment] = []  # The library gives each only once.
        self._taking = threading.Lock()

    def done(self) -> bool:
        return self._native.wait(0)

    def cancel(self) -> None:
        self._native.cancel()

    def result(self, timeout: float | None = None) -> Transcript:
        """Raises the error that ended the job, or TimeoutError, after which the job goes on."""
        wait_until(self._native.wait, timeout)
        return self._native.get()

    def segments(self) -> Iterator[Segment]:
        """Each as soon as it is known, and then the job's error, if it has one."""
        count = 0
        while count < len(self._segments) or self._take_segment(count):
            yield self._segments[count]
            count += 1

    def _take_segment(self, count: int) -> bool:
        with self._taking:
            if count == len(self._segments):
                wait_until(self._native.wait_for_segment)
                if segment := self._native.next_segment():
                    self._segments.append(segment)
            return count < len(self._segments)


_Native = TypeVar("_Native", _native.SampleStream, _native.LiveStream)


class _Inlet(Generic[_Native]):
    def __init__(self, native: _Native, channels: int) -> None:
        self._native: _Native = native
        self._channels = channels

    def push(self, samples: "ArrayLike") -> bool:
        """Takes [frames] or [frames, channels], and waits while 30 s are unread.

        It returns False if the transcription has ended.
        """
        from ._samples import as_floats  # NumPy is slow to import.

        floats = as_floats(samples)
        if floats.ndim != 1 and floats.shape[1:] != (self._channels,):
            raise InvalidArgumentError(
                f"the stream has {self._channels} channels, but these samples are {floats.shape}"
            )
        wait_until(self._native.wait_for_room)
        return self._native.push(floats.reshape(-1))

    def close(self) -> None:
        self._native.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class SampleStream(_Inlet[_native.SampleStream]):
    """Audio that is pushed in as it arrives. Submit it like any other, and close it at its end."""

    def __init__(self, sample_rate: int = 16000, channels: int = 1) -> None:
        super().__init__(_native.SampleStream(sample_rate, channels), channels)

    def __exit__(self, *exception: object) -> None:
        if exception[0] is not None:
            self._native.cut_short()
        self.close()


class LiveStream(_Inlet[_native.LiveStream]):
    """From `Transcriber.live`. Iterating gives its events, until it is closed and finished."""

    def __init__(self, native: _native.LiveStream, channels: int, owner: object) -> None:
        super().__init__(native, channels)
        self._owner = owner

    def flush(self) -> None:
        """Ends the utterance after what has been pushed, as a pause would."""
        self._native.flush()

    def discard(self) -> None:
        """The same, but its pending words are dropped."""
        self._native.discard()

    def poll(self) -> Iterator[LiveEvent]:
        """The events that are ready, with no wait for more."""
        while self._native.wait_for_event(0) and (event := self._native.next_event()):
            yield event

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> LiveEvent:
        wait_until(self._native.wait_for_event)
        if event := self._native.next_event():
            return event
        raise StopIteration
