"""Model downloads. A wheel has no libcurl, so huggingface_hub fetches each file."""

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
    except errors.RepositoryNotFoundError:  # The hub returns 401 for a missing repository.
        return None
    except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
        # LocalEntryNotFoundError blames the connection even for a mirror's 404, so use its cause.
        reason = error.__cause__ or error
        if getattr(getattr(reason, "response", None), "status_code", None) == 404:
            return None
        raise reason from None
    return Path(file.removesuffix(name)).name


def pull(model: StrPath) -> Path:
    """Returns a model's local folder, downloading the model first if it is not cached."""
    return _native.pull(os.fspath(model))


def remove_model(model: str) -> None:
    """Deletes a model from the Hugging Face cache, which other programs share."""
    _native.remove_model(model)


_native.set_file_fetcher(_fetch)
