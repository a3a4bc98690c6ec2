import torch
import transformers as hf
from benchmark.random_qwen import LANGUAGE_CODE_TO_NAME, chat, make_config, make_tokenizer, save
from common import LENGTHS, greedy, randomized, sampled, signal, write_json

LIMIT = 24


def make(root):
    folder = root / "qwen3_asr"
    tokenizer = make_tokenizer([a + b + c for a in "bcdfg" for b in "aeiou" for c in "lmnt"])
    audio = {"d_model": 64, "encoder_layers": 2, "encoder_attention_heads": 2}
    audio |= {"encoder_ffn_dim": 96, "downsample_hidden_size": 16}
    text = {"hidden_size": 96, "num_hidden_layers": 2, "intermediate_size": 112, "head_dim": 32}
    text |= {"num_attention_heads": 4, "num_key_value_heads": 2}
    config = make_config(tokenizer, audio, text)
    model = randomized(hf.Qwen3ASRForConditionalGeneration(config), torch.float32)
    table = model.get_input_embeddings().weight
    # It should say whole words, and never that nobody speaks.
    is_word = [
        token.startswith("\u0120") and len(token) > 3 and token != "\u0120None"
        for token in map(tokenizer.id_to_token, range(len(table)))
    ]
    table[~torch.tensor(is_word)] *= 0.2
    table *= 4
    model.model.language_model.norm.weight *= -0.3  # A token would otherwise predict itself.
    model.generation_config.max_new_tokens = LIMIT
    save(model, tokenizer, folder)

    rows = []
    for length, context in zip(LENGTHS, ["", "", "Pinna's 2 cats,\n\u00e9t\u00e9"], strict=True):
        features = hf.Qwen3ASRFeatureExtractor()(
            signal(length), sampling_rate=16000, padding=True, return_attention_mask=True
        )
        inputs = {
            "input_features": features.input_features,
            "input_features_mask": features.attention_mask,
        }
        states = model.model.get_audio_features(**inputs).pooler_output
        prompt = chat(len(states), context)
        logits = model(**inputs, input_ids=torch.tensor([tokenizer.encode(prompt).ids])).logits
        code, name = max(
            LANGUAGE_CODE_TO_NAME.items(),
            key=lambda each: logits[0, -1, tokenizer.encode(" " + each[1]).ids[0]],
        )
        inputs["input_ids"] = torch.tensor([tokenizer.encode(f"{prompt} {name}<asr_text>").ids])
        inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
        tokens = greedy(model, inputs, range(config.eos_token_id[0]), config.eos_token_id, LIMIT)
        rows.append({"states": sampled(states), "context": context, "tokens": tokens})
        rows[-1]["language"] = code.replace("fil", "tl")
        assert len({token for token, _ in tokens}) > 2, tokens
    write_json(folder / "expected.json", rows)
