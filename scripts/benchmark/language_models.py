"""Decodes stored emissions with an n-gram model beside pyctcdecode, and with neural ones."""

import gzip
import statistics
import subprocess
import tempfile
from pathlib import Path

from .process import PINNA, Run, pinna, run
from .scoring import error_percent
from .workloads import ROOT, Clip


def decoder(model: str, threads: int, *options: str) -> list[str]:
    return [PINNA, "decode", *pinna(model, threads, *options)[1:]]


def show(name: str, clips: list[Clip], runs: list[Run], start: float | None = None) -> None:
    seconds = statistics.median(each.seconds for each in runs)
    times = f"{seconds:.2f} | " + ("" if start is None else f"{seconds - start:.2f}")
    wer = error_percent(clips, runs[0].texts)
    print(f"| {name} | {len(clips)} | {times} | {wer:.2f} |", flush=True)


def race_ngrams(model: str, encoded: list[Clip], arpa: Path, threads: int) -> None:
    folder = subprocess.check_output([PINNA, "pull", model], text=True).strip()
    for weight, bonus in [("0.3", "1"), ("0.4", "2")]:
        ours = decoder(
            model, threads, "--lm", str(arpa), "--lm-weight", weight, "--word-bonus", bonus
        )
        theirs = [
            str(ROOT / ".deps/kenlm/bin/python"),
            "-m",
            "benchmark.run_pyctcdecode",
            folder,
            str(arpa),
        ]
        theirs += [weight, bonus, str(threads)]
        pairs = [(run(ours, encoded), run(theirs, encoded)) for _ in range(3)]
        for name, command, runs in zip(["Pinna", "pyctcdecode"], [ours, theirs], zip(*pairs)):
            start = statistics.median(run(command, encoded[:1]).seconds for _ in range(3))
            show(f"{name}, n-grams, weight {weight}, bonus {bonus}", encoded, list(runs), start)


def held_out(clips: list[Clip]) -> list[Clip]:
    """Every second speaker. LibriSpeech starts a file's name with its speaker's number."""
    speakers = [clip.path.name.split("-")[0].zfill(8) for clip in clips]
    kept = sorted(set(speakers))[1::2]
    return [clip for clip, speaker in zip(clips, speakers) if speaker in kept] or clips


def write_large_model(path: Path, words: int = 100_000, each: int = 33) -> int:
    """Each word starts `each` 2-grams, and each of those two 3-grams. Returns their number."""
    counts = [words, words * each, 2 * words * each]
    with path.open("w") as file:
        file.write("\\data\\\n" + "".join(f"ngram {n + 1}={c}\n" for n, c in enumerate(counts)))
        file.write("\\1-grams:\n" + "".join(f"-5.1\tword{w}\t-0.31\n" for w in range(words)))
        for order, ends in [(2, [""]), (3, [" word{}", " word1{}"])]:
            file.write(f"\\{order}-grams:\n")
            for w in range(words):
                nexts = [(w * 7919 + i * 2999) % words for i in range(each)]
                lines = (
                    f"-2.5173\tword{w} word{n}{end.format(n % 9999)}\n"
                    for n in nexts
                    for end in ends
                )
                file.writelines(lines)
        file.write("\\end\\\n")
    return sum(counts)


def time_loading(model: str, clip: Clip, scratch: Path, threads: int) -> None:
    entries = write_large_model(scratch / "large.arpa")
    without = run(decoder(model, threads), [clip])
    loaded = run(decoder(model, threads, "--lm", str(scratch / "large.arpa")), [clip])
    each = (loaded.peak_megabytes - without.peak_megabytes) * 2**20 / entries
    seconds = loaded.seconds - without.seconds
    print(f"\n{entries} n-grams load in {seconds:.1f} s, at {each:.1f} bytes each")


def report(model: str, clips: list[Clip], arpa: Path, threads: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        plain = scratch / "model.arpa"  # pyctcdecode finds the words only in a plain file.
        plain.write_bytes(
            gzip.decompress(arpa.read_bytes()) if arpa.suffix == ".gz" else arpa.read_bytes()
        )
        paths = [str(clip.path) for clip in clips]
        subprocess.run([PINNA, "encode", "-q", "-m", model, "-o", folder, *paths], check=True)
        encoded = [Clip(scratch / f"{clip.path.stem}.safetensors", clip.text) for clip in clips]
        print("| search | clips | s | less start-up | WER % |\n| --- | --- | --- | --- | --- |")
        show("greedy", encoded, [run(decoder(model, threads), encoded)])
        race_ngrams(model, encoded, plain, threads)
        half = held_out(encoded)
        for name, options in {
            "greedy": [],
            "distilgpt2": ["--lm", "distilbert/distilgpt2"],
            "SmolLM2-135M": ["--lm", "HuggingFaceTB/SmolLM2-135M"],
        }.items():
            show(
                f"{name}, every second speaker",
                half,
                [run(decoder(model, threads, *options), half)],
            )
        time_loading(model, encoded[0], scratch, threads)
