import json
import random

import ngrams
import tokenizers
import torch
import transformers as hf
from common import randomized, write_json

TEXTS = [
    ["The cat sat on the mat", "The cat sat on a mat", "The cat", "", "A dog's day, 42 times!"],
    ["<|endoftext|> is text", "na\u00efve \u65e5\u672c", "so the cat sat on the mat and " * 12],
]
POSITIONS = 32


def trained_tokenizer(folder):
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(TEXTS[0] * 2, vocab_size=280, show_progress=False)
    folder.mkdir()
    tokenizer.save_model(str(folder))
    return tokenizer


def gpt2(folder):
    tokenizer = trained_tokenizer(folder)
    start = tokenizer.get_vocab_size()
    config = hf.GPT2Config(
        vocab_size=start + 1,
        n_positions=POSITIONS,
        n_embd=64,
        n_layer=2,
        n_head=2,
        bos_token_id=start,
        eos_token_id=start,
    )
    model = randomized(hf.GPT2LMHeadModel(config), torch.float32)
    model.transformer.ln_f.weight[5] = 30  # GPT-2 has such channels.
    model.transformer.ln_f.bias[5] = 200
    model.transformer.wte.weight[:, 5] *= 0.02
    save_with_scores(model, tokenizer, folder)


def llama(folder, **settings):
    tokenizer = trained_tokenizer(folder)
    config = hf.AutoConfig.for_model(
        folder.name,
        vocab_size=tokenizer.get_vocab_size() + 1,
        bos_token_id=tokenizer.get_vocab_size(),
        max_position_embeddings=POSITIONS,
        hidden_size=96,
        intermediate_size=112,
        num_hidden_layers=2,
        num_attention_heads=6,
        **settings,
    )
    model = randomized(hf.AutoModelForCausalLM.from_config(config), torch.float32)
    save_with_scores(model, tokenizer, folder)


def save_with_scores(model, tokenizer, folder):
    model.save_pretrained(folder)
    start = model.config.bos_token_id

    def logprob(text):
        tokens, total = tokenizer.encode(text).ids, 0.0
        for first in range(0, len(tokens), POSITIONS - 1):
            ids = torch.tensor([start, *tokens[first : first + POSITIONS - 1]])
            logprobs = model(ids[None]).logits[0, :-1].log_softmax(-1)
            total += logprobs.gather(1, ids[1:, None]).sum().item()
        return total

    logprobs = [logprob(text) for texts in TEXTS for text in texts]
    write_json(folder / "expected.json", {"lists": TEXTS, "logprobs": logprobs})


def shuffled_tokenizer(folder, pre_tokenizer=None, normalizer=None):
    """Its ids are in no order, so only its merges say what is merged first."""
    rng = random.Random(0)
    pieces = [*"aabbc  '\n\t1,!\u00a0\u00e9\u00b2\u0301\u3000\u65e5\U0001f600", "'s", "'ll", "'S"]
    pieces += ["\r\n", "23", "e"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(40))) for _ in range(600)]
    trained = tokenizers.ByteLevelBPETokenizer()
    trained.train_from_iterator(texts[300:], vocab_size=450, show_progress=False)
    stored = json.loads(trained.to_str())
    tokens = sorted(stored["model"]["vocab"])
    rng.shuffle(tokens)
    stored["model"]["vocab"] = {token: i for i, token in enumerate(tokens)}
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(stored))
    if pre_tokenizer:
        tokenizer.pre_tokenizer, tokenizer.normalizer = pre_tokenizer, normalizer
    (folder / "parts").mkdir(parents=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    tokenizer.model.save(str(folder / "parts"))
    ids = {text: tokenizer.encode(text).ids for text in texts[:300]}
    write_json(folder / "expected.json", {"size": len(tokens), "ids": ids})


def make(root):
    shuffled_tokenizer(root / "tokenizer")
    qwen, cut = hf.Qwen2Tokenizer().backend_tokenizer, tokenizers.pre_tokenizers
    shuffled_tokenizer(root / "tokenizer_qwen2", qwen.pre_tokenizer, qwen.normalizer)
    digits = [cut.Digits(individual_digits=True), cut.ByteLevel(add_prefix_space=False)]
    shuffled_tokenizer(root / "tokenizer_digits", cut.Sequence(digits))
    gpt2(root / "gpt2")
    llama(root / "llama", num_key_value_heads=2, tie_word_embeddings=True, rope_theta=1e5)
    llama(root / "qwen2", num_key_value_heads=6)
    llama(root / "qwen3", num_key_value_heads=3, head_dim=32)
    ngrams.write_model(root / "ngrams.arpa")
