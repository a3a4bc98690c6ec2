"""A corpus job's results and state of version 1 open whole."""

import json
import shutil
from pathlib import Path
from typing import Any

import pytest
from patterns import assert_same_words, json_values
from recordings import write_wav
from stored import FINISHED_JOB, KILLED_JOBS, LONG_SECONDS, RELEASES, SHARDED_JOB, windows_encoded
from workspace import run

RESULTS = "job/results.jsonl"


def restore(name: str, folder: Path, release: Path) -> Path:
    write_wav(folder / "long.wav", LONG_SECONDS)
    shutil.copytree(release / "killed" / name / "job", folder / "job")
    return folder / RESULTS


def clean_rows(job: Path) -> list[Any]:
    """As patterns. A new row's mark is of another kind."""
    rows = json_values((job / "clean.jsonl").read_text())
    return [row | {"audio_mark": "<text>"} if "audio_mark" in row else row for row in rows]


def files_below(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", KILLED_JOBS)
def test_a_killed_job_goes_on_from_its_saved_windows(
    name: str, folder: Path, release: Path
) -> None:
    results = restore(name, folder, release)
    finished = results.read_bytes().splitlines(keepends=True)
    windows = json.loads((release / "killed" / name / "windows.json").read_text())
    assert 0 < windows["saved"] < windows["in_long_row"]

    _, timings = run(folder, f"{KILLED_JOBS[name]} -o {RESULTS} --timings", status=1)

    assert windows_encoded(timings) == windows["in_long_row"] - windows["saved"]
    _long_row, *others = results.read_bytes().splitlines(keepends=True)
    assert sorted(others) == sorted(finished)
    assert_same_words(json_values(results.read_text()), clean_rows(release / "killed" / name))


def test_saved_text_reaches_the_results_and_a_failed_row_is_retried(
    folder: Path, release: Path
) -> None:
    results = restore("whisper", folder, release)
    file = max(folder.glob("job/results.jsonl.state/windows/*"), key=lambda f: f.stat().st_size)
    windows = json_values(file.read_text())
    for window in windows:  # The model writes no capitals, so only the file can give this word.
        segment = window["heard"]["segments"][0]
        word = segment["words"][0]
        segment["text"] = segment["text"].replace(word["text"], "SAVED", 1)
        word["text"] = "SAVED"
    file.write_text("".join("\n" + json.dumps(window) for window in windows))
    shutil.copy(folder / "short.wav", folder / "absent.wav")

    run(folder, f"{KILLED_JOBS['whisper']} -o {RESULTS} --retry-failed")

    long_row, _, retried, same_audio = json_values(results.read_text())
    words = [word["word"] for segment in long_row["segments"] for word in segment["words"]]
    assert long_row["text"].count("SAVED") == words.count("SAVED") == len(windows)
    assert (retried["id"], retried["text"]) == ("lost", same_audio["text"])


@pytest.mark.parametrize(
    ("name", "before", "after", "named"),
    [
        ("whisper", "--no-safeguards", "--no-safeguards --task translate", "task"),
        ("sensevoice", "hotwords.txt", "lexicon.txt", "hotwords"),
        ("sensevoice", "models/sensevoice", "models/wav2vec2", "model"),
    ],
)
def test_other_settings_are_refused(
    name: str, before: str, after: str, named: str, folder: Path, release: Path
) -> None:
    job = restore(name, folder, release).parent
    stored = files_below(job)
    line = KILLED_JOBS[name].replace(before, after)
    _, complaint = run(folder, f"{line} -o {RESULTS} --quiet", status=2)
    assert named in complaint
    assert files_below(job) == stored


@pytest.mark.parametrize("frames", ["", "--full-frames"])
def test_a_stored_shard_merges_with_a_new_one(frames: str, folder: Path, release: Path) -> None:
    shutil.copytree(release / "sharded/job", folder / "job")
    old, new = "job/results.0-of-2.jsonl", "job/results.1-of-2.jsonl"
    stored = (folder / old).read_text().splitlines()
    run(folder, f"{SHARDED_JOB} {frames} --beam-size 1 --shard 1/2 -o {new}")
    run(folder, f"merge {old} {new} --manifest clips.jsonl -o {RESULTS}")
    merged = (folder / RESULTS).read_text()
    assert set() < set(stored) < set(merged.splitlines())
    rows, clean = json_values(merged), clean_rows(release / "sharded")
    assert [row["audio_filepath"] for row in rows] == [row["audio_filepath"] for row in clean]
    if frames:  # Thinning changes a random model's words.
        assert_same_words(rows, clean)


@pytest.mark.parametrize("has_state", [True, False])
def test_a_job_that_began_greedy_stays_so(has_state: bool, folder: Path) -> None:
    run(folder, f"{SHARDED_JOB} --beam-size 1 -o greedy.jsonl")
    run(folder, f"{SHARDED_JOB} -o adaptive.jsonl")
    greedy = (folder / "greedy.jsonl").read_text()
    (folder / "greedy.jsonl").write_text(greedy.splitlines(keepends=True)[0])
    if not has_state:
        shutil.rmtree(folder / "greedy.jsonl.state")
    run(folder, f"{SHARDED_JOB} -o greedy.jsonl")
    assert (
        (folder / "greedy.jsonl").read_text() == greedy != (folder / "adaptive.jsonl").read_text()
    )
    _, complaint = run(folder, f"{SHARDED_JOB} --beam-size 1 -o adaptive.jsonl", status=2)
    assert "beam_size" in complaint


def test_a_finished_job_keeps_its_rows_and_knows_its_incomplete_one(folder: Path) -> None:
    shutil.copytree(RELEASES["9be239d"] / "finished/job", folder / "job")
    stored = (folder / RESULTS).read_text()
    line = f"{FINISHED_JOB} -o {RESULTS}"
    run(folder, line, status=3)
    assert (folder / RESULTS).read_text() == stored

    run(folder, f"{line} --retry-failed", status=3)
    clip, cut, _ = json_values((folder / RESULTS).read_text())
    assert (clip, cut["complete"]) == (json_values(stored)[0], False)
    shutil.copy(folder / "speech.mp3", folder / "cut.mp3")
    shutil.copy(folder / "stereo.wav", folder / "short.wav")
    run(folder, f"{line} --no-start-end")
    clip, cut, whole = json_values((folder / RESULTS).read_text())
    assert (clip["duration"], cut["text"]) == (2, whole["text"])


def test_a_job_with_a_tuned_model_goes_on(folder: Path, release: Path) -> None:
    shutil.copytree(release / "sharded/job", folder / "job")
    tuned = shutil.copytree(folder / "models/whisper", folder / "tuned") / "generation_config.json"
    tuned.write_text(json.dumps(json.loads(tuned.read_text()) | {"language": "de"}))
    line = SHARDED_JOB.replace("models/whisper", "tuned") + " --shard 0/2"
    run(folder, f"{line} -o job/results.0-of-2.jsonl")
