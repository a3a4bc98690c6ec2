"""A folder of inputs to run the command in, so that every path can be relative."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from recordings import MODIFIED, write_wav

HERE = Path(__file__).resolve().parent
DATA = HERE.parent / "released/data"
PATIENCE = 300  # Seconds. It only ends a test that has failed.


def furnish(folder: Path) -> Path:
    shutil.copytree(DATA / "inputs", folder, dirs_exist_ok=True)
    (folder / "models").symlink_to(DATA / "models")
    write_wav(folder / "short.wav", 3)
    write_wav(folder / "stereo.wav", 2, channels=2)
    (folder / "cut.mp3").write_bytes((folder / "speech.mp3").read_bytes()[:16_000])
    for name in ["speech.mp3", "cut.mp3"]:
        os.utime(folder / name, (MODIFIED, MODIFIED))
    return folder


def command(line: str) -> list[str]:
    return [os.environ["PINNA_COMMAND"], *shlex.split(line)]


def run(
    folder: Path, line: str, status: int = 0, stdin: bytes = b"", **variables: str
) -> tuple[str, str]:
    """Standard output and standard error."""
    ended = subprocess.run(
        command(line),
        cwd=folder,
        input=stdin,
        env=os.environ | variables,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert ended.returncode == status, (line, ended.returncode, ended.stderr.decode())
    return ended.stdout.decode(), ended.stderr.decode()
