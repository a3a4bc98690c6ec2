"""What the defaults lose of edited speech, beside the options that bypass a part of them."""

import tempfile
from pathlib import Path

from .compositions import Composer, Composition, load
from .process import pinna, run
from .scoring import error_percent, shared_words, words
from .workloads import RATE, Clip

BYPASSES = ["--no-vad", "--split-channels", "--no-safeguards"]
INCOMPLETE = 3  # The status for a recording that has lost packets.


def shares(compositions: list[Composition], texts: list[str]) -> list[float]:
    """For each sentence, the share of its words that its recording's text has in their order."""
    return [
        shared_words(words(sentence), words(text)) / len(words(sentence))
        for each, text in zip(compositions, texts)
        for sentence in each.sentences
    ]


def as_clips(compositions: list[Composition]) -> list[Clip]:
    return [Clip(each.path, " ".join(each.sentences)) for each in compositions]


def row(name: str, compositions: list[Composition], texts: list[str], seconds: float) -> str:
    clips = as_clips(compositions)
    lost = sum(share < 0.5 for share in shares(compositions, texts))
    invented = sum(
        max(0, len(words(text)) - len(words(clip.text))) for clip, text in zip(clips, texts)
    )
    return f"| {name} | {lost} | {invented} | {error_percent(clips, texts):.1f} | {seconds:.0f} |"


def report_losses(compositions: list[Composition], default: list[str], *others: list[str]) -> None:
    """There are two bars, since a hard sentence falls either side of a half by chance."""
    own = shares(compositions, default)
    best = [max(each) for each in zip(*(shares(compositions, texts) for texts in others))]
    for bar in (0.5, 0.75):
        kept = [index for index, share in enumerate(best) if share >= bar]
        lost = [index for index in kept if own[index] < 0.5]
        print(
            f"Of the {len(kept)} sentences of which a bypass keeps {bar:.0%} of the words,"
            f" the defaults lose {len(lost)} ({len(lost) / len(kept):.1%})."
        )
    owners = [each for each in compositions for _ in each.sentences]
    for index in lost:
        print(f"  seed {owners[index].path.stem}: {', '.join(owners[index].edits)}")


def report(
    models: list[str], clips: list[Clip], sounds: list[Path], seeds: range, threads: int
) -> None:
    """`sounds` hold no speech. Those of over half a minute also serve as music."""
    with tempfile.TemporaryDirectory() as scratch:
        music = [path for path in sounds if len(load(path)) > 30 * RATE]
        compositions = [
            Composer(seed, clips, music).compose(Path(scratch, str(seed))) for seed in seeds
        ]
        for model in models:
            print(f"\n{model}, {3 * len(seeds)} sentences\n")
            print("| options | sentences lost | words invented | WER % | seconds |")
            print("| --- | --- | --- | --- | --- |")
            texts = []
            for options in [[], *([bypass] for bypass in BYPASSES)]:
                done = run(pinna(model, threads, *options), as_clips(compositions), (0, INCOMPLETE))
                texts.append(done.texts)
                name = f"`{options[0]}`" if options else "defaults"
                print(row(name, compositions, done.texts, done.seconds), flush=True)
            print()
            report_losses(compositions, *texts)
            if sounds:
                heard = run(pinna(model, threads), [Clip(path, "") for path in sounds]).texts
                print(f"Sounds without speech get {len(words(' '.join(heard)))} words.")
