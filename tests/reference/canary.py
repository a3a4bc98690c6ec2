import torch
import transformers as hf
from common import LENGTHS, greedy, sampled, signal, write_json
from parakeet import SHAPE, with_random_weights

CODES = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk"
LANGUAGES = CODES.split()
OPENING = ["startofcontext", "startoftranscript", "emo:undefined"]
SETTINGS = ["pnc", "noitn", "notimestamp", "nodiarize"]
CONTROLS = ["<unk>", "<|nospeech|>", "<pad>"]
CONTROLS += [f"<|{name}|>" for name in ["endoftext", *OPENING, *SETTINGS, *LANGUAGES]]
PIECES = ["\u2581" * (i % 3 > 0) + a + b for i, a in enumerate("bcdfghklmnprs") for b in "aeiou"]
# As in the released vocabulary, the digits stand among the control tokens.
SPARE = "<|spltoken0|>"
PIECES = [*"0123456789", SPARE, *PIECES]
POSITIONS = 40


def ids(names):
    return [CONTROLS.index(f"<|{name}|>") for name in names]


def make(root):
    folder, size = root / "canary", len(CONTROLS) + len(PIECES)
    decoder = {
        "hidden_size": 96,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "head_dim": 48,
    }
    decoder |= {"num_hidden_layers": 2, "intermediate_size": 112, "vocab_size": size}
    config = hf.CanaryConfig(
        encoder_config=SHAPE | {"num_mel_bins": 128, "scale_input": False},
        decoder_config=decoder | {"max_position_embeddings": POSITIONS},
        vocab_size=size,
        decoder_start_token_id=ids(OPENING)[0],
    )
    model = with_random_weights(hf.CanaryForConditionalGeneration(config))
    extractor = hf.ParakeetFeatureExtractor(128)
    # With tied tables, a token would predict itself. Centring gives all the others a chance.
    model.model.decoder.norm.weight *= -1
    features = extractor(signal(90_000), sampling_rate=16000, return_tensors="pt")
    logits = model(**features, decoder_input_ids=torch.randint(size, (1, POSITIONS))).logits
    model.proj_out.bias -= logits[0].mean(0)
    model.proj_out.bias[:4] -= 10
    model.generation_config.alignment_heads = [[0, 1], [1, 0]]
    model.save_pretrained(folder)
    vocabulary = {piece: i for i, piece in enumerate(CONTROLS + PIECES)}
    added = [{"id": i, "content": name, "special": True} for i, name in enumerate(CONTROLS)]
    added.append({"id": vocabulary[SPARE], "content": SPARE, "special": False})
    write_json(folder / "tokenizer.json", {"model": {"vocab": vocabulary}, "added_tokens": added})
    extractor.save_pretrained(folder)

    rows = []
    for length, target in zip(LENGTHS, ["", "en", ""], strict=True):
        inputs = dict(extractor(signal(length), sampling_rate=16000, return_tensors="pt"))
        encoded = model.model.encoder(**inputs)
        logits = model(**inputs, decoder_input_ids=torch.tensor([ids(OPENING)])).logits[0, -1]
        language = LANGUAGES[logits[ids(LANGUAGES)].argmax()]
        prompt = ids([*OPENING, language, target or language, *SETTINGS])
        inputs["decoder_input_ids"] = torch.tensor([prompt])
        text = [0, *(vocabulary[piece] for piece in PIECES if piece != SPARE)]
        tokens = greedy(model, inputs, text, [3], POSITIONS - len(prompt) - 1)
        states = sampled(encoded.last_hidden_state[0, : encoded.attention_mask.sum()])
        rows.append({"states": states, "language": language, "target": target, "tokens": tokens})
        assert len({token for token, _ in tokens}) > 2, tokens
    assert any(token < vocabulary[SPARE] for row in rows for token, _ in row["tokens"])
    write_json(folder / "expected.json", rows)
