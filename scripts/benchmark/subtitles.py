"""Checks SubRip files as a broadcaster would, from their text alone."""

import itertools
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .process import PINNA
from .workloads import Clip, concatenated

MAX_CPS = 17
TWO_FRAMES = 83  # Milliseconds, as are all times here.
BRIEFEST = 833

# Articles, possessives, prepositions, conjunctions and titles. These lists are kept apart from
# Pinna's, and hold the rare words too, so that a word which Pinna lacks counts against it.
FUNCTION_WORDS = {
    "en": """a an the my your his her its our their aboard about above across after against along
        amid among around as at before behind below beneath beside besides between beyond by despite
        down during except for from in inside into like near of off on onto opposite out outside
        over past per since than through throughout till to toward towards under underneath unlike
        until up upon versus via with within without and but or nor so yet although because if once
        that though unless when whenever where whereas wherever whether while mr mrs ms dr""",
    "fr": """le la les un une des du au aux mon ma mes ton ta tes son sa ses notre nos votre vos
        leur leurs à après avant avec chez contre dans de depuis derrière dès devant durant en entre
        envers hors jusque malgré outre par parmi pendant pour près sans sauf selon sous sur vers
        via car donc et mais ni or ou comme lorsque parce puisque quand que quoique si m mme""",
}


@dataclass(frozen=True)
class Cue:
    start: int
    end: int
    lines: list[str]


def read_cues(srt: str) -> list[Cue]:
    cues = []
    for block in srt.strip().split("\n\n"):
        _, times, *lines = block.split("\n")
        start, end = (
            (int(hours) * 60 + int(minutes)) * 60000 + int(rest.replace(",", ""))
            for hours, minutes, rest in (stamp.split(":") for stamp in times.split(" --> "))
        )
        cues.append(Cue(start, end, lines))
    return cues


def count_faults(srt: str, language: str) -> Counter[str]:
    """A line that ends a sentence or a clause does not count as ending in a function word."""
    cues = read_cues(srt)
    gaps = [after.start - cue.end for cue, after in itertools.pairwise(cues)]
    counts = Counter(
        cues=len(cues),
        overlaps=sum(gap < 0 for gap in gaps),
        touching=sum(0 <= gap < TWO_FRAMES for gap in gaps),
    )
    # The recording's length is unknown, so only the start counts as silence.
    for cue, before, after in zip(cues, [cues[0].start, *gaps], [*gaps, 0], strict=True):
        is_fast = len(" ".join(cue.lines)) * 1000 > MAX_CPS * (cue.end - cue.start)
        counts["fast"] += is_fast
        counts["fast beside silence"] += is_fast and max(before, after) > TWO_FRAMES + 10
        counts["brief"] += cue.end - cue.start < BRIEFEST
    lines = [line for cue in cues for line in cue.lines][:-1]
    last_words = [re.split(r"[\s'\u2019]", line.lower())[-1] for line in lines]
    counts["breaks"] = len(lines)
    counts["after a function word"] = sum(map(FUNCTION_WORDS[language].split().count, last_words))
    return counts


def report(
    models: list[str], call: Path, talks: list[Path], others: list[Clip], threads: int
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = [
            ("call", "en", [call], []),
            ("call with speakers", "en", [call], ["--speakers", "2"]),
            ("talks", "en", talks, []),
        ]
        if french := [clip for clip in others if clip.language == "fr"]:
            work.append(("French", "fr", [concatenated(french, Path(scratch, "fr.wav")).path], []))
        for model, (name, language, paths, options) in itertools.product(models, work):
            command = [PINNA, "-q", "-f", "srt", "-m", model, "--threads", str(threads), *options]
            counts: Counter[str] = Counter()
            for path in paths:
                srt = subprocess.check_output([*command, path], encoding="utf-8")
                counts.update(count_faults(srt, language))
            figures = ", ".join(f"{count} {what}" for what, count in counts.items())
            print(f"{model}, {name}: {figures}", flush=True)
