"""usage: run_transformers.py MODEL BEAM_SIZE FILE...

Decoding in f32 with Pinna's settings: English, and timestamps for Whisper.
"""

import json
import sys
from pathlib import Path

import numpy as np
import transformers

from .workloads import RATE, decode


def main() -> None:
    name, beam_size, *files = sys.argv[1:]
    transformers.logging.set_verbosity_error()
    processor = transformers.AutoProcessor.from_pretrained(name)
    whisper = transformers.AutoConfig.from_pretrained(name).model_type == "whisper"
    family = transformers.AutoModelForSpeechSeq2Seq if whisper else transformers.AutoModelForCTC
    model = family.from_pretrained(name, dtype="float32").requires_grad_(False)
    for file in files:
        samples = np.frombuffer(decode(Path(file), "f32le"), dtype=np.float32)
        inputs = processor(audio=samples, sampling_rate=RATE, return_tensors="pt")
        if whisper:
            tokens = model.generate(
                **inputs, language="en", return_timestamps=True, num_beams=int(beam_size)
            )
        else:
            tokens = model(**inputs).logits.argmax(-1)
        print(json.dumps({"text": processor.decode(tokens[0], skip_special_tokens=whisper)}))


if __name__ == "__main__":
    main()
