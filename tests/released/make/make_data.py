"""usage: PINNA_COMMAND=/path/to/pinna python tests/released/make/make_data.py COMMIT /data/pinna

It must be run with a build of that release, and needs ffmpeg on the PATH. The last argument is a
folder to work in, which must not exist. Stored files record its path, so give a neutral one.
"""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "scenarios"))

from recordings import write_wav
from stored import (
    ENCODED,
    FINISHED_JOB,
    KILLED_JOBS,
    LONG_SECONDS,
    RELEASES,
    SHARDED_JOB,
    windows_encoded,
)
from workspace import command, furnish, run

LEAST_SAVED = 2
TARGET = RELEASES[sys.argv[1]]


def afresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def make_encoded(work: Path) -> None:
    # A pause is taken out, so that a window joins several spans.
    mute = "volume=0:enable='between(t,4,7.5)'"
    ffmpeg = ["ffmpeg", "-v", "error", "-i", "speech.mp3", "-af", mute, "paused.wav"]
    subprocess.run(ffmpeg, cwd=work, check=True)
    for name, encoded in ENCODED.items():
        run(work, encoded.encode(name))
        (file,) = (work / name).iterdir()
        transcript, _ = run(work, encoded.decode(name))
        target = afresh(TARGET / "encoded" / name)
        shutil.copy(file, target)
        (target / "transcript.json").write_text(transcript)


def saved_windows(job: Path) -> int:
    files = job.glob("results.jsonl.state/windows/*")
    try:
        return max((file.read_text().count("\n") for file in files), default=0)
    except FileNotFoundError:  # A short row has just ended.
        return 0


def kill_midway(work: Path, line: str, rows: int, clean_windows: int) -> Path:
    """The model is so quick that it may take several tries to catch it in the long row."""
    for _ in range(100):
        job = afresh(work / "job")
        with subprocess.Popen(command(f"{line} -q -o job/results.jsonl"), cwd=work) as process:
            while process.poll() is None and saved_windows(job) < LEAST_SAVED + 1:
                pass
            process.kill()
        finished = (job / "results.jsonl").read_text().count("\n")
        is_midway = LEAST_SAVED <= saved_windows(job) <= clean_windows - 2
        if process.returncode == -signal.SIGKILL and finished == rows - 1 and is_midway:
            return job
    raise RuntimeError(f"never caught in the middle: {line}")


def make_killed(work: Path, name: str, line: str) -> None:
    run(work, f"{line} -o {name}_clean.jsonl", status=1)
    clean = (work / f"{name}_clean.jsonl").read_text()

    manifest = line.split()[1]
    (work / "long_row.jsonl").write_text((work / manifest).read_text().splitlines()[0])
    alone = line.replace(manifest, "long_row.jsonl")
    windows = windows_encoded(run(work, f"{alone} -o {name}_alone.jsonl --timings")[1])

    job = kill_midway(work, line, clean.count("\n"), windows)
    target = afresh(TARGET / "killed" / name)
    shutil.copytree(job, target / "job")
    (target / "clean.jsonl").write_text(clean)
    counts = {"in_long_row": windows, "saved": saved_windows(job)}
    (target / "windows.json").write_text(json.dumps(counts) + "\n")


def make_sharded(work: Path) -> None:
    target = afresh(TARGET / "sharded")
    afresh(work / "job")
    run(work, f"{SHARDED_JOB} --shard 0/2 -o job/results.0-of-2.jsonl")
    shutil.copytree(work / "job", target / "job")
    run(work, f"{SHARDED_JOB} -o clean.jsonl")
    shutil.copy(work / "clean.jsonl", target)


def make_finished(work: Path) -> None:
    afresh(work / "job")
    run(work, f"{FINISHED_JOB} -o job/results.jsonl")
    shutil.copytree(work / "job", afresh(TARGET / "finished") / "job")


def main() -> None:
    work = Path(sys.argv[2])
    work.mkdir(parents=True)
    try:
        write_wav(furnish(work) / "long.wav", LONG_SECONDS)
        make_encoded(work)
        for name, line in KILLED_JOBS.items():
            make_killed(work, name, line)
        make_sharded(work)
        make_finished(work)
    finally:
        shutil.rmtree(work)


if __name__ == "__main__":
    main()
