"""The Transcriber class."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeAlias, Unpack

from . import _native
from ._errors import BadAudioError, Error, InvalidArgumentError
from ._job import Job, LiveStream, SampleStream, wait_until
from ._log import forward_log
from ._native import BatchProgress, Detection, Speaker, Transcript
from ._option_types import ModelOptions, TranscribeOptions
from ._options import StrPath, filled

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Audio: TypeAlias = "StrPath | ArrayLike | SampleStream"


def _input(audio: Audio, sample_rate: int | None) -> _native.Input:
    if sample_rate is not None and isinstance(audio, str | os.PathLike | SampleStream):
        raise InvalidArgumentError("sample_rate is for arrays; a file or a stream has its own")
    if isinstance(audio, SampleStream):
        raise InvalidArgumentError("this takes a file or an array, not a stream")
    if isinstance(audio, str | os.PathLike):
        return _native.Input.file(audio)
    from ._samples import as_frames  # NumPy is slow to import.

    return _native.Input.samples(as_frames(audio), 16000 if sample_rate is None else sample_rate)


def _awaited(job: Job) -> Transcript:
    try:
        return job.result()
    finally:
        job.cancel()  # A traceback would otherwise keep the job alive and running.


def _outcome(job: _native.Job) -> Transcript | Error:
    try:
        wait_until(job.wait)
        return job.get()
    except Error as error:
        return error
    finally:
        job.cancel()


class Transcriber:
    """A loaded model. Any number of threads may use it; their recordings share batches."""

    def __init__(self, model: StrPath | None = None, **options: Unpack[ModelOptions]) -> None:
        usual = {"no_graphs": options.get("graphs") is False}
        wanted = filled(filled(_native.ModelOptions(), usual), {"model": model, **options})
        self._loaded: _native.Transcriber | None = _native.Transcriber(wanted)
        forward_log()

    @property
    def _model(self) -> _native.Transcriber:
        if self._loaded is None:
            raise InvalidArgumentError("the transcriber is closed")
        return self._loaded

    @property
    def options(self) -> dict[str, object]:
        """The model options in effect, with the automatic choices resolved."""
        resolved = self._model.options()
        return {name: getattr(resolved, name) for name in ["model", *ModelOptions.__annotations__]}

    def close(self) -> None:
        """Cancels the unfinished jobs, and frees the model's memory."""
        self._loaded = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(
        self, audio: Audio, *, sample_rate: int | None = None, **options: Unpack[TranscribeOptions]
    ) -> Job:
        """Queues a file, a stream or an array (16 kHz by default), and returns its job."""
        wanted = filled(_native.TranscribeOptions(), options)
        return Job(self._submit(audio, sample_rate, wanted), self)

    def _submit(
        self, audio: Audio, sample_rate: int | None, options: _native.TranscribeOptions
    ) -> _native.Job:
        if isinstance(audio, SampleStream) and sample_rate is None:
            return self._model.submit_stream(audio._native, options)
        return self._model.submit(_input(audio, sample_rate), options)

    def transcribe(
        self, audio: Audio, *, sample_rate: int | None = None, **options: Unpack[TranscribeOptions]
    ) -> Transcript:
        """Transcribes one recording of any length, and blocks until it is done."""
        return _awaited(self.submit(audio, sample_rate=sample_rate, **options))

    def live(
        self,
        sample_rate: int = 16000,
        channels: int = 1,
        *,
        pause: float = 0.8,
        step: float = 0,
        real_time: bool = False,
        **options: Unpack[TranscribeOptions],
    ) -> LiveStream:
        """Opens a stream that reports words while they are spoken, as `pinna live` does."""
        wanted = filled(_native.TranscribeOptions(), options)
        native = self._model.live(sample_rate, channels, pause, step, real_time, wanted)
        return LiveStream(native, channels, self)

    def find_speakers(
        self, audio: Audio, *, sample_rate: int | None = None, **options: Unpack[TranscribeOptions]
    ) -> Transcript:
        """Runs diarization alone: turns, but no text. It also works with the model "none"."""
        wanted = filled(_native.TranscribeOptions(), options)
        return _awaited(Job(self._model.submit_speakers(_input(audio, sample_rate), wanted), self))

    def detect(
        self, audio: Audio, *, sample_rate: int | None = None, **options: Unpack[TranscribeOptions]
    ) -> Detection:
        """Returns a recording's language and spans of speech."""
        wanted = filled(_native.TranscribeOptions(), options)
        return self._model.detect(_input(audio, sample_rate), wanted)

    def align(
        self,
        audio: Audio,
        text: str,
        *,
        sample_rate: int | None = None,
        **options: Unpack[TranscribeOptions],
    ) -> Transcript:
        """Gives the words of a text their times in a recording, as `pinna align` does."""
        _native.check_text(text)
        options["word_timestamps"] = True
        heard = self.transcribe(audio, sample_rate=sample_rate, **options)
        wanted = filled(_native.TranscribeOptions(), options)
        return self._model.align(_input(audio, sample_rate), heard, text, wanted)

    def learn_speaker(self, name: str, audio: Audio, *, sample_rate: int | None = None) -> Speaker:
        """Computes the embedding of a single speaker's sample, for the option known_speakers."""
        heard = self.find_speakers(audio, sample_rate=sample_rate, speakers=1)
        if not heard.complete:
            raise BadAudioError(f"the sample of {name} is cut short or damaged")
        if not heard.speakers:
            raise BadAudioError(f"the sample of {name} holds no speech")
        if sum(turn.end - turn.start for turn in heard.turns or []) < 2:
            raise BadAudioError(f"the sample of {name} holds less than 2 s of speech; 10 s is best")
        return Speaker(name, heard.speakers[0].voice)

    def transcribe_all(
        self,
        audios: Iterable[Audio],
        *,
        sample_rate: int | None = None,
        **options: Unpack[TranscribeOptions],
    ) -> Iterator[Transcript | Error]:
        """Transcribes recordings in full batches, and yields each transcript or error in order."""
        if isinstance(audios, str):
            raise TypeError("transcribe_all takes several recordings; for one, use transcribe")
        wanted = filled(_native.TranscribeOptions(), options)
        submissions = (self._submit(audio, sample_rate, wanted) for audio in audios)
        jobs = self._model.transcribe_all(lambda: next(submissions, None))
        try:
            while job := jobs.next():
                yield _outcome(job)
        finally:
            del jobs  # Cancels the remaining jobs, which a traceback would keep running.

    def batch(
        self,
        manifest: StrPath,
        output: StrPath,
        *,
        shard: tuple[int, int] = (0, 1),
        retry_failed: bool = False,
        audio_root: StrPath = "",
        use_start_end: bool | None = None,
        on_progress: Callable[[BatchProgress], object] | None = None,
        **options: Unpack[TranscribeOptions],
    ) -> BatchProgress:
        """Runs or resumes a corpus job, as `pinna batch` does, and returns its final progress.

        On Ctrl-C or an exception from on_progress, the finished work is saved before raising.
        """

        def report(progress: BatchProgress) -> None:
            forward_log()
            if on_progress:
                on_progress(progress)

        wanted = filled(_native.TranscribeOptions(), options)
        try:
            reading = str(audio_root), use_start_end
            return self._model.batch(
                manifest, output, shard, retry_failed, *reading, report, wanted
            )
        finally:
            forward_log()
