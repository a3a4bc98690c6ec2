import ctypes
import json
import os
import pty
import re
import signal
import subprocess
import sys
import wave
from contextlib import suppress

import numpy as np
import pinna
import pytest
from common import SAMPLE, TINY, repeated, sample_bytes, write_rows
from serving import PINNA, command

TEXT = SAMPLE.with_suffix(".txt").read_text()


def run(*words):
    return subprocess.run([PINNA, *words, "-m", TINY], capture_output=True, text=True)


def test_a_corrected_file_is_left_alone(tmp_path):
    (tmp_path / "sample.srt").write_text("corrected")
    assert "skipping 1" in run(SAMPLE, "-o", tmp_path, "-f", "srt", "--skip-existing").stderr
    assert run(SAMPLE, "-o", tmp_path, "-f", "srt,txt", "--skip-existing").returncode == 0
    assert (tmp_path / "sample.srt").read_text() == "corrected"
    assert (tmp_path / "sample.txt").read_text() == command()
    assert "need -o" in run(SAMPLE, "--skip-existing").stderr


def test_a_text_keeps_its_spelling_and_what_is_not_spoken_is_marked(tmp_path):
    foreign = "Purple elephants juggle seventeen umbrellas."
    script = f"{foreign}\r\n\r\n{TEXT.upper()}"
    (tmp_path / "script.txt").write_text(script, encoding="utf-16")
    words = ["align", SAMPLE, "--text", tmp_path / "script.txt"]
    result = json.loads(run(*words, "-f", "json").stdout)
    assert result["text"].split() == script.split()
    assert [segment.get("alignment") for segment in result["segments"]][:2] == ["unspoken", None]
    heard = pinna.Transcriber(TINY).transcribe(SAMPLE, word_timestamps=True)
    assert result["segments"][-1]["end"] == pytest.approx(heard.segments[-1].end, abs=1e-3)
    assert json.loads(pinna.align(heard, script).render("json"))["segments"] == result["segments"]
    aligned = pinna.Transcriber(TINY).align(SAMPLE, script)
    assert json.loads(aligned.render("json"))["segments"] == result["segments"]
    assert run(*words).stdout.startswith(f"{foreign}\n\n")
    subtitles = run(*words, "-f", "srt")
    assert "5 words of the text are not spoken" in subtitles.stderr
    assert "WELCOME" in subtitles.stdout and "Purple" in subtitles.stdout


def convert(*words, **more):
    return subprocess.run([PINNA, "convert", *words], capture_output=True, text=True, **more)


def test_a_runs_json_converts_to_that_runs_own_files(tmp_path):
    formats = ["-f", "txt,json,jsonl,srt,vtt,tsv,ctm,rttm,md,manifest"]
    assert run(SAMPLE, "--speakers", "auto", *formats, "-o", tmp_path / "run").returncode == 0
    assert convert(tmp_path / "run/sample.json", *formats, "-o", tmp_path / "again").returncode == 0
    files = [{f.name: f.read_bytes() for f in (tmp_path / d).iterdir()} for d in ["run", "again"]]
    assert len(files[0]) == 10 and files[0] == files[1]


def test_an_edited_text_and_a_new_name_reach_the_subtitles(tmp_path):
    run(SAMPLE, "--speakers", "1", "-f", "json,md", "-o", tmp_path)
    stored, draft = tmp_path / "sample.json", tmp_path / "sample.md"
    draft.write_text(re.sub(r"SPEAKER\S*00", "Ann", draft.read_text().replace("Hello", "Howdy")))
    assert "<v Ann>Howdy" in convert(stored, "--text", draft, "-f", "vtt").stdout
    renamed = convert("-", "--rename", "SPEAKER_00=<b>", "-f", "vtt", input=stored.read_text())
    assert "<v &lt;b&gt;>Hello" in renamed.stdout
    assert "only SPEAKER_00" in convert(stored, "--rename", "Bob=Ann").stderr
    before = stored.read_bytes()
    refused = convert(stored, "--text", draft, "-o", stored, "--overwrite")
    assert refused.returncode == 1 and "would overwrite it" in refused.stderr
    assert stored.read_bytes() == before
    transcript = pinna.Transcript.from_json(stored.read_text()).corrected(draft.read_text())
    assert transcript.render("srt") == convert(stored, "--text", draft, "-f", "srt").stdout


