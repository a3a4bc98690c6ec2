"""What thinning Whisper's padding changes, against --full-frames."""

import dataclasses
import difflib
import tempfile
from pathlib import Path
from typing import Any

from .process import pinna, run
from .recordings import PINK_NOISE
from .scoring import characters, error_percent, words
from .workloads import Clip, decode, mixed

UNSPACED = {"ja", "zh"}


def time_shifts(one: dict[str, Any], other: dict[str, Any]) -> list[float]:
    """For each word in both results, how far its start or its end has moved."""
    a, b = ([word for part in each["segments"] for word in part["words"]] for each in (one, other))
    first, second = (["".join(words(word["word"])) for word in each] for each in (a, b))
    blocks = difflib.SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return [
        max(abs(a[i + k][edge] - b[j + k][edge]) for edge in ("start", "end"))
        for i, j, size in blocks
        for k in range(size)
    ]


def spaced(text: str, language: str) -> str:
    return " ".join(characters(text)) if language in UNSPACED else text


def report_other_outputs(model: str, clips: list[Clip], others: list[Clip], threads: int) -> None:
    """Timestamp tokens, the no-speech probability and translations, which have no true values."""

    import pinna as package  # The command does not print the no-speech probability.

    transcribers = [
        package.Transcriber(model, device="cpu", threads=threads, full_frames=full)
        for full in (True, False)
    ]

    def both(clips: list[Clip], **options: Any) -> list[Any]:
        return [[each.transcribe(clip.path, **options) for each in transcribers] for clip in clips]

    pairs = both(clips, safeguards=False, language="en")
    rates = [error_percent(clips, [pair[i].text for pair in pairs]) for i in (0, 1)]
    ends = [(a.segments[-1], b.segments[-1]) for a, b in pairs if a.text and b.text]
    near = sum(abs(a.end - b.end) <= 0.2 for a, b in ends)
    silence = max(abs(a.no_speech_prob - b.no_speech_prob) for a, b in ends)
    print(
        f"\nWith timestamp tokens, the WER is {rates[0]:.2f} and {rates[1]:.2f}, {near} of "
        f"{len(ends)} ends are within 0.2 s, and no_speech_prob moves by at most {silence:.3f}."
    )
    if others and "turbo" not in model:
        pairs = both(others, task="translate")
        whole = [Clip(Path(), full.text) for full, _ in pairs]
        changed = error_percent(whole, [thinned.text for _, thinned in pairs])
        print(f"{changed:.1f}% of the words of the translations change.")


def report(model: str, english: list[Clip], others: list[Clip], threads: int) -> None:
    noise = decode(PINK_NOISE, "f32le", "-f", "lavfi")
    truths: list[Clip] = []
    texts: tuple[list[str], list[str]] = [], []
    shifts: list[float] = []
    seconds = [0.0, 0.0]
    same_languages = 0
    with tempfile.TemporaryDirectory() as folder:
        noisy = [mixed(clip, noise, Path(folder, f"{i}.wav")) for i, clip in enumerate(english)]
        for language, clips in {"en": english + noisy, "auto": others}.items():
            if not clips:
                continue
            command = pinna(model, threads, "--word-timestamps", language=language)
            runs = run([*command, "--full-frames"], clips), run(command, clips)
            truths += [dataclasses.replace(c, text=spaced(c.text, c.language)) for c in clips]
            for i, each in enumerate(runs):
                texts[i].extend(spaced(text, c.language) for text, c in zip(each.texts, clips))
                seconds[i] += each.seconds
            for full, thinned in zip(runs[0].results, runs[1].results):
                shifts += time_shifts(full, thinned)
                same_languages += language == "auto" and full["language"] == thinned["language"]
    rates = " | ".join(f"{error_percent(truths, each):.2f}" for each in texts)
    near = 100 * sum(round(shift, 3) <= 0.1 for shift in shifts) / len(shifts)
    print(
        "| model | words | WER %, full frames | thinned | word times within 0.1 s "
        "| same language | times as fast |\n| --- | --- | --- | --- | --- | --- | --- |\n"
        f"| {model.split('/')[-1]} | {sum(len(words(clip.text)) for clip in truths)} | {rates} "
        f"| {near:.1f}% | {same_languages} of {len(others)} | {seconds[0] / seconds[1]:.1f} |"
    )
    report_other_outputs(model, english[::8], others, threads)
