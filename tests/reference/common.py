import json

import numpy as np

LENGTHS = [24_321, 480_000, 90_000]


def signal(length):
    generator = np.random.default_rng(length)
    time = np.arange(length) / 16000
    sweep = np.sin(2 * np.pi * (200 + 150 * np.sin(time * length / 20000)) * time)
    return (0.3 * sweep + 0.05 * generator.standard_normal(length) + 0.02).astype(np.float32)


def randomized(model, dtype):
    """Every weight matters, and is exact in the type that it is stored in."""
    for name, weight in model.named_parameters():
        if weight.dim() > 1 and "original0" not in name:
            weight.normal_(0, 1.5 / weight[0].numel() ** 0.5)
        else:
            weight.normal_(0 if name.endswith("bias") else 1, 0.2)
    return model.to(dtype).eval()


def write_json(path, content):
    path.write_text(json.dumps(content))


def greedy(model, inputs, allowed, ends, limit):
    """Returns generate's tokens before the end, each with its log-probability among `allowed`."""
    size = model.config.get_text_config(decoder=True).vocab_size
    output = model.generate(
        **inputs,
        max_new_tokens=limit,
        eos_token_id=ends,
        suppress_tokens=sorted(set(range(size)) - {*allowed, *ends}),
        output_scores=True,
        return_dict_in_generate=True,
    )
    steps = [scores[0].log_softmax(-1).max(-1) for scores in output.scores]
    return [[token.item(), logprob.item()] for logprob, token in steps if token.item() not in ends]


def sampled(states):
    return states.flatten()[::97].tolist()
