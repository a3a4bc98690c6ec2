"""Models by name. A wheel has no libcurl, so huggingface_hub fetches each file for the library."""

import os
from pathlib import Path

from . import _native
from ._options import StrPath


def _fetch(model: str, revision: str, name: str, cache: Path) -> str | None:
    from huggingface_hub import errors, hf_hub_download

    try:
        file = hf_hub_download(model, name, revision=revision, cache_dir=cache)
    except errors.GatedRepoError:
        raise
    except errors.RepositoryNotFoundError:  # The hub gives 401 for that.
        return None
    except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
        # The latter only says to check the connection, even for a mirror's plain 404.
        reason = error.__cause__ or error
        if getattr(getattr(reason, "response", None), "status_code", None) == 404:
            return None
        raise reason from None
    return Path(file.removesuffix(name)).name


def pull(model: StrPath) -> Path:
    """The folder of a model, which is downloaded if it is a name that is not in the cache."""
    return _native.pull(os.fspath(model))


def remove_model(model: str) -> None:
    """Deletes it from Hugging Face's cache, which other programs share."""
    _native.remove_model(model)


_native.set_file_fetcher(_fetch)
