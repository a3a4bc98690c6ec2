"""Time a random-weight Whisper of large-v3-turbo's shape in Pinna and in transformers.

Each decodes 224 tokens for every window of noise, after one batch to warm up. Pinna's time includes
its spectrograms; transformers is handed its own.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers

from .workloads import ROOT

END = 50257
CONTROLS = ["endoftext", "startoftranscript", "en", *(f"l{i}" for i in range(99)), "translate"]
CONTROLS += ["transcribe", "startoflm", "startofprev", "nospeech", "notimestamps"]
PROMPT = [
    END + CONTROLS.index(n) for n in ("startoftranscript", "en", "transcribe", "notimestamps")
]
TOKENS = 224


def make_model(folder: Path, width: int, layers: int) -> Any:
    config = transformers.WhisperConfig(
        vocab_size=51866,
        num_mel_bins=128,
        d_model=width,
        encoder_layers=layers,
        decoder_layers=4,
        encoder_attention_heads=width // 64,
        decoder_attention_heads=width // 64,
        encoder_ffn_dim=4 * width,
        decoder_ffn_dim=4 * width,
    )
    model = transformers.WhisperForConditionalGeneration(config).eval()
    model.generation_config = transformers.GenerationConfig(
        suppress_tokens=[END], eos_token_id=END, pad_token_id=END, decoder_start_token_id=PROMPT[0]
    )
    model.save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({f"t{i}": i for i in range(END)}))
    added = {f"<|{name}|>": END + i for i, name in enumerate(CONTROLS)}
    (folder / "added_tokens.json").write_text(json.dumps(added))
    return model


def time_transformers(model: Any, device: str, batch_size: int, batches: int) -> float:
    dtype = torch.float32 if device == "cpu" else torch.float16
    model.to(device, dtype)
    features = torch.randn(batch_size, 128, 3000, dtype=dtype)
    prompt = torch.tensor([PROMPT] * batch_size, device=device)

    def run() -> None:
        generate = transformers.GenerationMixin.generate
        generate(model, features.to(device), decoder_input_ids=prompt, max_new_tokens=TOKENS).cpu()

    run()
    start = time.perf_counter()
    for _ in range(batches):
        run()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/gpu-check", description=__doc__)
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--batches", type=int, default=4)
    parser.add_argument("--small", action="store_true", help="a small shape, to rehearse on a CPU")
    options = parser.parse_args()
    if options.device != "cpu" and not torch.cuda.is_available():
        raise SystemExit("There is no GPU. To rehearse: scripts/gpu-check --device cpu --small")
    transformers.logging.set_verbosity_error()

    with tempfile.TemporaryDirectory() as folder:
        model = make_model(Path(folder), *((128, 2) if options.small else (1280, 32)))
        work = (options.device, options.batch_size, options.batches)
        timer = [str(ROOT / "build/gpu/bin/pinna_time_windows"), folder, *map(str, work)]
        times = {
            f"Pinna, {mode}": float(subprocess.check_output([*timer, mode]))
            for mode in (["eager"] if options.device == "cpu" else ["eager", "graphs"])
        }
        times["transformers"] = time_transformers(model, *work)
    audio = 30 * options.batch_size * options.batches
    for name, seconds in times.items():
        print(f"{name}: {seconds:.2f} s, {audio / seconds:.0f} times real time")


if __name__ == "__main__":
    main()
