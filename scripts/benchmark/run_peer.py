"""usage: run_peer.py RUNTIME CONVERTED_MODEL THREADS BEAM_SIZE FILE...

Each runtime imports only what it needs, since the whole process is timed.
"""

import itertools
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

Hear = Callable[[str], str]


def read_audio(file: str) -> NDArray[np.float32]:
    resampler = av.AudioResampler(format="flt", layout="mono", rate=16000)
    with av.open(file) as container:
        frames = itertools.chain(container.decode(audio=0), [None])
        parts = [part.to_ndarray()[0] for frame in frames for part in resampler.resample(frame)]
    return np.concatenate(parts)


def faster_whisper(folder: str, threads: int, beam_size: int) -> Hear:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=threads)
    pipeline = BatchedInferencePipeline(model)

    def hear(file: str) -> str:
        segments, _ = pipeline.transcribe(file, language="en", beam_size=beam_size, batch_size=8)
        return "".join(segment.text for segment in segments)

    return hear


def openvino(folder: str, threads: int, beam_size: int) -> Hear:
    from openvino_genai import WhisperPipeline

    pipeline = WhisperPipeline(folder, "CPU", INFERENCE_NUM_THREADS=threads)
    options = {"language": "<|en|>", "task": "transcribe", "num_beams": beam_size}
    return lambda file: str(pipeline.generate(read_audio(file), **options))


def onnx_runtime(folder: str, threads: int, _beam_size: int) -> Hear:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if Path(folder, "joint.onnx").exists():
        from .run_parakeet import Parakeet

        model = Parakeet(Path(folder), options)
        return lambda file: model.hear(read_audio(file))
    if Path(folder, "step.onnx").exists():
        from .run_canary import Canary

        canary = Canary(Path(folder), options)
        return lambda file: canary.hear(read_audio(file))
    session = onnxruntime.InferenceSession(Path(folder, "model.onnx"), options)
    vocabulary = json.loads(Path(folder, "vocab.json").read_text(encoding="utf-8"))
    letters = {number: token for token, number in vocabulary.items() if not token.startswith("<")}

    def hear(file: str) -> str:
        samples = read_audio(file)
        samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        best = session.run(None, {"samples": samples[None]})[0][0].argmax(-1)
        return "".join(letters.get(n, "") for n, _ in itertools.groupby(best)).replace("|", " ")

    return hear


def whisper_cpp(folder: str, threads: int, beam_size: int) -> Hear:
    """The peak that is measured is that of its own process, which is larger than this one."""
    program = Path(sys.prefix).with_name("whisper-cpp") / "bin/whisper-cli"
    options = f"-l en -np -nt -bo 1 -bs {beam_size} -t {threads}".split()
    command = [str(program), "-m", f"{folder}/model.bin", *options]
    return lambda file: subprocess.check_output(
        [*command, file], text=True, stderr=subprocess.DEVNULL
    )


def main() -> None:
    runtime, folder, threads, beam_size, *files = sys.argv[1:]
    loaders = {
        "faster-whisper": faster_whisper,
        "OpenVINO": openvino,
        "ONNX Runtime": onnx_runtime,
        "whisper.cpp": whisper_cpp,
    }
    hear = loaders[runtime](folder, int(threads), int(beam_size))
    for file in files:
        print(json.dumps({"text": hear(file)}))


if __name__ == "__main__":
    main()
