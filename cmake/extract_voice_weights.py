"""usage: extract_voice_weights.py CHECKPOINT SAFETENSORS

Takes the voice encoder out of Resemblyzer's checkpoint, most of which is the optimiser's state, and
writes it in f16. It needs no torch, which a build's Python may lack.
"""

import json
import math
import pickle
import struct
import sys
from collections import OrderedDict
from pathlib import Path
from typing import Any


class Describer(pickle.Unpickler):
    """Gives each tensor as its storage's key, its offset and its shape, and runs nothing."""

    def find_class(self, module: str, name: str) -> Any:
        return OrderedDict if name == "OrderedDict" else lambda *arguments: arguments[:3]

    def persistent_load(self, pid: Any) -> Any:
        return pid[2]


def main() -> None:
    with Path(sys.argv[1]).open("rb") as file:
        *_, content, keys = (Describer(file).load() for _ in range(5))
        storages = {key: file.read(4 * struct.unpack("<q", file.read(8))[0]) for key in keys}
    header, data = {}, b""
    for name, (key, offset, shape) in sorted(content["model_state"].items()):
        count = math.prod(shape)
        values = struct.pack(
            f"<{count}e", *struct.unpack_from(f"<{count}f", storages[key], 4 * offset)
        )
        header[name] = {
            "dtype": "F16",
            "shape": shape,
            "data_offsets": [len(data), len(data) + len(values)],
        }
        data += values
    text = json.dumps(header).encode()
    Path(sys.argv[2]).write_bytes(struct.pack("<q", len(text)) + text + data)


main()
