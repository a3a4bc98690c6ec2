"""usage: convert.py RUNTIME STOCK_FOLDER TARGET_FOLDER

Converts a stock checkpoint to a peer's 8-bit form.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import torch
import transformers
from onnxruntime.quantization import quantize_dynamic

from . import export_canary, export_ggml, export_parakeet


def run_tool(name: str, *arguments: str | Path) -> None:
    subprocess.run([Path(sys.executable).with_name(name), *arguments], check=True)


def to_ctranslate2(stock: Path, target: Path) -> None:
    options = [
        "--quantization",
        "int8",
        "--copy_files",
        "tokenizer.json",
        "preprocessor_config.json",
    ]
    run_tool("ct2-transformers-converter", "--model", stock, "--output_dir", target, *options)


def to_openvino(stock: Path, target: Path) -> None:
    options = ["--weight-format", "int8", "--task", "automatic-speech-recognition-with-past"]
    run_tool("optimum-cli", "export", "openvino", "--model", stock, *options, target)


def quantize_onnx(exact: Path, target: Path, operators: list[str]) -> None:
    # Without VNNI, its sums of full 8-bit products overflow and give no words.
    narrow = "vnni" not in Path("/proc/cpuinfo").read_text()
    quantize_dynamic(
        exact, target, op_types_to_quantize=operators, per_channel=True, reduce_range=narrow
    )


def to_onnx(stock: Path, target: Path) -> None:
    exporters = {"parakeet_tdt": export_parakeet.export, "canary": export_canary.export}
    if export := exporters.get(json.loads((stock / "config.json").read_text())["model_type"]):
        export(stock, target, quantize_onnx)
        return
    # There is no padding to mask, and the making of the mask cannot be traced.
    transformers.models.wav2vec2.modeling_wav2vec2.create_bidirectional_mask = lambda **_: None
    target.mkdir()
    exact = target / "f32.onnx"
    torch.onnx.export(
        transformers.AutoModelForCTC.from_pretrained(stock).eval(),
        (torch.zeros(1, 16000),),
        exact,
        input_names=["samples"],
        output_names=["logits"],
        dynamic_axes={"samples": {1: "time"}, "logits": {1: "frames"}},
        dynamo=False,
    )
    quantize_onnx(exact, target / "model.onnx", ["MatMul"])
    exact.unlink()
    shutil.copy(stock / "vocab.json", target)


if __name__ == "__main__":
    converters = {
        "faster-whisper": to_ctranslate2,
        "OpenVINO": to_openvino,
        "ONNX Runtime": to_onnx,
        "whisper.cpp": export_ggml.export,
    }
    converters[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
