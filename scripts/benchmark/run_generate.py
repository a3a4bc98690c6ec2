"""usage: run_generate.py MODEL DTYPE BATCH SOURCE TARGET FILE...

Canary or Qwen3-ASR on transformers, with greedy search on pieces of up to 30 s.
"""

import itertools
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
import torch
import transformers as hf
from transformers.models.qwen3_asr.processing_qwen3_asr import LANGUAGE_CODE_TO_NAME

from .random_qwen import chat
from .workloads import RATE, Floats, decode, pieces

Hear = Callable[[list[Floats]], Any]


def canary(name: str, dtype: Any, source: str, target: str) -> Hear:
    processor = hf.AutoProcessor.from_pretrained(name)
    model = hf.CanaryForConditionalGeneration.from_pretrained(name, dtype=dtype)

    def hear(batch: list[Floats]) -> Any:
        inputs = processor.apply_transcription_request(
            batch, source_language=source, target_language=target
        )
        tokens = model.generate(**inputs.to(dtype), max_new_tokens=500)
        return processor.batch_decode(tokens, skip_special_tokens=True)

    return hear


def qwen(name: str, dtype: Any, source: str, _target: str) -> Hear:
    """For `random_qwen`, which has no chat template, and pieces of exactly 30 s."""
    tokenizer = tokenizers.Tokenizer.from_file(f"{name}/tokenizer.json")
    model = hf.Qwen3ASRForConditionalGeneration.from_pretrained(name, dtype=dtype)
    prompt = tokenizer.encode(f"{chat(390)} {LANGUAGE_CODE_TO_NAME[source]}<asr_text>").ids

    def hear(batch: list[Floats]) -> Any:
        features = hf.Qwen3ASRFeatureExtractor()(
            batch, sampling_rate=RATE, padding=True, return_attention_mask=True
        )
        ids = torch.tensor([prompt] * len(batch))
        tokens = model.generate(
            input_ids=ids,
            attention_mask=torch.ones_like(ids),
            input_features=features.input_features.to(dtype),
            input_features_mask=features.attention_mask,
        )
        return tokenizer.decode_batch(tokens[:, len(prompt) :].tolist())

    return hear


def main() -> None:
    name, dtype, batch, source, target, *files = sys.argv[1:]
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    family = canary if hf.AutoConfig.from_pretrained(name).model_type == "canary" else qwen
    hear = family(name, getattr(torch, dtype), source, target)
    cut = [list(pieces(np.frombuffer(decode(Path(file), "f32le"), np.float32))) for file in files]
    every, size = list(itertools.chain(*cut)), int(batch)
    texts = (text for i in range(0, len(every), size) for text in hear(every[i : i + size]))
    for parts in cut:
        print(json.dumps({"text": " ".join(itertools.islice(texts, len(parts)))}))


if __name__ == "__main__":
    main()