def test_results_of_one_recording_each_get_a_file(tmp_path):
    def result(text):
        return {"file": "talk.wav", "segments": [{"start": 0, "end": 1, "text": text}]}

    rows = write_rows(tmp_path / "rows.jsonl", [result("One."), result("Two.")])
    other = write_rows(tmp_path / "talk.json", [result("Three.")])
    assert convert(rows, other, other, "-o", tmp_path / "out").returncode == 0
    written = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert written == {"talk.txt": "One.\n", "talk-2.txt": "Two.\n", "talk-3.txt": "Three.\n"}


def test_a_manifest_names_the_same_audio_after_a_corpus_job(tmp_path):
    stereo = ["-filter_complex", "pan=stereo|c0=0*c0|c1=c0", tmp_path / "right.wav"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", SAMPLE, *stereo], check=True)
    rows = [{"audio_filepath": "right.wav", "offset": 2, "channel": channel} for channel in (1, 2)]
    run("batch", write_rows(tmp_path / "m.jsonl", rows), "-o", tmp_path / "r.jsonl")
    again = convert(tmp_path / "r.jsonl", "-f", "manifest").stdout.splitlines()
    again = [json.loads(line) for line in again]
    assert {(row["audio_filepath"], row["channel"]) for row in again} == {("right.wav", 2)}
    assert min(row["offset"] for row in again) >= 2


def test_the_c_example_gives_the_commands_subtitles():
    words = [PINNA.with_name("transcribe_in_c"), TINY, SAMPLE]
    assert subprocess.check_output(words, text=True) == command("--format", "srt") + "\n"


def test_the_c_api_works_through_ctypes():
    library = ctypes.CDLL(PINNA.parents[1] / "lib/libpinna.so")
    library.pinna_last_error.restype = ctypes.c_char_p

    def made(function, *arguments, kind=ctypes.c_void_p):
        result = kind()
        assert function(*arguments, ctypes.byref(result)) == 0, library.pinna_last_error()
        return result

    options = made(library.pinna_options_new)
    for name, value in [(b"model", TINY.encode()), (b"language", b"en"), (b"step", b"3")]:
        assert library.pinna_options_set(options, name, value) == 0
    assert library.pinna_options_set(options, b"preload", b"encoder") == 0
    for name, value in [
        (b"beam_size", b"wide"),
        (b"vad", b"1"),
        (b"beam", b"2"),
        (b"preload", b"all"),
    ]:
        assert library.pinna_options_set(options, name, value) == 1
        assert name in library.pinna_last_error()
    assert library.pinna_options_set(options, None, None) == 1
    model = made(library.pinna_transcriber_new, options)
    nothing = ctypes.c_void_p(1)
    assert library.pinna_transcribe_file(model, b"absent.wav", None, ctypes.byref(nothing)) == 2
    assert nothing.value is None

    floats = np.frombuffer(sample_bytes(), np.int16) / np.float32(32768)
    samples = floats.tobytes(), ctypes.c_size_t(len(floats))
    transcript = made(library.pinna_transcribe_samples, model, *samples, 16000, 1, options)
    text = made(library.pinna_transcript_render, transcript, b"txt", kind=ctypes.c_char_p)
    assert b"welcome" in text.value
    assert library.pinna_transcript_complete(transcript) == 1
    library.pinna_free(text)
    library.pinna_transcript_free(transcript)

    job = made(library.pinna_submit_samples, model, *samples, 16000, 1, options)
    texts = []
    while text := made(library.pinna_job_next_text, job, 60000, kind=ctypes.c_char_p).value:
        texts.append(text.decode())
    assert " ".join(texts) + "\n" == command("--language", "en")
    assert made(library.pinna_job_wait, job, 0, kind=ctypes.c_int).value == 1
    done = ctypes.c_double()
    duration = made(library.pinna_job_progress, job, ctypes.byref(done), kind=ctypes.c_double)
    assert done.value == duration.value == len(floats) / 16000
    library.pinna_job_free(job)

    reader, writer = os.pipe()
    job = made(library.pinna_submit_file, model, f"/dev/fd/{reader}".encode(), options)
    assert made(library.pinna_job_wait, job, 0, kind=ctypes.c_int).value == 0
    assert library.pinna_job_cancel(job) == 0
    assert library.pinna_job_result(job, ctypes.byref(nothing)) == 8  # PINNA_CANCELLED
    library.pinna_job_free(job)
    os.close(writer)
    os.close(reader)

    named = made(library.pinna_options_new)
    assert library.pinna_options_set(named, b"speakers", b"1") == 0
    assert library.pinna_options_add_speaker(named, model, b"Ann", bytes(SAMPLE)) == 0
    job = made(library.pinna_submit_file, model, bytes(SAMPLE), named)
    transcript = made(library.pinna_job_result, job)
    text = made(library.pinna_transcript_render, transcript, b"txt", kind=ctypes.c_char_p)
    assert text.value.startswith(b"Ann: ")

    stream = made(library.pinna_stream_new, model, 16000, 1, options)
    assert made(library.pinna_stream_next, stream, 0, kind=ctypes.c_char_p).value == b""
    assert library.pinna_stream_push(stream, *samples) == library.pinna_stream_close(stream) == 0
    events = []
    while line := made(library.pinna_stream_next, stream, 60000, kind=ctypes.c_char_p).value:
        events.append(json.loads(line))
    assert "welcome" in " ".join(event.get("text", "") for event in events)
    library.pinna_stream_free(stream)
    library.pinna_transcriber_free(model)
    library.pinna_options_free(options)


def test_a_part_keeps_the_files_clock():
    part = json.loads(run(SAMPLE, "--offset", "4", "--duration", "3", "-f", "json").stdout)
    assert 4 <= part["segments"][0]["start"] < part["segments"][-1]["end"] <= 7
    assert "welcome" not in part["text"]
    assert part["duration"] == 7
    assert "before the offset" in run(SAMPLE, "--offset", "99").stderr


def test_detect_gives_the_language_and_all_the_speech(tmp_path):
    (tmp_path / "long.wav").write_bytes(repeated(40))
    found = json.loads(run("detect", tmp_path / "long.wav", "-f", "jsonl").stdout)
    assert found["language"] == "en" and found["language_probability"] > 0.5
    assert found["speech"][-1]["end"] == pytest.approx(found["duration"], abs=1)
    assert sum(span["end"] - span["start"] for span in found["speech"]) > 0.7 * found["duration"]
    in_python = pinna.Transcriber(TINY).detect(tmp_path / "long.wav")
    assert (in_python.language, len(in_python.speech)) == ("en", len(found["speech"]))


def test_the_bar_weighs_inputs_by_their_length_and_not_their_bytes(tmp_path):
    once = np.frombuffer(sample_bytes(), np.int16)
    for name, copies, channels in [("a.wav", 3, 8), ("b.wav", 12, 1)]:
        with wave.open(str(tmp_path / name), "wb") as file:
            file.setparams((channels, 2, 16000, 0, "NONE", ""))
            file.writeframes(np.tile(once, copies).repeat(channels))
    screen, terminal = pty.openpty()
    words = [PINNA, "-m", TINY, "--batch-size", "1", "-o", tmp_path / "out", tmp_path]
    shown = b""
    with subprocess.Popen(words, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError):  # The terminal has closed.
            while True:
                shown += os.read(screen, 4096)
    bars = np.array(re.findall(rb"(\d+)%  (\d+):(\d+) of audio[^\r]* left", shown), int)
    seconds = 60 * bars[:, 1] + bars[:, 2]
    assert bars[:, 0] == pytest.approx(100 * seconds / (15 * len(once) / 16000), abs=2)


def test_the_package_holds_the_command(tmp_path):
    words = [sys.executable, "-m", "pinna", "-q", "-m", TINY]
    name = tmp_path / os.fsdecode(b"\xff.mp3")
    name.symlink_to(SAMPLE)
    assert subprocess.check_output([*words, name], text=True) == command()
    assert subprocess.run([*words, "--beam"], capture_output=True).returncode == 2
    os.mkfifo(tmp_path / "stalled")
    with (
        subprocess.Popen([*words, tmp_path / "stalled"]) as process,
        (tmp_path / "stalled").open("w"),
    ):
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


def test_a_cached_model_is_listed_and_removed(tmp_path):
    def models(*words):
        environment = os.environ | {"HF_HUB_CACHE": str(tmp_path)}
        return subprocess.run([PINNA, "models", *words], env=environment, capture_output=True)

    for name in ["openai--whisper-tiny", "some--other"]:
        (tmp_path / f"models--{name}/refs").mkdir(parents=True)
        (tmp_path / f"models--{name}/refs/main").write_bytes(bytes(2000000))
    assert re.search(rb"openai/whisper-tiny +2  tiny\n", models().stdout)
    assert models("remove", "tiny").returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["models--some--other"]
    assert b"not in the cache" in models("remove", "tiny").stderr
    assert models("remove", "..").returncode == 1


def test_python_lists_and_removes_models(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    (tmp_path / "models--some--other/refs").mkdir(parents=True)
    (tmp_path / "models--some--other/refs/main").write_bytes(bytes(40))
    cached = [(each.name, each.cached_bytes) for each in pinna.list_models() if each.cached_bytes]
    assert cached == [("some/other", 40)]
    pinna.remove_model("some/other")
    assert not list(tmp_path.iterdir())


def test_bash_completes_commands_and_their_own_options():
    def completed(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); ((COMP_CWORD=$#-1)); _pinna; echo ${COMPREPLY[@]}'
        given = [SAMPLE.parents[1] / "src/cli/completion.bash", PINNA, *words]
        return subprocess.check_output(["bash", "-c", script, *given], text=True).split()

    assert completed("spea") == ["speakers"]
    assert completed("live", "--mic") == ["--microphone"]
    assert completed("talk.mp3", "--skip") == ["--skip-existing"]


def test_eval_breaks_its_figures_down(tmp_path):
    said = [("a", "de", "eins zwei"), ("b", "en", "one two"), ("c", "de", "drei vier")]
    rows = [{"path": name, "locale": code, "text": text} for name, code, text in said]
    heard = [{"file": name, "text": text.replace("drei", "frei")} for name, _, text in said]
    files = write_rows(tmp_path / "r.jsonl", heard), write_rows(tmp_path / "m.jsonl", rows)
    words = [PINNA, "eval", files[0], "--reference", files[1], "-f", "json", "--by"]
    for field in ["locale", "language"]:
        groups = json.loads(subprocess.check_output([*words, field]))["groups"]
        assert {name: group["wer"] for name, group in groups.items()} == {"de": 0.25, "en": 0}
    assert pinna.evaluate(*files, by="locale")["groups"] == groups
    assert b"no row has" in subprocess.run([*words, "age"], capture_output=True).stderr


def test_a_corpus_job_writes_subtitles_for_each_row(tmp_path):
    rows = [{"id": "../a", "path": str(SAMPLE)}, {"id": ".._a", "path": str(SAMPLE)}]
    manifest = write_rows(tmp_path / "m.jsonl", rows)
    run("batch", manifest, "-o", tmp_path / "r.jsonl", "--subtitle-dir", tmp_path / "subtitles")
    written = [path.read_text() for path in (tmp_path / "subtitles").iterdir()]
    assert written == [command("--format", "srt")] * 2
