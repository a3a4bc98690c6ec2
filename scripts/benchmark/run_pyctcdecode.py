"""usage: run_pyctcdecode.py MODEL_FOLDER ARPA WEIGHT BONUS THREADS ENCODED_FILE...

Decodes the emissions of pinna encode, with Pinna's price for an unknown word.
"""

import json
import multiprocessing
import sys
from pathlib import Path

from pyctcdecode import build_ctcdecoder
from safetensors.numpy import load_file


def main() -> None:
    folder, arpa, weight, bonus, threads, *files = sys.argv[1:]
    vocabulary = json.loads(Path(folder, "vocab.json").read_text(encoding="utf-8"))
    labels = sorted(vocabulary, key=vocabulary.get)
    weights = {"alpha": float(weight), "beta": float(bonus), "unk_score_offset": -3.0}
    decoder = build_ctcdecoder(labels, arpa, **weights)
    recordings = [load_file(file) for file in files]
    windows = [tensors[f"emissions.{i}"] for tensors in recordings for i in range(len(tensors))]
    with multiprocessing.get_context("fork").Pool(int(threads)) as pool:
        texts = iter(decoder.decode_batch(pool, windows, beam_width=100))
    for tensors in recordings:
        print(json.dumps({"text": " ".join(next(texts) for _ in tensors)}))


if __name__ == "__main__":
    main()
