import json
import subprocess
import sys
from pathlib import Path

SAMPLE = Path(__file__).parents[2] / "examples/sample.mp3"
TINY = "openai/whisper-tiny"


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def clips(count):
    return [
        {"id": i, "audio_filepath": str(SAMPLE), "offset": i / 10, "duration": 3}
        for i in range(count)
    ]


def run_python(program, **options):
    command = [sys.executable, "-B", "-c", program]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
