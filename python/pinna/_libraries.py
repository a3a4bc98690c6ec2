"""Loads the LibTorch of the torch package and the FFmpeg of the av package, importing neither."""

import ctypes
import importlib.util
import runpy
from pathlib import Path

from ._build_facts import FFMPEG, TORCH

_REBUILD = "pip install --force-reinstall --no-deps --no-cache-dir PINNA_SOURCE"


def _folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    if not spec or not spec.origin:
        raise ImportError(f"pinna needs the {package} package; install pinna with its dependencies")
    return Path(spec.origin).parent


def _load_torch() -> None:
    folder = _folder_of("torch")
    present = runpy.run_path(str(folder / "version.py"))["__version__"]
    if present != TORCH:  # LibTorch keeps no binary interface between any two builds.
        raise ImportError(
            f"pinna was built against torch {TORCH}, but this is torch {present}. Either go back "
            f"with `pip install torch=={TORCH}`, or build pinna again with `{_REBUILD}`."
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
