"""Parakeet TDT on ONNX Runtime: pieces of up to 30 s, cut at quiet points, and greedy search."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

Floats: TypeAlias = NDArray[np.float32]
RATE, HOP, TAPS = 16000, 160, 400


def pieces(samples: Floats) -> Iterator[Floats]:
    while len(samples) > 30 * RATE:
        levels = np.square(samples[20 * RATE : 30 * RATE]).reshape(-1, RATE // 5).sum(1)
        cut = 20 * RATE + int(levels.argmin()) * RATE // 5 + RATE // 10
        yield samples[:cut]
        samples = samples[cut:]
    yield samples


class Parakeet:
    def __init__(self, folder: Path, options: onnxruntime.SessionOptions) -> None:
        self.encoder, self.predictor, self.joint = (
            onnxruntime.InferenceSession(folder / f"{name}.onnx", options)
            for name in ["encoder", "predictor", "joint"]
        )
        self.filters = np.load(folder / "filters.npy")
        self.config = json.loads((folder / "config.json").read_text())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def features(self, samples: Floats) -> Floats:
        emphasised = np.pad(np.append(samples[0], samples[1:] - 0.97 * samples[:-1]), TAPS // 2)
        frames = np.lib.stride_tricks.sliding_window_view(emphasised, TAPS)[::HOP][:-1]
        power = np.abs(np.fft.rfft(frames * np.hanning(TAPS).astype(np.float32), 512)) ** 2
        levels = np.log(power @ self.filters + 2**-24)
        return np.asarray((levels - levels.mean(0)) / (levels.std(0, ddof=1) + 1e-5), np.float32)

    def search(self, frames: Floats) -> list[int]:
        blank, vocabulary = self.config["blank_token_id"], self.config["vocab_size"]
        hidden = cell = np.zeros(self.predictor.get_inputs()[1].shape, np.float32)
        tokens: list[int] = []
        token, frame, symbols = blank, 0, 0
        prediction = None
        while frame < len(frames):
            if prediction is None or token != blank:
                inputs = {"token": np.array([[token]]), "hidden": hidden, "cell": cell}
                prediction, hidden, cell = self.predictor.run(None, inputs)
            logits = self.joint.run(None, {"sum": frames[frame] + prediction})[0].ravel()
            token = int(logits[:vocabulary].argmax())
            duration = self.config["durations"][logits[vocabulary:].argmax()]
            tokens += [] if token == blank else [token]
            symbols += 1
            if duration > 0 or token == blank or symbols == self.config["max_symbols_per_step"]:
                frame, symbols = frame + max(duration, 1), 0
        return tokens

    def hear(self, samples: Floats) -> str:
        texts = []
        for piece in pieces(samples):
            frames = self.encoder.run(None, {"features": self.features(piece)[None]})[0][0]
            texts.append(self.tokenizer.decode(self.search(frames)))
        return " ".join(texts)
