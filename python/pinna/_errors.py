"""An exception for each of the library's error codes."""


class Error(Exception):
    """The base class of Pinna's errors. Internal and device errors raise it directly."""

    code = "internal"


class InvalidArgumentError(Error, ValueError):
    code = "invalid_argument"


class FileError(Error, OSError):
    code = "io"


class BadAudioError(Error):
    code = "bad_audio"


class BadModelError(Error):
    code = "bad_model"


class DownloadError(Error):
    code = "download_failed"


class DeviceUnavailableError(Error):
    code = "device_unavailable"


class OutOfMemoryError(Error, MemoryError):
    code = "out_of_memory"


class CancelledError(Error):
    code = "cancelled"


BY_CODE = {kind.code: kind for kind in [Error, *Error.__subclasses__()]}
