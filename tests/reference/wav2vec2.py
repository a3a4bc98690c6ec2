import shutil

import torch
import transformers as hf
from common import LENGTHS, randomized, sampled, signal, write_json
from safetensors.torch import load_file


def wav2vec2(folder, *, dtype=torch.float32, **shape):
    config = hf.Wav2Vec2Config(
        vocab_size=31,
        conv_dim=[48] * 7,
        hidden_size=80,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=100,
        num_conv_pos_embedding_groups=4,
        **shape,
    )
    model = randomized(hf.Wav2Vec2ForCTC(config), dtype)
    model.save_pretrained(folder)
    tokens = ["<pad>", "<s>", "</s>", "<unk>", "|", *"abcdefghijklmnopqrstuvwxyz"]
    write_json(folder / "vocab.json", {token: i for i, token in enumerate(tokens)})
    extractor = hf.Wav2Vec2FeatureExtractor()
    extractor.save_pretrained(folder)

    model.float()
    rows = []
    for length in LENGTHS:
        inputs = extractor(signal(length), sampling_rate=16000, return_tensors="pt")
        rows.append({"states": sampled(model(**inputs).logits)})
    write_json(folder / "expected.json", rows)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def pickled(source, folder, **options):
    """The same model as torch.save writes it, with a transposed view and a call to run."""
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    tensors = load_file(source / "model.safetensors")
    tensors["lm_head.weight"] = tensors["lm_head.weight"].t().contiguous().t()
    tensors["lm_head.bias"] = torch.cat([torch.zeros(3), tensors["lm_head.bias"]])[3:]
    extras = {"steps": torch.tensor(5), "trap": Trap(folder / "sprung")}
    torch.save(tensors | extras, folder / "pytorch_model.bin", **options)


def make(root):
    wav2vec2(root / "wav2vec2_base")
    stable = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
    wav2vec2(root / "wav2vec2_large", dtype=torch.float16, **stable)
    pickled(root / "wav2vec2_base", root / "wav2vec2_archive")
    pickled(root / "wav2vec2_base", root / "wav2vec2_pickle", _use_new_zipfile_serialization=False)
