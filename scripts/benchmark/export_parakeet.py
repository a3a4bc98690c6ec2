"""Exports Parakeet TDT to ONNX in 8 bits: its encoder, prediction network and joint network."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.torch import load_file
from transformers.audio_utils import mel_filter_bank

Weights = dict[str, Any]
Quantize = Callable[[Path, Path, list[str]], None]


def under(weights: Weights, prefix: str) -> Weights:
    return {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}


def linear(weights: Weights) -> Any:
    outputs, inputs = weights["weight"].shape[:2]
    layer = torch.nn.Linear(inputs, outputs, "bias" in weights, device="meta")
    layer.load_state_dict(weights | {"weight": weights["weight"].flatten(1)}, assign=True)
    return layer


class Pointwise(torch.nn.Module):  # type: ignore[misc]
    """As a linear layer, since a convolution would not be quantised."""

    def __init__(self, convolution: Any) -> None:
        super().__init__()
        self.layer = linear(convolution.state_dict())

    def forward(self, channels_first: Any) -> Any:
        return self.layer(channels_first.transpose(1, 2)).transpose(1, 2)


class Encoder(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, config: dict[str, Any], weights: Weights, projector: Weights) -> None:
        super().__init__()
        shape = transformers.ParakeetEncoderConfig(**config, attn_implementation="eager")
        self.encoder = transformers.ParakeetEncoder(shape)
        self.encoder.load_state_dict(weights, assign=True)
        for layer in self.encoder.layers:
            layer.conv.pointwise_conv1 = Pointwise(layer.conv.pointwise_conv1)
            layer.conv.pointwise_conv2 = Pointwise(layer.conv.pointwise_conv2)
        self.projector = linear(projector)

    def forward(self, features: Any) -> Any:
        return self.projector(self.encoder(features).last_hidden_state)


class Predictor(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, layers: int, weights: Weights) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding.from_pretrained(weights["embedding.weight"])
        width = self.embedding.embedding_dim
        self.lstm = torch.nn.LSTM(width, width, layers)
        self.lstm.load_state_dict(under(weights, "lstm."))
        self.projector = linear(under(weights, "decoder_projector."))

    def forward(self, token: Any, hidden: Any, cell: Any) -> Any:
        output, state = self.lstm(self.embedding(token), (hidden, cell))
        return self.projector(output), *state


def save(
    parts: Mapping[str, tuple[Any, Weights]],
    axes: Weights,
    stock: Path,
    target: Path,
    quantize: Quantize,
) -> None:
    """Each part is a module with example inputs, of which `axes` names the sizes that vary."""
    target.mkdir()
    for name, (module, inputs) in parts.items():
        with tempfile.TemporaryDirectory(dir=target) as scratch, torch.no_grad():
            exact = Path(scratch, "f32.onnx")
            torch.onnx.export(
                module.eval(),
                tuple(inputs.values()),
                str(exact),
                input_names=list(inputs),
                dynamic_axes={key: axes[key] for key in inputs if key in axes},
                dynamo=False,
            )
            quantize(exact, target / f"{name}.onnx", ["MatMul", "LSTM"])
    bands = parts["encoder"][1]["features"].shape[2]
    filters = mel_filter_bank(257, bands, 0, 8000, 16000, "slaney", "slaney")
    np.save(target / "filters.npy", filters.astype(np.float32))
    for name in ["config.json", "tokenizer.json"]:
        shutil.copy(stock / name, target)


def export(stock: Path, target: Path, quantize: Quantize) -> None:
    config = json.loads((stock / "config.json").read_text())
    weights = load_file(stock / "model.safetensors")
    bands, width = config["encoder_config"]["num_mel_bins"], config["decoder_hidden_size"]
    state = torch.zeros(config["num_decoder_layers"], 1, width)
    parts = {
        "encoder": (
            Encoder(
                config["encoder_config"],
                under(weights, "encoder."),
                under(weights, "encoder_projector."),
            ),
            {"features": torch.zeros(1, 200, bands)},
        ),
        "predictor": (
            Predictor(len(state), under(weights, "decoder.")),
            {"token": torch.zeros(1, 1, dtype=torch.long), "hidden": state, "cell": state.clone()},
        ),
        "joint": (
            torch.nn.Sequential(torch.nn.ReLU(), linear(under(weights, "joint.head."))),
            {"sum": torch.zeros(1, 1, width)},
        ),
    }
    save(parts, {"features": {1: "time"}}, stock, target, quantize)
