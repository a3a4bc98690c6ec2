"""A wheel has no libcurl, so it downloads with huggingface_hub, into the same cache."""

import os
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from . import _native
from ._errors import BadModelError, DownloadError
from ._options import StrPath

_DESCRIPTIONS = ["*.json", "config.yaml", "*.bpe.model", "*.mvn"]
_WEIGHTS = [  # The first kind that a model has is taken.
    ["model.safetensors", "model-*-of-*.safetensors"],
    ["pytorch_model.bin", "pytorch_model-*-of-*.bin"],
    ["model.pt"],
    ["campplus_*"],
]


def _download(name: str) -> None:
    from huggingface_hub import errors, model_info, snapshot_download

    model, _, revision = _native.full_model_name(name).partition("@")
    revision = revision or "main"
    try:
        files = [file.rfilename for file in model_info(model, revision=revision).siblings or []]
        present = (kind for kind in _WEIGHTS if any(fnmatch(f, p) for f in files for p in kind))
        snapshot_download(model, revision=revision, allow_patterns=_DESCRIPTIONS)
        with suppress(DownloadError):
            _native.pull(name)  # It refuses an unknown architecture, which spares its weights.
        # A snapshot counts as complete once it has its weights, so they come last.
        snapshot_download(
            model, revision=revision, allow_patterns=_DESCRIPTIONS + next(present, [])
        )
    except BadModelError:
        raise
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise BadModelError(
            f"{name} is not a folder, and Hugging Face has no such model"
        ) from error
    except Exception as error:
        raise DownloadError(f"cannot download {model}: {error}") from error


def pull(model: StrPath) -> Path:
    """The folder of a model, which is downloaded if it is a name that is not in the cache."""
    name = os.fspath(model)
    try:
        return _native.pull(name)
    except DownloadError:
        pass
    _download(name)
    return _native.pull(name)
