"""usage: make_exported.py FOLDER

Writes the AOTInductor packages for the tests of load_exported, which take minutes to compile. With
shared/data beside the checkout, it also exports wav2vec2-base-960h in both ways, and writes the
clean clips at one length with the logits that transformers gives for them.
"""

import json
import sys
import warnings
from pathlib import Path

import librosa
import torch
import transformers as hf
from torch._inductor import aoti_compile_and_package

DATA = Path(__file__).parents[3] / "shared/data"
MODEL = "facebook/wav2vec2-base-960h"
SAMPLES = 5 * 16000


class Shift(torch.nn.Module):
    def forward(self, values, shift):
        return values + shift.unsqueeze(1), values.sum(1)


class Cube(torch.nn.Module):
    def forward(self, values):
        return values[:, :, None, None] * values[:, None, :, None] * values[:, None, None, :]


class Logits(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.model = hf.Wav2Vec2ForCTC.from_pretrained(MODEL)

    def forward(self, samples):
        return self.model(samples).logits


def export_small(folder):
    example = (torch.ones(3, 4), torch.ones(3))
    program = torch.export.export(Shift(), example)
    torch.export.save(program, folder / "uncompiled.pt2")
    aoti_compile_and_package(program, package_path=str(folder / "fixed.pt2"))
    single = torch.export.export(Shift(), (torch.ones(1, 4), torch.ones(1)))
    aoti_compile_and_package(single, package_path=str(folder / "single.pt2"))
    batch = {0: torch.export.Dim("batch")}
    dynamic = torch.export.export(Shift(), example, dynamic_shapes=(batch, batch))
    aoti_compile_and_package(dynamic, package_path=str(folder / "dynamic.pt2"))
    cube = torch.export.export(
        Cube(), example[:1], dynamic_shapes=(batch | {1: torch.export.Dim("steps")},)
    )
    aoti_compile_and_package(cube, package_path=str(folder / "cube.pt2"))


def export_wav2vec2(folder):
    rows = [json.loads(line) for line in (DATA / "clean.jsonl").read_text().splitlines()]
    waves = [librosa.load(DATA / row["audio_filepath"], sr=16000)[0] for row in rows]
    clips = hf.AutoFeatureExtractor.from_pretrained(MODEL)(
        waves,
        sampling_rate=16000,
        padding="max_length",
        truncation=True,
        max_length=SAMPLES,
        return_tensors="pt",
    ).input_values
    model = Logits().eval()
    torch.cat([model(clip[None]) for clip in clips]).numpy().tofile(folder / "logits.f32")
    example = clips[:2].clone()
    torch.jit.trace(model, example).save(folder / "wav2vec2.pt")
    batch = torch.export.Dim("batch", min=1, max=64)
    program = torch.export.export(model, (example,), dynamic_shapes=({0: batch},))
    aoti_compile_and_package(program, package_path=str(folder / "wav2vec2.pt2"))
    clips.numpy().tofile(folder / "clips.f32")


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    torch.set_grad_enabled(False)
    export_small(folder)
    if DATA.exists():
        export_wav2vec2(folder)


if __name__ == "__main__":
    main()
