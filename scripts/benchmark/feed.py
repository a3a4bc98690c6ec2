"""How fast the host side alone could feed a device: decoding, voice detection and planning."""

import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from .workloads import ROOT, Clip, joined

ROUNDS = 7


def run(paths: list[Path], cores: list[int], threads: int) -> subprocess.CompletedProcess[str]:
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    program = ROOT / "build/cpu/bin/pinna_feed_benchmark"
    return subprocess.run(
        [*pinned, program, str(threads), *paths], capture_output=True, text=True, check=True
    )


def rate(paths: list[Path], cores: list[int]) -> float:
    """In multiples of real time."""
    seconds, audio_seconds = map(float, run(paths, cores, len(cores)).stdout.split())
    return audio_seconds / seconds


def hour_of_mp3(ten_minutes: Path) -> Path:
    path = ten_minutes.with_name("hour.mp3")
    encoding = ["-ar", "44100", "-ac", "2", "-b:a", "128k", "-compression_level", "9"]
    subprocess.run(
        ["ffmpeg", "-v", "error", "-stream_loop", "5", "-i", ten_minutes, *encoding, path],
        check=True,
    )
    return path


def report_sections(path: Path, cores: list[int]) -> None:
    log = run([path], cores, 16).stderr
    ahead = [int(count) for count in re.findall(r"(\d+) are being read ahead", log)]
    print(
        f"\nWith 16 threads, {max(ahead)} sections of the MP3 are ready to be read at once,"
        f" and {log.count('takes over')} of {len(ahead)} are used."
    )


def report(clips: list[Clip], threads: int) -> None:
    cores = sorted(os.sched_getaffinity(0))[:threads]
    print(f"| input | times real time on 1 core | on {len(cores)} cores | ratio |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        ten_minutes = joined(clips, 600, Path(folder) / "ten_minutes.wav").path
        mp3 = hour_of_mp3(ten_minutes)
        workloads = {
            f"{len(clips)} clips": [clip.path for clip in clips],
            "six WAV files of ten minutes": [ten_minutes] * 6,
            "one WAV file of ten minutes": [ten_minutes],
            "one MP3 file of an hour, 44.1 kHz stereo": [mp3],
        }
        for name, paths in workloads.items():
            rounds = [(rate(paths, cores[:1]), rate(paths, cores)) for _ in range(ROUNDS)]
            one, all_cores = (statistics.median(rates) for rates in zip(*rounds))
            ratio = statistics.median(second / first for first, second in rounds)
            print(f"| {name} | {one:.0f} | {all_cores:.0f} | {ratio:.2f} |", flush=True)
        report_sections(mp3, cores)
