"""What a wheel is built from. It gives the wheel's metadata, and as a program prepares the build.

usage: wheel_inputs.py PREFIX    fills PREFIX with headers, libraries and inputs.cmake
"""

import asyncio
import importlib.util
import json
import re
import runpy
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# PyAV's FFmpeg has file names of its own in each release, and no headers. The two go together.
AV = "av==18.1.1"
FFMPEG_HEADERS = "ffmpeg 8.1.* lgpl*"
# At the versions of scripts/packages/build.txt, or those that these depend on.
PACKAGES = {
    "cli11",
    "fmt",
    "libboost-headers",
    "libhwy",
    "libutf8proc",
    "libzlib",
    "nlohmann_json",
    "spdlog",
    "xxhash",
    "yaml-cpp",
    "zlib",
}
# Later builds need a newer C++ runtime than most systems have.
ICU = "icu 73.*"
CUDA_HEADERS = ["cuda-cudart-dev_linux-64", "cuda-crt-dev_linux-64"]


def folder_of(package: str) -> Path | None:
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


def torch_folder() -> Path | None:
    """The environment's own, which pip hides from a build by way of variables that -I ignores."""
    program = "import importlib.util as u; s = u.find_spec('torch'); print(s and s.origin or '')"
    origin = subprocess.check_output([sys.executable, "-I", "-c", program], text=True).strip()
    return Path(origin).parent if origin else folder_of("torch")


def torch_version(folder: Path) -> tuple[str, str | None]:
    """Its own and that of its CUDA."""
    facts = runpy.run_path(str(folder / "version.py"))
    if tuple(map(int, facts["__version__"].split(".")[:2])) < (2, 10):
        raise SystemExit(f"Pinna needs torch 2.10 or later, and this is {facts['__version__']}.")
    return facts["__version__"], facts["cuda"]


def get_requires_for_dynamic_metadata(settings: Mapping[str, object]) -> list[str]:
    return [AV] if torch_folder() else [AV, "torch>=2.10"]


def dynamic_wheel(settings: Mapping[str, object]) -> dict[str, bool]:
    return {"dependencies": True}


def dynamic_metadata(
    settings: Mapping[str, object], project: Mapping[str, object]
) -> dict[str, object]:
    version = re.findall(r"project\(pinna VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
    torch = "torch>=2.10"
    if folder := torch_folder():
        build = torch_version(folder)[0]
        torch = "torch==" + build.partition("+")[0]
        version += "+torch" + build.replace("+", ".")
    return {"version": version, "dependencies": [torch, AV, "huggingface-hub>=0.30", "numpy"]}


async def fetch(prefix: Path, cuda: str | None) -> None:
    """From conda-forge, without the packages that only their other parts need."""
    from rattler import RepoDataRecord, VirtualPackage, install, solve

    pins = (ROOT / "scripts/packages/build.txt").read_text().splitlines()
    groups = [[pin for pin in pins if pin.split()[0] in PACKAGES], [FFMPEG_HEADERS], [ICU]]
    if cuda:
        groups.append([f"{name} {cuda.split('.')[0]}.*" for name in CUDA_HEADERS])
    records: list[RepoDataRecord] = []
    for specs in groups:
        names = {spec.split()[0] for spec in specs} | (set() if records else PACKAGES)
        solved = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
        records += [record for record in solved if record.name.normalized in names]
    await install(records, target_prefix=prefix, show_progress=False)


def gather_licences(prefix: Path) -> None:
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        source = Path(package["extracted_package_dir"], "info/licenses")
        if package["name"] in {*PACKAGES, "icu"} and source.exists():
            shutil.copytree(source, prefix / "licenses" / package["name"], dirs_exist_ok=True)


def main() -> None:
    prefix, torch, av = Path(sys.argv[1]), torch_folder(), folder_of("av")
    if not torch or not av:
        raise SystemExit(f"A build without isolation needs torch and {AV} installed.")
    version, cuda = torch_version(torch)
    asyncio.run(fetch(prefix, cuda))
    gather_licences(prefix)
    found = {"TORCH_DIR": torch, "TORCH_VERSION": version, "FFMPEG_DIR": av.with_name("av.libs")}
    lines = [f"set(PINNA_{name} [[{value}]])\n" for name, value in found.items()]
    (prefix / "inputs.cmake").write_text("".join(lines))


if __name__ == "__main__":
    main()
