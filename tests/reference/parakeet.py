import itertools

import torch
import transformers as hf
from common import LENGTHS, randomized, sampled, signal, write_json

BLANK = 60
SHAPE = {"hidden_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
SHAPE |= {"intermediate_size": 112, "subsampling_conv_channels": 24}


def saved(model, folder):
    """Returns the features of each signal."""
    model.save_pretrained(folder)
    pieces = {"\u2581" * (i % 2) + f"p{i}": i for i in range(BLANK)}
    blank = [{"id": BLANK, "content": "<blank>"}]
    write_json(folder / "tokenizer.json", {"model": {"vocab": pieces}, "added_tokens": blank})
    extractor = hf.ParakeetFeatureExtractor(model.config.encoder_config.num_mel_bins)
    extractor.save_pretrained(folder)
    return [extractor(signal(n), sampling_rate=16000, return_tensors="pt") for n in LENGTHS]


def with_random_weights(model):
    for name, buffer in model.named_buffers():
        if "running" in name:
            buffer.uniform_(0.5, 1.5)
    return randomized(model, torch.float32)


def true_frames(model, inputs, states):
    return states[0, : model._get_subsampling_output_length(inputs.attention_mask.sum())]


def ctc(folder):
    config = hf.ParakeetCTCConfig(vocab_size=BLANK + 1, pad_token_id=BLANK, encoder_config=SHAPE)
    model = with_random_weights(hf.ParakeetForCTC(config))
    rows = []
    for inputs in saved(model, folder):
        best = model.generate(**inputs)[0].tolist()
        tokens = [token for token, _ in itertools.groupby(best) if token != BLANK]
        logits = true_frames(model, inputs, model(**inputs).logits)
        rows.append({"states": sampled(logits), "tokens": tokens})
    write_json(folder / "expected.json", rows)


def centre_joint(model):
    """Gives all tokens and durations a chance, and the blank a better one."""
    features = hf.ParakeetFeatureExtractor(128)(signal(90_000), sampling_rate=16000)
    frames = model.get_audio_features(torch.as_tensor(features.input_features)).pooler_output[0]
    predictions = model.decoder(torch.randint(BLANK, (1, len(frames))))[0]
    logits = model.joint(predictions, frames)
    head = model.joint.head
    head.weight /= logits.std(0)[:, None]
    head.bias.sub_(logits.mean(0)).div_(logits.std(0))
    head.bias[BLANK] += 2
    head.bias[BLANK + 1] -= 0.5


def tdt(folder):
    plain = {"attention_bias": False, "convolution_bias": False, "scale_input": False}
    config = hf.ParakeetTDTConfig(
        vocab_size=BLANK + 1,
        blank_token_id=BLANK,
        decoder_hidden_size=48,
        encoder_config=SHAPE | plain | {"num_mel_bins": 128},
    )
    model = with_random_weights(hf.ParakeetForTDT(config))
    model.decoder.embedding.weight *= 20  # So that the tokens so far matter.
    model.decoder.decoder_projector.weight *= 4
    centre_joint(model)
    model.generation_config = hf.GenerationConfig(
        decoder_start_token_id=BLANK, suppress_tokens=list(range(BLANK + 1, BLANK + 6))
    )
    rows, seen = [], set()
    for inputs in saved(model, folder):
        output = model.generate(**inputs, max_new_tokens=2000)
        durations = output.durations[0, 1:]
        steps = torch.stack([output.sequences[0, 1:], durations.cumsum(0) - durations, durations])
        said = [step for step in steps.T.tolist() if step[0] != BLANK]
        seen |= {"blank" if token == BLANK else length for token, _, length in steps.T.tolist()}
        states = true_frames(model, inputs, model.get_audio_features(**inputs).pooler_output)
        frames = [[start, start + max(length, 1)] for _, start, length in said]
        rows.append({"states": sampled(states), "tokens": [s[0] for s in said], "frames": frames})
    assert {"blank", 0} < seen and len(seen) > 3, seen
    write_json(folder / "expected.json", rows)


def with_three_scripts(folder):
    """Has no expected output, since transformers cannot steer it towards a language."""
    letters = map(chr, [*range(0x21, 0x21C), *range(0x386, 0x460)])
    pieces = ["\u2581", *(letter for letter in letters if letter.isalpha() or letter in "',.-")]
    config = hf.ParakeetTDTConfig(
        vocab_size=len(pieces) + 1,
        blank_token_id=len(pieces),
        decoder_hidden_size=48,
        encoder_config=SHAPE | {"num_mel_bins": 128},
    )
    model = with_random_weights(hf.ParakeetForTDT(config))
    model.decoder.embedding.weight *= 20
    model.generation_config = hf.GenerationConfig(decoder_start_token_id=len(pieces))
    saved(model, folder)
    vocabulary = {piece: i for i, piece in enumerate(pieces)}
    write_json(folder / "tokenizer.json", {"model": {"vocab": vocabulary}, "added_tokens": []})


def make(root):
    ctc(root / "parakeet_ctc")
    tdt(root / "parakeet_tdt")
    with_three_scripts(root / "parakeet_tdt_scripts")
