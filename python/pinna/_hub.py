"""Models by name. A wheel has no libcurl, so huggingface_hub fetches each file for the library."""

import os
from pathlib import Path

from . import _native
from ._options import StrPath


def _fetch(model: str, revision: str, name: str, cache: Path) -> str | None:
    from huggingface_hub import errors, hf_hub_download

    try:
        file = hf_hub_download(model, name, revision=revision, cache_dir=cache)
    except (errors.GatedRepoError, errors.LocalEntryNotFoundError):
        raise  # Each is a subclass of one below.
    except (
        errors.EntryNotFoundError,
        errors.RepositoryNotFoundError,
        errors.RevisionNotFoundError,
    ):
        return None
    return Path(file.removesuffix(name)).name


def pull(model: StrPath) -> Path:
    """The folder of a model, which is downloaded if it is a name that is not in the cache."""
    return _native.pull(os.fspath(model))


def remove_model(model: str) -> None:
    """Deletes it from Hugging Face's cache, which other programs share."""
    _native.remove_model(model)


_native.set_file_fetcher(_fetch)
