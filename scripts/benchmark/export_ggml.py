"""Writes a Whisper checkpoint in whisper.cpp's format, with its matrices in 8 bits (q8_0)."""

import json
import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from transformers.audio_utils import mel_filter_bank
from transformers.convert_slow_tokenizer import bytes_to_unicode

MAGIC = 0x67676D6C
FILE_TYPE = 2007  # Version 2 of the quantised layouts, and mostly q8_0.
F32, F16, Q8_0 = 0, 1, 8
HEADER = ["vocab_size", "max_source_positions", "d_model", "encoder_attention_heads"]
HEADER += ["encoder_layers", "max_target_positions", "d_model", "decoder_attention_heads"]
HEADER += ["decoder_layers", "num_mel_bins"]
RENAMES = {  # In this order.
    r"^model\.": "",
    "layers": "blocks",
    r"^encoder\.layer_norm": "encoder.ln_post",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "layer_norm": "ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    r"embed_positions\.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


def integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def stored(name: str, tensor: Any) -> tuple[int, bytes]:
    if tensor.ndim == 3:
        return F16, tensor.astype("<f2").tobytes()
    if not name.endswith(".weight") or tensor.ndim == 1:
        return F32, tensor.astype("<f4").tobytes()
    groups = tensor.astype(np.float32).reshape(-1, 32)
    blocks = np.zeros(len(groups), [("step", "<f2"), ("values", "i1", 32)])
    blocks["step"] = steps = np.abs(groups).max(1) / 127
    blocks["values"] = np.round(groups / np.maximum(steps, 1e-30)[:, None])
    return Q8_0, blocks.tobytes()


def export(stock: Path, target: Path) -> None:
    config = json.loads((stock / "config.json").read_text())
    vocabulary = json.loads((stock / "vocab.json").read_text(encoding="utf-8"))
    byte_of = {letter: byte for byte, letter in bytes_to_unicode().items()}
    filters = mel_filter_bank(201, config["num_mel_bins"], 0, 8000, 16000, "slaney", "slaney").T
    target.mkdir()
    with (target / "model.bin").open("wb") as file:
        file.write(integers(MAGIC, *(config[key] for key in HEADER), FILE_TYPE, *filters.shape))
        file.write(filters.astype("<f4").tobytes() + integers(len(vocabulary)))
        for token in sorted(vocabulary, key=vocabulary.get):
            file.write(integers(len(token)) + bytes(byte_of[letter] for letter in token))
        for name, tensor in load_file(stock / "model.safetensors").items():
            for pattern, replacement in RENAMES.items():
                name = re.sub(pattern, replacement, name)
            shape = (len(tensor), 1) if re.search(r"conv\d\.bias", name) else tensor.shape
            kind, data = stored(name, tensor)
            file.write(integers(len(shape), len(name), kind, *reversed(shape)))
            file.write(name.encode() + data)
