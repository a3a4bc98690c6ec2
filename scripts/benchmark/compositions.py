"""Seeded recordings that keep the words of some clips, and change all else about them."""

import functools
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .scoring import words
from .workloads import RATE, Clip, decode

Sound: TypeAlias = NDArray[np.float64]

LOUDNESS = 0.05
LAYOUTS = ["mono"] * 5 + [
    "stereo",
    "spaced pair",
    "phase",
    "call",
    "leak",
    "surround",
    "noisy side",
]
OPUS = ["-c:a", "libopus", "-b:a", "48k", "-mapping_family", "255"]
FLOATS = ["-c:a", "pcm_f32le"]
CODECS = {
    "wav": (".wav", FLOATS),
    "aac": (".m4a", ["-ar", "44100"]),
    "telephone": (".wav", ["-ar", "8000", "-c:a", "pcm_mulaw"]),
    "opus": (".mka", OPUS),
    "lost packets": (".mka", [*OPUS, "-bsf:a", r"noise=drop=eq(mod(n\,25)\,9)"]),
    "late packets": (".mka", [*OPUS, "-bsf:a", r"setts=ts=max(TS\,ceil(TS/3000-0.85)*3000)"]),
}


@dataclass(frozen=True)
class Composition:
    path: Path
    sentences: list[str]
    edits: list[str]


@functools.cache
def load(path: Path) -> Sound:
    return np.frombuffer(decode(path, "f32le"), np.float32).astype(float)


def ffmpeg(sound: Sound, *output: str) -> bytes:
    layout = f"{sound.shape[1]}c" if sound.ndim > 1 else "mono"
    raw = ["-f", "f32le", "-ar", str(RATE), "-ch_layout", layout, "-i", "-"]
    command = ["ffmpeg", "-v", "error", "-y", *raw, *output]
    return subprocess.check_output(command, input=sound.astype(np.float32).tobytes())


def levelled(sound: Sound, decibels: float = 0) -> Sound:
    return np.asarray(sound * LOUDNESS / sound.std() * 10 ** (decibels / 20))


def silence(seconds: float) -> Sound:
    return np.zeros(int(seconds * RATE))


def delayed(sound: Sound, seconds: float) -> Sound:
    return np.concatenate([silence(seconds), sound])[: len(sound)]


def pink_noise(length: int, random: np.random.Generator) -> Sound:
    spectrum = np.fft.rfft(random.standard_normal(length))
    return np.fft.irfft(spectrum / np.sqrt(np.fft.rfftfreq(length, 1 / RATE) + 30), length)


def whispered(sound: Sound, random: np.random.Generator) -> Sound:
    """Noise under the speech's spectral envelope, which has lost its pitch and its lows."""
    size, hop, lifter = 512, 128, 30
    window = np.hanning(size)
    high_pass = np.minimum(np.fft.rfftfreq(size, 1 / RATE) / 700, 1) ** 2
    noise, result = random.standard_normal(len(sound)), np.zeros(len(sound))
    for start in range(0, len(sound) - size, hop):
        frame = slice(start, start + size)
        cepstrum = np.fft.irfft(np.log(np.abs(np.fft.rfft(sound[frame] * window)) + 1e-9))
        cepstrum[lifter : size - lifter + 1] = 0
        envelope = np.exp(np.fft.rfft(cepstrum).real) * high_pass
        result[frame] += np.fft.irfft(np.fft.rfft(noise[frame] * window) * envelope) * window
    return result


def in_room(sound: Sound, random: np.random.Generator) -> Sound:
    """As one microphone has it, with a delay and a reverberation of its own."""
    response = random.standard_normal(RATE // 3) * np.exp(-np.arange(RATE // 3) / 900) / 30
    response[0] = 1
    size = len(sound) + len(response)
    heard = np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(response, size), size)
    return delayed(heard[: len(sound)], random.uniform(0, 0.005))


