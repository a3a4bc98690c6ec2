"""Writes Qwen3-ASR checkpoints with random weights, for the tests and the benchmark."""

import random
import string
import sys
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers as hf
from transformers.models.qwen3_asr.processing_qwen3_asr import LANGUAGE_CODE_TO_NAME

SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|audio_start|>", "<|audio_end|>"]
SPECIAL += ["<|audio_pad|>", "<asr_text>"]


def make_tokenizer(words: list[str]) -> Any:
    """Qwen's rules and layout, in which each language's name and each of `words` is a token."""
    words = ["None", *LANGUAGE_CODE_TO_NAME.values()] * 100 + words
    tokenizer = hf.Qwen2Tokenizer().backend_tokenizer
    stock = tokenizers.Tokenizer(tokenizers.models.BPE())
    stock.normalizer, stock.pre_tokenizer = tokenizer.normalizer, tokenizer.pre_tokenizer
    stock.decoder = tokenizer.decoder
    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=151_643, initial_alphabet=alphabet, show_progress=False
    )
    stock.train_from_iterator([" " + word for word in words], trainer)
    stock.add_special_tokens(SPECIAL)
    return stock


def make_config(tokenizer: Any, audio: dict[str, Any], text: dict[str, Any]) -> Any:
    return hf.Qwen3ASRConfig(
        audio_config=audio | {"output_dim": text["hidden_size"]},
        text_config={"vocab_size": tokenizer.get_vocab_size(), "tie_word_embeddings": True}
        | {"rope_parameters": {"rope_type": "default", "rope_theta": 1e6}}
        | text,
        audio_token_id=tokenizer.token_to_id("<|audio_pad|>"),
        pad_token_id=tokenizer.token_to_id("<|im_end|>"),
        eos_token_id=[tokenizer.token_to_id(end) for end in ("<|endoftext|>", "<|im_end|>")],
    )


def save(model: Any, tokenizer: Any, folder: Path) -> None:
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    hf.Qwen3ASRFeatureExtractor().save_pretrained(folder)


def chat(frames: int, context: str = "") -> str:
    """The prompt, up to where the model names the language."""
    audio = f"<|audio_start|>{'<|audio_pad|>' * frames}<|audio_end|>"
    return (
        f"<|im_start|>system\n{context}<|im_end|>\n<|im_start|>user\n{audio}<|im_end|>\n"
        "<|im_start|>assistant\nlanguage"
    )


def write_small_release(folder: Path) -> None:
    """The shape of Qwen3-ASR-0.6B. It never ends a text, and so says 120 tokens for each window."""
    letters = random.Random(0)
    tokenizer = make_tokenizer(
        ["".join(letters.choices(string.ascii_lowercase, k=8)) for _ in range(80_000)]
    )
    audio = {
        "d_model": 896,
        "encoder_layers": 18,
        "encoder_attention_heads": 14,
        "encoder_ffn_dim": 3584,
    }
    text = {
        "hidden_size": 1024,
        "num_hidden_layers": 28,
        "intermediate_size": 3072,
        "head_dim": 128,
    }
    text |= {"num_attention_heads": 16, "num_key_value_heads": 8, "vocab_size": 151_936}
    torch.manual_seed(0)
    model = hf.Qwen3ASRForConditionalGeneration(make_config(tokenizer, audio, text))
    model.generation_config.max_new_tokens = 120
    save(model.to(torch.bfloat16), tokenizer, folder)


if __name__ == "__main__":
    write_small_release(Path(sys.argv[1]))
