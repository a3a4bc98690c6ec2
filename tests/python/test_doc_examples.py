"""Runs the manual's shell and Python examples."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from common import SAMPLE, TINY, write_rows
from doc_blocks import PAGES, blocks
from serving import PINNA, serving

STAND_INS = [
    "openai/whisper-base",
    "openai/whisper-small",
    "nvidia/parakeet-tdt-0.6b-v3",
    "nvidia/parakeet-ctc-0.6b",
]
ARPA = "\\data\\\nngram 1=4\n\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 <unk>\n-1 hello\n\n\\end\\\n"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Every model that the manual names is whisper-tiny there."""
    tiny = Path(subprocess.check_output([PINNA, "pull", TINY], text=True).strip()).parents[1]
    cache = tmp_path_factory.mktemp("hub")
    for name in [TINY, *STAND_INS]:
        (cache / f"models--{name.replace('/', '--')}").symlink_to(tiny)
    path = f"{PINNA.parent}:{os.environ['PATH']}"
    return os.environ | {
        "HF_HUB_CACHE": str(cache),
        "HF_HUB_OFFLINE": "1",
        "PATH": path,
        "no_proxy": "127.0.0.1",
    }


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "recordings").mkdir()
    recordings = ["recordings/a.flac", "recordings/b.flac"]
    outputs = ["talk.mp3", "lecture.mp4", "meeting.wav", "alice.wav", *recordings]
    outputs += ["-ss", "0.5", "bob.wav"]  # Two speakers cannot have the same sample.
    subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-t", "4", "-i", SAMPLE, *outputs],
        cwd=folder,
        check=True,
    )
    draft = [PINNA, "--model", TINY, "talk.mp3", "--format", "json,md", "--output-dir", "."]
    subprocess.run(draft, cwd=folder, check=True)
    text = "Hello and welcome to this little test of speech recognition."
    for name, content in {"talk.txt": text, "hotwords.txt": "welcome", "lm.arpa": ARPA}.items():
        (folder / name).write_text(content)
    write_rows(
        folder / "corpus.jsonl", [{"audio_filepath": name, "text": text} for name in recordings]
    )
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, environment, inputs, tmp_path):
    folder = shutil.copytree(inputs, tmp_path / "work")
    for language, runs, code in blocks(page, "sh", "python"):
        if not runs:
            continue
        with serving() if ":8000" in code else contextlib.nullcontext() as server:
            program = code.replace(":8000", f":{server.port}") if server else code
            runner = [sys.executable] if language == "python" else ["bash", "-eo", "pipefail"]
            run = subprocess.run(
                [*runner, "-c", program],
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
                timeout=300,
            )
        assert run.returncode == 0, code + run.stderr
