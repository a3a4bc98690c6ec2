"""The command lines that made the stored data, and those that take it up again."""

import re
from typing import NamedTuple

from workspace import DATA

RELEASES = {"7458f45": DATA, "9be239d": DATA / "9be239d"}
EXACT = "--device cpu --precision f32 --threads 1"
LONG_SECONDS = 120


class Encoded(NamedTuple):
    model: str
    recording: str
    encoding: str  # The options of each stage.
    decoding: str
    precision: str = "f32"

    def encode(self, folder: str) -> str:
        options = f"{EXACT.replace('f32', self.precision)} {self.encoding}"
        return f"encode {self.recording} -o {folder} -m models/{self.model} {options}"

    def decode(self, file: str) -> str:
        return (
            f"decode {file} -m models/{self.model} {EXACT} --word-timestamps -f jsonl "
            + self.decoding
        )


# Whisper's safeguards are left out of the stored transcripts, since they may be tuned.
ENCODED = {
    "whisper": Encoded("whisper", "cut.mp3", "--language de", "--no-safeguards"),
    "whisper_channel": Encoded("whisper", "stereo.wav", "--no-vad --channel 2", "--no-safeguards"),
    "wav2vec2": Encoded("wav2vec2", "paused.wav", "--vad-threshold 0.6", ""),
    "wav2vec2_f16": Encoded("wav2vec2", "stereo.wav", "--no-vad --split-channels", "", "f16"),
    "parakeet_tdt": Encoded("parakeet_tdt", "paused.wav", "", ""),
    "sensevoice": Encoded("sensevoice", "speech.mp3", "--language en --no-itn", ""),
}

# Without the voice detector, a window's samples are the same on every machine.
_JOB = f"{EXACT} --batch-size 1 --no-vad --word-timestamps"
KILLED_JOBS = {
    "whisper": f"batch whisper_job.jsonl -m models/whisper {_JOB} --no-safeguards",
    "sensevoice": f"batch sensevoice_job.jsonl -m models/sensevoice {_JOB} --split-channels "
    "--lm words.arpa --hotwords hotwords.txt --beam-size 8 --nbest 2",
}
SHARDED_JOB = f"batch clips.jsonl -m models/whisper {_JOB} --no-safeguards"
# Since 9be239d. It has a clip with its start and end, a file that is cut short, and a known voice.
FINISHED_JOB = f"batch cut_clips.csv -m models/wav2vec2 {EXACT} --speaker-sample Ann=speech.mp3"


def windows_encoded(timings: str) -> int:
    return int(re.findall(r"(\d+) windows", timings)[0])
