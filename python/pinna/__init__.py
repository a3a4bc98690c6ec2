"""Speech recognition on LibTorch."""

from . import _libraries  # noqa: F401  It loads what _native needs.

# isort: split
from ._corpus import evaluate, evaluate_speakers, merge, normalize
from ._errors import (
    BadAudioError,
    BadModelError,
    CancelledError,
    DeviceUnavailableError,
    DownloadError,
    Error,
    FileError,
    InvalidArgumentError,
    OutOfMemoryError,
)
from ._hub import pull, remove_model
from ._job import Job, LiveStream, SampleStream
from ._native import (
    Alternative,
    BatchProgress,
    Detection,
    Gap,
    ListedModel,
    LiveEvent,
    NbestList,
    Segment,
    Speaker,
    Transcript,
    Turn,
    Word,
    align,
    devices,
    list_models,
)
from ._native import version as _version
from ._option_types import ModelOptions, TranscribeOptions
from ._transcriber import Transcriber

__version__ = _version()
__all__ = [
    "Alternative",
    "BadAudioError",
    "BadModelError",
    "BatchProgress",
    "CancelledError",
    "Detection",
    "DeviceUnavailableError",
    "DownloadError",
    "Error",
    "FileError",
    "Gap",
    "InvalidArgumentError",
    "Job",
    "ListedModel",
    "LiveEvent",
    "LiveStream",
    "ModelOptions",
    "NbestList",
    "OutOfMemoryError",
    "SampleStream",
    "Segment",
    "Speaker",
    "TranscribeOptions",
    "Transcriber",
    "Transcript",
    "Turn",
    "Word",
    "align",
    "devices",
    "evaluate",
    "evaluate_speakers",
    "list_models",
    "merge",
    "normalize",
    "pull",
    "remove_model",
]
