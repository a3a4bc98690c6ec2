"""What 8 and 4 bits cost in errors, against f32."""

from .accuracy import PLAIN
from .process import pinna, run
from .scoring import characters, error_percent
from .workloads import Clip

PRECISIONS = ["int8", "int4", "f32"]


def report_english(model: str, clips: list[Clip], threads: int) -> None:
    for precision in PRECISIONS:
        texts = run(pinna(model, threads, "--precision", precision, *PLAIN), clips).texts
        wer = error_percent(clips, texts)
        print(f"{model}, {precision}: WER {wer:.2f}% on {len(clips)} clips", flush=True)


def report_languages(model: str, clips: list[Clip], threads: int) -> None:
    clips = sorted(clips, key=lambda clip: clip.language)
    for precision in PRECISIONS:
        texts: list[str] = []
        for language in sorted({clip.language for clip in clips}):
            command = pinna(model, threads, "--precision", precision, language=language)
            texts += run(command, [clip for clip in clips if clip.language == language]).texts
        cer = error_percent(clips, texts, characters)
        print(f"{model}, {precision}: CER {cer:.2f}% on {len(clips)} clips", flush=True)
