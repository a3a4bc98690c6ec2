"""usage: make_checkpoints.py FOLDER MODULE...

Writes small random checkpoints in the published shapes, each with what its reference code makes of
three signals (expected.json).
"""

import importlib
import shutil
import sys
from pathlib import Path

import torch
import transformers as hf
from common import LENGTHS, signal

sys.path.append(str(Path(__file__).parents[2] / "scripts"))


def main():
    root = Path(sys.argv[1])
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    torch.set_grad_enabled(False)
    for i, length in enumerate(LENGTHS):
        signal(length).tofile(root / f"signal{i}.f32")

    for name in sys.argv[2:]:
        torch.manual_seed(1)
        importlib.import_module(name).make(root)
    (root / "done").touch()


if __name__ == "__main__":
    main()
