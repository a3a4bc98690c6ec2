"""Exports Canary to ONNX in 8 bits: its encoder, and one step of its decoder for a batch."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from .export_parakeet import Encoder, Quantize, Weights, save, under


class Step(torch.nn.Module):  # type: ignore[misc]
    """A layer has four caches, [row, head, time, size]: its keys and values, and the audio's."""

    def __init__(self, config: dict[str, Any], weights: Weights) -> None:
        super().__init__()
        self.heads, self.weights = config["num_attention_heads"], weights
        # Only a product with a parameter is quantised.
        self.transposed = torch.nn.ParameterDict(
            {
                name.replace(".", "_"): w.T.contiguous()
                for name, w in weights.items()
                if w.dim() == 2
            }
        )
        width = config["hidden_size"]
        angles = torch.arange(config["max_position_embeddings"])[:, None] * 1e4 ** (
            -torch.arange(0, width, 2) / width
        )
        self.positions = torch.cat([angles.sin(), angles.cos()], 1) / width**0.5

    def linear(self, name: str, x: Any) -> Any:
        return (
            x @ self.transposed[name.replace(".", "_") + "_weight"] + self.weights[name + ".bias"]
        )

    def norm(self, name: str, x: Any) -> Any:
        scale, shift = self.weights[name + ".weight"], self.weights[name + ".bias"]
        return torch.nn.functional.layer_norm(x, [len(scale)], scale, shift)

    def by_head(self, name: str, x: Any) -> Any:
        return self.linear(name, x).reshape(-1, self.heads, 1, int(x.shape[1]) // self.heads)

    def attend(self, name: str, x: Any, keys: Any, values: Any, mask: Any = 0) -> Any:
        scores = (
            self.by_head(name + ".q_proj", x) @ keys.transpose(2, 3) / int(keys.shape[3]) ** 0.5
        )
        return self.linear(name + ".o_proj", ((scores + mask).softmax(-1) @ values).flatten(1))

    def forward(self, tokens: Any, position: Any, mask: Any, *caches: Any) -> Any:
        x = self.weights["embed_tokens.weight"][tokens] + self.positions[position]
        x, grown = self.norm("embedding_layernorm", x), []
        for i in range(len(caches) // 4):
            layer, (keys, values, *audio) = f"layers.{i}.", caches[4 * i : 4 * i + 4]
            y = self.norm(layer + "input_layernorm", x)
            grown.append(torch.cat([keys, self.by_head(layer + "self_attn.k_proj", y)], 2))
            grown.append(torch.cat([values, self.by_head(layer + "self_attn.v_proj", y)], 2))
            x = x + self.attend(layer + "self_attn", y, *grown[-2:])
            y = self.norm(layer + "post_attention_layernorm", x)
            x = x + self.attend(layer + "encoder_attn", y, audio[0], audio[1], mask)
            y = self.linear(layer + "mlp.fc1", self.norm(layer + "final_layernorm", x))
            x = x + self.linear(layer + "mlp.fc2", y.relu())
        return self.linear("proj_out", self.norm("norm", x)).argmax(-1), *grown


def export(stock: Path, target: Path, quantize: Quantize) -> None:
    config = json.loads((stock / "config.json").read_text())
    shape, weights = config["decoder_config"], load_file(stock / "model.safetensors")
    decoder = under(weights, "model.decoder.") | {"proj_out.bias": weights["proj_out.bias"]}
    decoder["proj_out.weight"] = weights.get("proj_out.weight", decoder["embed_tokens.weight"])
    layers = range(shape["num_hidden_layers"])
    audio = [f"layers.{i}.encoder_attn.{kind}_proj." for i in layers for kind in "kv"]
    projector = {
        key: torch.cat([decoder[name + key] for name in audio]) for key in ["weight", "bias"]
    }
    caches = {
        f"cache{i}": torch.zeros(2, shape["num_attention_heads"], 3, shape["head_dim"])
        for i in range(4 * len(layers))
    }
    step = {
        "tokens": torch.tensor([0, 1]),
        "position": torch.tensor([3]),
        "mask": torch.zeros(2, 1, 1, 3),
    }
    encoder = Encoder(config["encoder_config"], under(weights, "model.encoder."), projector)
    parts = {
        "encoder": (
            encoder,
            {"features": torch.zeros(1, 200, config["encoder_config"]["num_mel_bins"])},
        ),
        "step": (Step(shape, decoder), step | caches),
    }
    axes = {"features": {1: "time"}, "tokens": {0: "rows"}, "mask": {0: "rows", 3: "frames"}}
    axes |= {name: {0: "rows", 2: name + "_length"} for name in caches}
    save(parts, axes, stock, target, quantize)
