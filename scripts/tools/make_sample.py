"""Make examples/sample.mp3: synthetic speech in Piper's public-domain LJ Speech voice.

Needs `pip install piper-tts huggingface_hub`, and ffmpeg on the PATH. The voice differs a little
each time, so run the tests afterwards.
"""

import subprocess
import tempfile
import wave
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def main() -> None:
    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", VOICE))
    sentences = (EXAMPLES / "sample.txt").read_text().splitlines()
    rate = voice.config.sample_rate
    with tempfile.NamedTemporaryFile(suffix=".wav") as speech:
        with wave.open(speech.name, "wb") as out:
            out.setparams((1, 2, rate, 0, "NONE", ""))
            # The voice starts at once, and a recording that does so sounds cut off.
            out.writeframes(b"\0\0" * (rate * 3 // 10))
            for sentence in sentences:
                for chunk in voice.synthesize(sentence, SynthesisConfig(length_scale=1.1)):
                    out.writeframes(chunk.audio_int16_bytes)
                out.writeframes(b"\0\0" * (rate * 6 // 10))
        encode = ["ffmpeg", "-v", "error", "-y", "-i", speech.name, "-b:a", "40k", "-bitexact"]
        subprocess.run([*encode, EXAMPLES / "sample.mp3"], check=True)


if __name__ == "__main__":
    main()
