"""Loads the LibTorch of the torch package and the FFmpeg of the av package, importing neither."""

import ctypes
import importlib.util
import re
import runpy
from pathlib import Path

from ._build_facts import FFMPEG, TORCH

_REBUILD = "pip install --force-reinstall --no-deps --no-cache-dir PINNA_SOURCE"


def _folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    if not spec or not spec.origin:
        raise ImportError(f"pinna needs the {package} package; install pinna with its dependencies")
    return Path(spec.origin).parent


def _remedy(torch: str) -> str:
    """Says how to fix a torch mismatch. PyPI has one build per release, with no "+" suffix."""
    rebuild = f"pinna again with `{_REBUILD}`."
    release = re.fullmatch(r"([\d.]+)(?:\+(cpu|xpu|cu\d+|rocm[\d.]+))?", torch)
    if not release:
        return f"Either put that build of torch back, or build {rebuild}"
    version, build = release.groups()
    command = f"`pip install torch=={version}`"
    if build:
        index = f"https://download.pytorch.org/whl/{build}"
        command += (
            f" (add `--force-reinstall --index-url {index}` if that is not the {build} build)"
        )
    return f"Either go back with {command}, or build {rebuild}"


def _load_torch() -> None:
    folder = _folder_of("torch")
    present = runpy.run_path(str(folder / "version.py"))["__version__"]
    if present != TORCH:  # LibTorch has no stable ABI between builds.
        raise ImportError(
            f"pinna was built against torch {TORCH}, but this is torch {present}. {_remedy(TORCH)}"
        )
    ctypes.CDLL(str(folder / "lib/libtorch_global_deps.so"), ctypes.RTLD_GLOBAL)  # As torch does.
    ctypes.CDLL(str(folder / "lib/libtorch.so"))


def _load_ffmpeg() -> None:
    for name in filter(None, FFMPEG.split(";")):
        library = _folder_of("av").with_name("av.libs") / name
        if not library.exists():
            raise ImportError(
                f"pinna reads audio with the FFmpeg of PyAV's wheel, but there is no {library}. "
                "Install the version of av that `pip check` names, from PyPI."
            )
        ctypes.CDLL(str(library))


_load_torch()
_load_ffmpeg()
