"""Canary on ONNX Runtime: pieces of up to 30 s, and greedy search on eight at once."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from .run_parakeet import features
from .workloads import Floats, pieces

PROMPT = "startofcontext startoftranscript emo:undefined en en pnc noitn notimestamp nodiarize"


class Canary:
    def __init__(self, folder: Path, options: onnxruntime.SessionOptions) -> None:
        self.encoder = onnxruntime.InferenceSession(folder / "encoder.onnx", options)
        self.step = onnxruntime.InferenceSession(folder / "step.onnx", options)
        self.filters = np.load(folder / "filters.npy")
        self.config = json.loads((folder / "config.json").read_text())["decoder_config"]
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def search(self, states: list[Floats]) -> list[str]:
        rows, heads, size = len(states), self.config["num_attention_heads"], self.config["head_dim"]
        count, frames = 2 * self.config["num_hidden_layers"], max(map(len, states))
        audio = np.zeros((count, rows, heads, frames, size), np.float32)
        mask = np.full((rows, 1, 1, frames), -1e9, np.float32)
        for row, each in enumerate(states):
            audio[:, row, :, : len(each)] = each.reshape(-1, count, heads, size).transpose(
                1, 2, 0, 3
            )
            mask[row, ..., : len(each)] = 0
        own = [np.zeros((rows, heads, 0, size), np.float32)] * count
        prompt = [self.tokenizer.token_to_id(f"<|{name}|>") for name in PROMPT.split()]
        said, end = [np.full(rows, token) for token in prompt], self.config["eos_token_id"]
        for position in range(self.config["max_position_embeddings"] - 1):
            inputs = {"tokens": said[position], "position": np.array([position]), "mask": mask}
            for i in range(count):
                inputs[f"cache{2 * i - i % 2}"], inputs[f"cache{2 * i - i % 2 + 2}"] = (
                    own[i],
                    audio[i],
                )
            best, *own = self.step.run(None, inputs)
            if position + 1 == len(said):
                said.append(np.where(said[-1] == end, end, best))
            if (said[-1] == end).all():
                break
        return [
            self.tokenizer.decode(tokens) for tokens in np.array(said[len(prompt) :]).T.tolist()
        ]

    def hear(self, samples: Floats) -> str:
        texts, cut = [], list(pieces(samples))
        for batch in (cut[i : i + 8] for i in range(0, len(cut), 8)):
            inputs = [{"features": features(piece, self.filters)[None]} for piece in batch]
            texts += self.search([self.encoder.run(None, each)[0][0] for each in inputs])
        return " ".join(texts)
