"""A loaded model and its jobs. All waiting is done in short steps, between which Ctrl-C works."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias, Unpack

from . import _native
from ._errors import Error, InvalidArgumentError
from ._hub import pull
from ._log import forward_log
from ._native import BatchProgress, Segment, Transcript
from ._options import ModelOptions, StrPath, TranscribeOptions, filled

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Audio: TypeAlias = "StrPath | ArrayLike"
_STEP_MILLISECONDS = 50
_AHEAD = 128  # Enough to fill the batches, and too few for a submission ever to wait.


class Job:
    """A submitted recording. Dropping it cancels it."""

    def __init__(self, native: _native.Job, owner: object) -> None:
        self._native = native
        self._owner = owner

    def _step(self) -> bool:
        ended = self._native.wait(_STEP_MILLISECONDS)
        forward_log()
        return ended

    def done(self) -> bool:
        return self._native.wait(0)

    def cancel(self) -> None:
        self._native.cancel()

    def result(self, timeout: float | None = None) -> Transcript:
        """Raises the error that ended the job, or TimeoutError, after which the job goes on."""
        start = time.monotonic()
        while not self._step():
            if timeout is not None and time.monotonic() - start > timeout:
                raise TimeoutError(f"the job has not ended within {timeout} s")
        return self._native.get()

    def segments(self) -> Iterator[Segment]:
        """Each as soon as it is known, and then the job's error, if it has one."""
        count, ended = 0, False
        while not ended:
            ended = self._step()
            fresh = self._native.segments_from(count)
            count += len(fresh)
            yield from fresh
        self._native.get()


class Transcriber:
    """A loaded model. Any number of threads may use it; their recordings share batches."""

    def __init__(self, model: StrPath | None = None, **options: Unpack[ModelOptions]) -> None:
        wanted = filled(_native.ModelOptions(), {"model": model, **options})
        pull(wanted.model)
        if wanted.lm and not Path(wanted.lm).exists() and not wanted.lm.endswith((".arpa", ".gz")):
            pull(wanted.lm)
        self._loaded: _native.Transcriber | None = _native.Transcriber(wanted)
        forward_log()

    @property
    def _native(self) -> _native.Transcriber:
        if self._loaded is None:
            raise InvalidArgumentError("the transcriber is closed")
        return self._loaded

    @property
    def options(self) -> dict[str, object]:
        """Those in effect, with the automatic choices resolved."""
        resolved = self._native.options()
        return {name: getattr(resolved, name) for name in ["model", *ModelOptions.__annotations__]}

    def close(self) -> None:
        """Cancels the jobs that have not ended, and gives the model's memory back."""
        self._loaded = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(
        self, audio: Audio, *, sample_rate: int | None = None, **options: Unpack[TranscribeOptions]
    ) -> Job:
        """Queues a file, or an array of samples, by default at 16 kHz."""
        wanted = filled(_native.TranscribeOptions(), options)
        if isinstance(audio, str | os.PathLike):
            if sample_rate is not None:
                raise InvalidArgumentError("sample_rate is for arrays; a file states its own")
            return Job(self._native.submit_file(audio, wanted), self)
        from ._samples import as_frames  # NumPy is slow to import.

        rate = 16000 if sample_rate is None else sample_rate
        return Job(self._native.submit_samples(as_frames(audio), rate, wanted), self)

    def transcribe(
        self, audio: Audio, *, sample_rate: int | None = None, **options: Unpack[TranscribeOptions]
    ) -> Transcript:
        job = self.submit(audio, sample_rate=sample_rate, **options)
        try:
            return job.result()
        finally:
            job.cancel()  # A traceback would keep it going.

    def transcribe_all(
        self,
        audios: Iterable[Audio],
        *,
        sample_rate: int | None = None,
        **options: Unpack[TranscribeOptions],
    ) -> Iterator[Transcript | Error]:
        """In full batches, and in order. For a recording that fails, it gives the error."""
        if isinstance(audios, str):
            raise TypeError("transcribe_all takes several recordings; for one, use transcribe")
        jobs: deque[Job] = deque()

        def first_outcome() -> Transcript | Error:
            try:
                return jobs[0].result()
            except Error as error:
                return error
            finally:
                jobs.popleft().cancel()

        try:
            for audio in audios:
                jobs.append(self.submit(audio, sample_rate=sample_rate, **options))
                while len(jobs) == _AHEAD or (jobs and jobs[0].done()):
                    yield first_outcome()
            while jobs:
                yield first_outcome()
        finally:
            for job in reversed(jobs):
                job.cancel()

    def batch(
        self,
        manifest: StrPath,
        output: StrPath,
        *,
        shard: tuple[int, int] = (0, 1),
        retry_failed: bool = False,
        on_progress: Callable[[BatchProgress], object] | None = None,
        **options: Unpack[TranscribeOptions],
    ) -> BatchProgress:
        """As `pinna batch`. Ctrl-C, or an exception from on_progress, first saves what is done."""

        def report(progress: BatchProgress) -> None:
            forward_log()
            if on_progress:
                on_progress(progress)

        wanted = filled(_native.TranscribeOptions(), options)
        try:
            return self._native.batch(manifest, output, shard, retry_failed, report, wanted)
        finally:
            forward_log()
