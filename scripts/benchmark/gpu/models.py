"""The released models where they are at hand, and otherwise random ones of their shapes."""

import itertools
import json
import shutil
import string
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE

from .. import random_sensevoice
from . import real_speech

RANDOM_NOTE = (
    "Random Whisper and TDT weights are set to give about four tokens a second, "
    "and a CTC model's work on the device does not depend on its text."
)
END = 50257
CONTROLS = ["endoftext", "startoftranscript", "en", *(f"l{i}" for i in range(99)), "translate"]
CONTROLS += ["transcribe", "startoflm", "startofprev", "nospeech", "notimestamps"]
WHISPER_TOKENS = 112  # In a window of about 28 s.
TDT_FRAMES = 3  # Of 80 ms, from one token to the next.


def word_tokenizer(size: int) -> Any:
    """Byte-level BPE in which nearly every token is a word, for Whisper and GPT-2 alike."""
    singles = sorted(pre_tokenizers.ByteLevel.alphabet())
    spellings = (itertools.product(string.ascii_lowercase, repeat=n) for n in range(1, 5))
    words = ["\u0120" + "".join(letters) for letters in itertools.chain(*spellings)]
    words = words[: size - len(singles)]
    vocabulary = {token: i for i, token in enumerate(singles + words)}
    tokenizer = Tokenizer(BPE(vocabulary, [(word[:-1], word[-1]) for word in words]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def whisper(folder: Path, small: bool) -> None:
    width = 128 if small else 1280
    special = {"eos_token_id": END, "pad_token_id": END, "decoder_start_token_id": END + 1}
    config = hf.WhisperConfig(
        vocab_size=51866,
        num_mel_bins=128,
        d_model=width,
        encoder_layers=1 if small else 32,
        decoder_layers=1 if small else 4,
        encoder_attention_heads=width // 64,
        decoder_attention_heads=width // 64,
        encoder_ffn_dim=4 * width,
        decoder_ffn_dim=4 * width,
        **special,
    )
    model = hf.WhisperForConditionalGeneration(config)
    # The output layer is the table of tokens, so a position that is like the end token gives it.
    table, positions = model.model.decoder.embed_tokens, model.model.decoder.embed_positions
    table.weight[:256] = 0
    table.weight[END].normal_(0, 0.04)
    positions.weight[:] -= table.weight[END]
    positions.weight[3 + WHISPER_TOKENS :] = 1000 * table.weight[END]
    model.generation_config = hf.GenerationConfig(**special)
    model.half().save_pretrained(folder)
    tokenizer = word_tokenizer(END)
    tokenizer.add_special_tokens([f"<|{name}|>" for name in CONTROLS])
    tokenizer.save(str(folder / "tokenizer.json"))


def conformer(small: bool) -> dict[str, Any]:
    """The defaults are those of the models of 0.6 billion weights."""
    shape = {"hidden_size": 64, "num_hidden_layers": 1, "intermediate_size": 64}
    return shape | {"subsampling_conv_channels": 16} if small else {}


def save_parakeet(model: Any, folder: Path) -> None:
    model.save_pretrained(folder)
    pieces = {f"\u2581p{i}": i for i in range(model.config.vocab_size)}
    tokenizer = Tokenizer(BPE(pieces, []))
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.save(str(folder / "tokenizer.json"))


def parakeet_tdt(folder: Path, small: bool) -> None:
    plain = {"attention_bias": False, "convolution_bias": False, "scale_input": False}
    config = hf.ParakeetTDTConfig(encoder_config=conformer(small) | plain | {"num_mel_bins": 128})
    model = hf.ParakeetForTDT(config)
    blank, outputs = config.blank_token_id, len(model.joint.head.bias)
    model.joint.head.bias[blank] = -100
    model.joint.head.bias[config.vocab_size + config.durations.index(TDT_FRAMES)] = 100
    model.generation_config = hf.GenerationConfig(
        decoder_start_token_id=blank, suppress_tokens=list(range(config.vocab_size, outputs))
    )
    save_parakeet(model, folder)


def parakeet_ctc(folder: Path, small: bool) -> None:
    save_parakeet(hf.ParakeetForCTC(hf.ParakeetCTCConfig(encoder_config=conformer(small))), folder)


def wav2vec2(folder: Path, small: bool) -> None:
    shape = {"hidden_size": 96, "num_hidden_layers": 1, "conv_dim": [32] * 7} if small else {}
    hf.Wav2Vec2ForCTC(hf.Wav2Vec2Config(**shape)).save_pretrained(folder)
    tokens = ["<pad>", "<s>", "</s>", "<unk>", "|", "'", *string.ascii_uppercase]
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))


def sensevoice(folder: Path, small: bool) -> None:
    shape = random_sensevoice.SMALL | ({"num_blocks": 1, "tp_blocks": 1} if small else {})
    tokens = random_sensevoice.write_folder(folder, shape, 300 if small else 25042)
    torch.save(random_sensevoice.random_weights(shape, tokens), folder / "model.pt")


def gpt2(folder: Path, small: bool) -> None:
    config = hf.GPT2Config(n_layer=1, n_embd=48) if small else hf.GPT2Config(n_layer=6)
    hf.GPT2LMHeadModel(config).save_pretrained(folder)
    word_tokenizer(config.vocab_size - 1).model.save(str(folder))


MODELS: dict[str, tuple[str, Callable[[Path, bool], None]]] = {
    "whisper": ("openai/whisper-large-v3-turbo", whisper),
    "parakeet-tdt": ("nvidia/parakeet-tdt-0.6b-v3", parakeet_tdt),
    "parakeet-ctc": ("nvidia/parakeet-ctc-0.6b", parakeet_ctc),
    "wav2vec2": ("facebook/wav2vec2-base-960h", wav2vec2),
    "sensevoice": ("FunAudioLLM/SenseVoiceSmall", sensevoice),
    "gpt2": ("distilbert/distilgpt2", gpt2),
}


@dataclass(frozen=True)
class Model:
    name: str
    folder: Path
    is_random: bool


@dataclass(frozen=True)
class Shelf:
    """Keeps random models, so that a step that is run again does not make them again."""

    root: Path
    small: bool
    device: str

    def get(self, family: str) -> Model:
        self.root.mkdir(exist_ok=True)
        if family == "whisper-tiny":
            if not (self.root / family).exists():
                real_speech.unpack_model(self.root / family)
            return Model(family, self.root / family, False)
        name, make = MODELS[family]
        label = name.split("/")[1]
        for weights in [] if self.small else ["model.safetensors", "model.pt"]:
            if isinstance(path := huggingface_hub.try_to_load_from_cache(name, weights), str):
                return Model(label, Path(path).parent, False)
        folder = self.root / (f"small-{label}" if self.small else label)
        if not folder.exists():
            unfinished = self.root / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            torch.manual_seed(1)
            with torch.device(self.device):  # A GPU draws the weights far sooner.
                make(unfinished, self.small)
            torch.cuda.empty_cache()
            unfinished.rename(folder)
        return Model(folder.name, folder, True)
