"""usage: .deps/reference/bin/python tests/released/make/make_models.py

Writes the random checkpoints of data/models. It must be run in a checkout of the release, whose
helpers it imports. Its output differs between machines, so make_data.py has to follow it.
"""

import functools
import json
import shutil
import sys
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import sentencepiece
import torch
import transformers as hf
from tokenizers.pre_tokenizers import ByteLevel

ROOT = Path(__file__).resolve().parents[3]
MODELS = Path(__file__).resolve().parents[1] / "data/models"
SPACE = "\u0120"  # As byte-level vocabularies spell it.


def randomized(model: Any) -> Any:
    for name, weight in model.named_parameters():
        if weight.dim() > 1 and "original0" not in name:
            weight.normal_(0, 1.5 / weight[0].numel() ** 0.5)
        else:
            weight.normal_(0 if name.endswith("bias") else 1, 0.05)
    return model.eval()


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content) + "\n")


def numbered(tokens: list[str]) -> dict[str, int]:
    return {token: number for number, token in enumerate(tokens)}


def sound(seconds: int) -> Any:
    sys.path.append(str(MODELS.parents[2] / "scenarios"))
    from recordings import tones

    return tones(seconds).astype("float32") / 32768


def calibrate(head: Any, states: Any, blank: int, blank_lead: float) -> None:
    """Gives each token a chance, and the winner a margin that rounding does not upset."""
    logits = head(states)
    gain = 8 / logits.std(0)
    head.weight *= gain[:, None]
    head.bias.sub_(logits.mean(0)).mul_(gain)
    head.bias[blank] += blank_lead


def whisper(folder: Path) -> None:
    frames = 100  # A window of 2 s, since encoded files hold its samples.
    unsaid = [SPACE, *ascii_uppercase]  # Only there to spell prompts and hotwords.
    text = [*unsaid, *ascii_lowercase, *(SPACE + letter for letter in ascii_lowercase)]
    controls = ["endoftext", "startoftranscript", "en", "de", "fr", "translate", "transcribe"]
    controls += ["startoflm", "startofprev", "nospeech", "notimestamps"]
    tokens = text + [f"<|{name}|>" for name in controls]
    end = len(text)
    special = dict.fromkeys(["eos_token_id", "pad_token_id", "bos_token_id"], end)
    special["decoder_start_token_id"] = end + 1
    stack = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    config = hf.WhisperConfig(
        vocab_size=len(tokens) + frames + 1,
        d_model=32,
        max_source_positions=frames,
        max_target_positions=24,
        begin_suppress_tokens=None,
        tie_word_embeddings=False,
        **{f"{part}_{key}": size for part in ["encoder", "decoder"] for key, size in stack.items()},
        **special,
    )
    model = randomized(hf.WhisperForConditionalGeneration(config))
    model.model.encoder.conv1.weight *= 3  # So that the audio matters.
    model.model.decoder.layers[0].encoder_attn.q_proj.weight *= 2
    model.proj_out.weight[:end] *= 6  # Or the many timestamps would always win.
    model.proj_out.weight[end + 2 : end + 5] *= 6  # So that a language is sure enough to be kept.
    model.generation_config = hf.GenerationConfig(
        is_multilingual=True,
        max_initial_timestamp_index=5,
        suppress_tokens=[*range(len(unsaid)), *range(end + 1, len(tokens))],
        begin_suppress_tokens=[end],
        **special,
    )
    model.save_pretrained(folder)
    added = [{"id": end + i, "content": token} for i, token in enumerate(tokens[end:])]
    write_json(
        folder / "tokenizer.json", {"model": {"vocab": numbered(text)}, "added_tokens": added}
    )


def wav2vec2(folder: Path) -> None:
    tokens = ["<pad>", "<s>", "</s>", "<unk>", "|", *"abcdefgh"]
    config = hf.Wav2Vec2Config(
        vocab_size=len(tokens),
        conv_dim=[16] * 7,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        num_conv_pos_embeddings=8,
        num_conv_pos_embedding_groups=2,
    )
    model = randomized(hf.Wav2Vec2ForCTC(config))
    extractor = hf.Wav2Vec2FeatureExtractor()
    inputs = extractor(sound(10), sampling_rate=16000, return_tensors="pt")
    calibrate(model.lm_head, model.wav2vec2(**inputs).last_hidden_state[0], 0, 18)
    model.lm_head.bias[1:4] -= 100
    model.lm_head.bias[4] += 6
    model.save_pretrained(folder)
    extractor.save_pretrained(folder)
    write_json(folder / "vocab.json", numbered(tokens))