class Composer:
    def __init__(self, seed: int, clips: list[Clip], music: list[Path]) -> None:
        self.random = np.random.default_rng(seed)
        self.clips = [clip for clip in clips if 5 <= len(words(clip.text)) <= 20]
        self.music = music
        self.edits: list[str] = []

    def does(self, edit: str, chance: float) -> bool:
        if chosen := bool(self.random.random() < chance):
            self.edits.append(edit)
        return chosen

    def one_of(self, edits: list[str]) -> str:
        self.edits.append(edit := edits[int(self.random.integers(len(edits)))])
        return edit

    def sentence(self, clip: Clip) -> tuple[Sound, str]:
        sound, text = load(clip.path), clip.text
        if self.does("whisper", 0.07):
            sound = whispered(sound, self.random)
        elif self.does("tempo", 0.1):
            tempo = f"atempo={self.random.uniform(0.6, 1.9)}"
            sound = np.frombuffer(ffmpeg(sound, "-af", tempo, "-f", "f32le", "-"), np.float32) + 0.0
        sound = levelled(sound, self.random.uniform(-40, 6) if self.does("gain", 0.15) else 0)
        if self.does("repeat", 0.07):
            copies = int(self.random.integers(2, 4))
            sound, text = np.tile(np.append(sound, silence(0.2)), copies), f"{text} " * copies
        elif self.does("false start", 0.05):
            sound = np.concatenate([sound[: len(sound) // 3], silence(0.3), sound])
        return sound, text

    def background(self, kind: str, length: int, decibels: float) -> Sound:
        if kind == "noise" or not self.music:
            return levelled(pink_noise(length, self.random), decibels)
        music = load(self.music[self.random.integers(len(self.music))])
        return levelled(
            np.resize(np.roll(music, self.random.integers(len(music))), length), decibels
        )

    def place(self, sounds: list[Sound], overlap: bool) -> list[Sound]:
        """The same sounds, each at its time in a recording of their common length."""
        placed: list[Sound] = []
        start = 0.0
        for sound in sounds:
            if len(placed) > 1:  # Nobody talks over their own voice.
                start = max(start, len(placed[-2]) / RATE)
            start += self.random.uniform(2, 12) if self.does("silence", 0.15) else 0.3
            placed.append(np.append(silence(start), sound))
            start += len(sound) / RATE * (self.random.uniform(0.2, 1) if overlap else 1)
        length = max(map(len, placed)) + RATE // 2
        return [np.pad(each, (0, length - len(each))) for each in placed]

    def channels(self, layout: str, first: Sound, second: Sound) -> list[Sound]:
        both, random = first + second, self.random
        if layout == "stereo":
            return [
                first + second * random.uniform(0.2, 1),
                first * random.uniform(0.2, 1) + second,
            ]
        if layout == "spaced pair":
            return [in_room(both, random), in_room(both, random) * random.uniform(0.3, 2)]
        if layout == "phase":
            return [both, first - second]
        if layout == "call":
            return [first, second]
        if layout == "leak":
            gain, delay = 10 ** random.uniform(-2, -0.8), random.choice([0.003, 0.05, 0.25])
            return [first + gain * delayed(second, delay), second + gain * delayed(first, delay)]
        if layout == "surround":
            left, right = (self.background("music", len(both), -3) for _ in range(2))
            return [left, right, both, both * 0, left / 2, right / 2]
        if layout == "noisy side":
            return [both + self.background("noise", len(both), random.uniform(-5, 15)), both]
        return [both]

    def compose(self, path: Path) -> Composition:
        """Three sentences. The first and the third are on one side of a call."""
        chosen = self.random.choice(len(self.clips), 3, replace=len(self.clips) < 3)
        sounds, texts = zip(*(self.sentence(self.clips[index]) for index in chosen))
        layout = self.one_of(LAYOUTS)
        first, second, third = self.place(list(sounds), layout in ("call", "leak"))
        sound = np.stack(self.channels(layout, first + third, second), axis=1)
        for kind in ("music", "noise"):
            if self.does(kind, 0.15):
                sound += self.background(kind, len(sound), self.random.uniform(-20, 6))[:, None]
        suffix, options = CODECS[self.one_of(["wav"] * 4 + list(CODECS))]
        sound /= max(1, np.abs(sound).max())
        if options == FLOATS and self.does("scale", 0.25):
            sound *= self.random.choice([1e-3, 2**15, 2**31])
        ffmpeg(sound, *options, str(path.with_suffix(suffix)))
        return Composition(path.with_suffix(suffix), list(texts), self.edits)
