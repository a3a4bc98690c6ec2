import random

import kenlm
import tokenizers
import torch
import transformers as hf
from common import randomized, write_json

TEXTS = [
    ["The cat sat on the mat", "The cat sat on a mat", "The cat", "", "A dog's day, 42 times!"],
    ["<|endoftext|> is text", "na\u00efve \u65e5\u672c", "so the cat sat on the mat and " * 12],
]
POSITIONS = 32


def gpt2(folder):
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(TEXTS[0] * 2, vocab_size=280, show_progress=False)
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
    model.save_pretrained(folder)
    tokenizer.save_model(str(folder))

    def logprob(text):
        tokens, total = tokenizer.encode(text).ids, 0.0
        for first in range(0, len(tokens), POSITIONS - 1):
            ids = torch.tensor([start, *tokens[first : first + POSITIONS - 1]])
            logprobs = model(ids[None]).logits[0, :-1].log_softmax(-1)
            total += logprobs.gather(1, ids[1:, None]).sum().item()
        return total

    logprobs = [logprob(text) for texts in TEXTS for text in texts]
    write_json(folder / "expected.json", {"lists": TEXTS, "logprobs": logprobs})


def ngrams(folder, order=5):
    """A pruned model: an n-gram's context is in it, as KenLM demands, but its end need not be."""
    generator = random.Random(1)
    words = list("abcdef")
    grams = [[(word,) for word in ["<unk>", "<s>", "</s>", *words]]]
    for n in range(1, order):
        contexts = [gram for gram in grams[-1] if gram[-1] not in ("</s>", "<unk>")]
        longer = [(*context, word) for context in contexts for word in [*words, "</s>"]]
        whole = [gram for gram in longer if gram[1:] in grams[n - 1] or generator.random() < 0.1]
        grams.append([gram for gram in whole if generator.random() < 0.8])
    lines = ["\\data\\", *(f"ngram {n + 1}={len(each)}" for n, each in enumerate(grams))]
    for n, each in enumerate(grams, 1):
        lines += ["", f"\\{n}-grams:"]
        for gram in each:
            backoff = f"\t{generator.uniform(-1, 0):.4f}" * (n < order and generator.random() < 0.9)
            lines.append(f"{generator.uniform(-3, -0.1):.4f}\t{' '.join(gram)}{backoff}")
    folder.mkdir()
    (folder / "model.arpa").write_text("\n".join([*lines, "", "\\end\\", ""]))
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    model = kenlm.Model(str(folder / "model.arpa"), config)
    texts = [" ".join(generator.choices([*words * 3, "z"], k=i % 12)) for i in range(300)]
    write_json(folder / "expected.json", {text: model.score(text) for text in texts})


def make(root):
    gpt2(root / "gpt2")
    ngrams(root / "ngrams")
