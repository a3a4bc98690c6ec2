"""Encoded files of version 1 open whole."""

import json
import shutil
from pathlib import Path

import pytest
from patterns import assert_matches, assert_same_words, json_values
from stored import ENCODED, EXACT
from workspace import run


def copy_of(name: str, folder: Path, release: Path) -> Path:
    (file,) = (release / "encoded" / name).glob("*.safetensors")
    (folder / "encoded").mkdir()
    return Path(shutil.copy(file, folder / "encoded"))


def transcript_of(name: str, release: Path) -> str:
    return (release / "encoded" / name / "transcript.json").read_text()


@pytest.mark.parametrize("name", ENCODED)
def test_decodes_to_the_transcript_of_the_release(name: str, folder: Path, release: Path) -> None:
    copy_of(name, folder, release)
    (folder / ENCODED[name].recording).unlink(missing_ok=True)
    is_cut = ENCODED[name].recording == "cut.mp3"
    line = ENCODED[name].decode("encoded") + " --beam-size 1" * (name == "whisper")
    printed, _ = run(folder, line, status=3 if is_cut else 0)
    assert json.loads(printed)["segments"][0]["words"]
    assert_same_words(json_values(printed), json_values(transcript_of(name, release)))


def test_whispers_samples_serve_its_safeguards(folder: Path, release: Path) -> None:
    """Hotwords this strong put the text in doubt, and the samples seed its draws."""
    copy_of("whisper_channel", folder, release)
    (folder / "pairs.txt").write_text("".join(f"{a} {b}\n" for a in "abcdefgh" for b in "abcdefgh"))
    options = f"-m models/whisper {EXACT} --hotwords pairs.txt --hotword-boost 10"
    heard, _ = run(folder, f"stereo.wav {ENCODED['whisper_channel'].encoding} {options}")
    assert run(folder, f"decode encoded {options}")[0] == heard != "\n"


def test_emissions_need_no_weights(folder: Path, release: Path) -> None:
    copy_of("wav2vec2", folder, release)
    weights = shutil.ignore_patterns("*.safetensors")
    shutil.copytree(folder / "models/wav2vec2", folder / "bare", ignore=weights)
    printed, _ = run(folder, "decode encoded -m bare -f jsonl")
    assert json.loads(printed)["text"] == json.loads(transcript_of("wav2vec2", release))["text"]


def test_other_weights_are_refused(folder: Path, release: Path) -> None:
    copy_of("parakeet_tdt", folder, release)
    weights = (
        shutil.copytree(folder / "models/parakeet_tdt", folder / "other") / "model.safetensors"
    )
    content = weights.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    weights.write_bytes(content[:start] + bytes(len(content) - start))
    printed, _ = run(folder, "decode encoded -m other -f jsonl", status=1)
    assert_matches(json.loads(printed), {"error": {"code": "bad_model"}})


def test_encoding_again_leaves_the_file_alone(folder: Path, release: Path) -> None:
    file = copy_of("sensevoice", folder, release)
    before = file.read_bytes()  # A new one would name the recording's new path.
    run(folder, ENCODED["sensevoice"].encode("encoded"))
    assert list(file.parent.iterdir()) == [file] and file.read_bytes() == before
