"""Jobs and streams. Every wait polls in short steps, so that Ctrl-C can interrupt it."""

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
    """A handle to a submitted recording. Dropping the last reference cancels the job."""

    def __init__(self, native: _native.Job, owner: object) -> None:
        self._native = native
        self._owner = owner
        self._segments: list[Segment] = []  # Kept, since the library returns each only once.
        self._taking = threading.Lock()

    def done(self) -> bool:
        """Returns whether the job has ended, without waiting."""
        return self._native.wait(0)

    def cancel(self) -> None:
        """Ends the job with CancelledError, unless it has already ended."""
        self._native.cancel()

    def result(self, timeout: float | None = None) -> Transcript:
        """Waits for the transcript and returns it, or raises the error that ended the job.

        Raises TimeoutError after `timeout` seconds, and the job keeps running.
        """
        wait_until(self._native.wait, timeout)
        return self._native.get()

    def segments(self) -> Iterator[Segment]:
        """Yields each segment as soon as it is ready, and then raises the job's error, if any."""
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
        """Adds samples of shape [frames] or [frames, channels]. Blocks while 30 s are buffered.

        Returns False if the transcription has ended.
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
        """Ends the input. Audio that has been pushed is still transcribed."""
        self._native.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class SampleStream(_Inlet[_native.SampleStream]):
    """Audio that is pushed as it arrives. Pass it to `Transcriber.submit`; close it at the end."""

    def __init__(self, sample_rate: int = 16000, channels: int = 1) -> None:
        super().__init__(_native.SampleStream(sample_rate, channels), channels)

    def __exit__(self, *exception: object) -> None:
        if exception[0] is not None:
            self._native.cut_short()
        self.close()


class LiveStream(_Inlet[_native.LiveStream]):
    """A stream from `Transcriber.live`. Iterating yields events until it is closed and drained."""

    def __init__(self, native: _native.LiveStream, channels: int, owner: object) -> None:
        super().__init__(native, channels)
        self._owner = owner

    def flush(self) -> None:
        """Ends the current utterance after the audio pushed so far, as a pause would."""
        self._native.flush()

    def discard(self) -> None:
        """Like `flush`, but drops the utterance's pending words."""
        self._native.discard()

    def poll(self) -> Iterator[LiveEvent]:
        """Yields the events that are ready, without waiting for more."""
        while self._native.wait_for_event(0) and (event := self._native.next_event()):
            yield event

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> LiveEvent:
        wait_until(self._native.wait_for_event)
        if event := self._native.next_event():
            return event
        raise StopIteration
