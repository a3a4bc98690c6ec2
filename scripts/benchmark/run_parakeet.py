"""Parakeet TDT on ONNX Runtime: pieces of up to 30 s, cut at quiet points, and greedy search."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from .workloads import Floats, pieces

HOP, TAPS = 160, 400


def features(samples: Floats, filters: Floats) -> Floats:
    emphasised = np.pad(np.append(samples[0], samples[1:] - 0.97 * samples[:-1]), TAPS // 2)
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, TAPS)[::HOP][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(TAPS).astype(np.float32), 512)) ** 2
    levels = np.log(power @ filters + 2**-24)
    return np.asarray((levels - levels.mean(0)) / (levels.std(0, ddof=1) + 1e-5), np.float32)


class Parakeet:
    def __init__(self, folder: Path, options: onnxruntime.SessionOptions) -> None:
        self.encoder, self.predictor, self.joint = (
            onnxruntime.InferenceSession(folder / f"{name}.onnx", options)
            for name in ["encoder", "predictor", "joint"]
        )
        self.filters = np.load(folder / "filters.npy")
        self.config = json.loads((folder / "config.json").read_text())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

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
            frames = self.encoder.run(None, {"features": features(piece, self.filters)[None]})[0][0]
            texts.append(self.tokenizer.decode(self.search(frames)))
        return " ".join(texts)