def parakeet_tdt(folder: Path) -> None:
    pieces = [start + letter for start in ["", "\u2581"] for letter in "abcdefgh"]
    blank = len(pieces)
    encoder = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    encoder |= {"intermediate_size": 32, "subsampling_conv_channels": 8, "num_mel_bins": 80}
    config = hf.ParakeetTDTConfig(
        vocab_size=blank + 1, blank_token_id=blank, decoder_hidden_size=16, encoder_config=encoder
    )
    model = randomized(hf.ParakeetForTDT(config))
    extractor = hf.ParakeetFeatureExtractor(80)
    features = torch.as_tensor(extractor(sound(10), sampling_rate=16000).input_features)
    frames = model.get_audio_features(features).pooler_output[0]
    predictions = model.decoder(torch.randint(blank, (1, len(frames))))[0]
    calibrate(model.joint.head, torch.relu(predictions + frames), blank, 8)
    model.joint.head.bias[blank + 1] -= 8  # Few tokens take no time.
    model.save_pretrained(folder)
    extractor.save_pretrained(folder)
    added = [{"id": blank, "content": "<blank>"}]
    write_json(
        folder / "tokenizer.json", {"model": {"vocab": numbered(pieces)}, "added_tokens": added}
    )


def sensevoice(folder: Path) -> None:
    sys.path.append(str(ROOT / "scripts"))
    from benchmark import random_sensevoice

    # The usual rules of normalisation would be the largest file here.
    trainer = sentencepiece.SentencePieceTrainer
    trainer.train = functools.partial(trainer.train, normalization_rule_name="identity")
    shape = {"output_size": 16, "attention_heads": 1, "linear_units": 16, "kernel_size": 3}
    voice = random_sensevoice.make(folder, shape | {"num_blocks": 1, "tp_blocks": 1}, 8)
    randomized(voice.model)
    voice.model.embed.weight *= 16
    head, pieces = voice.model.ctc.ctc_lo, voice.tokenizer.sp
    heard: list[Any] = []
    with head.register_forward_hook(lambda _, inputs, __: heard.append(inputs[0][0])):
        voice.hear(sound(20))
        voice.hear(sound(5), "en", False)
    calibrate(head, heard[0][4:], 0, 14)
    for token in range(1, pieces.get_piece_size()):
        if not pieces.id_to_piece(token).lstrip("\u2581").startswith("w"):
            head.weight[token], head.bias[token] = 0, -100

    # Each tag answers to the state of its own frame.
    for frame, tag in enumerate(["en", "HAPPY", "Speech", "withitn"]):
        states = torch.cat(heard)
        wanted = torch.cat([torch.arange(len(each)) == frame for each in heard]).float()
        row = torch.nn.Linear(16, 1)
        optimizer = torch.optim.Adam(row.parameters(), 0.2)
        with torch.enable_grad():
            for _ in range(500):
                optimizer.zero_grad()
                torch.nn.functional.binary_cross_entropy_with_logits(
                    row(states)[:, 0], wanted, pos_weight=torch.tensor(100.0)
                ).backward()
                optimizer.step()
        token = pieces.piece_to_id(f"<|{tag}|>")
        head.weight[token], head.bias[token] = 20 * row.weight[0], 20 * row.bias[0]
    random_sensevoice.save(voice, folder)


def gpt2(folder: Path) -> None:
    tokens = sorted(ByteLevel.alphabet())
    special = dict.fromkeys(["bos_token_id", "eos_token_id"], len(tokens))
    config = hf.GPT2Config(
        vocab_size=len(tokens) + 1, n_positions=32, n_embd=16, n_layer=1, n_head=1, **special
    )
    randomized(hf.GPT2LMHeadModel(config)).save_pretrained(folder)
    write_json(folder / "vocab.json", numbered(tokens))


def main() -> None:
    shutil.rmtree(MODELS, ignore_errors=True)
    MODELS.mkdir(parents=True)
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    torch.set_grad_enabled(False)
    for make in [whisper, wav2vec2, parakeet_tdt, sensevoice, gpt2]:
        torch.manual_seed(1)
        make(MODELS / make.__name__)


if __name__ == "__main__":
    main()
