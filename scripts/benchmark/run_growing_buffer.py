"""usage: run_growing_buffer.py FOLDER THREADS < SAMPLES

Runs faster-whisper again each second on a growing buffer, and prints the words on which two runs
agree as events of pinna live. Past 15 s, the buffer is cut after the last final word.
Once it is behind, it takes in all that has come.
"""

import json
import select
import sys

import numpy as np
from faster_whisper import WhisperModel

from .scoring import words as plain
from .workloads import RATE


def main() -> None:
    model = WhisperModel(sys.argv[1], compute_type="int8", cpu_threads=int(sys.argv[2]))
    source = sys.stdin.buffer
    held = b""
    start = settled = 0.0
    last = ""
    pending: list[list[str]] = []
    while True:
        held += (more := source.read(2 * RATE))
        if more and select.select([source], [], [], 0)[0]:
            continue
        heard = start + len(held) / 2 / RATE
        samples = np.frombuffer(held, np.int16) / np.float32(32768)
        segments, _ = model.transcribe(
            samples, "en", beam_size=1, word_timestamps=True, temperature=0
        )
        found = [
            {"word": word.word.strip(), "end": start + word.end}
            for segment in segments
            for word in segment.words
            if start + (word.start + word.end) / 2 > settled
        ]
        if found and found[0]["word"] == last:
            del found[0]
        spelled = [plain(word["word"]) for word in found]
        same = [a == b for a, b in zip(spelled, pending, strict=False)]
        count = [*same, False].index(False) if more else len(found)
        pending = spelled[count:]
        print(json.dumps({"type": "words", "heard": heard, "words": found[:count]}), flush=True)
        if count:
            last, settled = found[count - 1]["word"], found[count - 1]["end"]
        if not more:
            return
        if heard - start > 15:
            cut = int((max(settled, heard - 10) - start) * RATE)
            held, start = held[2 * cut :], start + cut / RATE


main()
