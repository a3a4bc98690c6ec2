"""The Python package's names, options and results."""

import json
import logging
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pinna
import pytest
from recordings import tones
from workspace import DATA

WHISPER = DATA / "models/whisper"
SPEECH = DATA / "inputs/speech.mp3"
PLAIN = {"vad": False, "safeguards": False}
MODEL_OPTIONS = {
    "device": "cpu",
    "encoder_device": "cpu",
    "decoder_device": "cpu",
    "precision": "f32",
    "batch_size": 2,
    "threads": 1,
    "memory_limit": 8 << 30,
    "interleave": 2,
    "graphs": False,
    "lm": DATA / "models/gpt2",
    "lm_device": "cpu",
    "staged": True,
}
WHISPER_OPTIONS = {
    "language": "de,fr",
    "language_per_window": True,
    "task": "translate",
    "timestamps": False,
    "word_timestamps": True,
    "vad": False,
    "safeguards": False,
    "beam_size": 2,
    "prompt": "a b",
    "hotwords": ["ab"],
    "hotword_boost": 2,
    "split_channels": True,
    "lm_weight": 0.25,
    "word_bonus": 0.5,
    "nbest": 2,
}
CTC_OPTIONS = {
    "vad_threshold": 0.4,
    "channel": 1,
    "beam_threshold": 30,
    "lexicon": ("w1", "w3", "w5", "w7"),
    "itn": False,
}
ERRORS = {
    "Error": ("internal", Exception),
    "InvalidArgumentError": ("invalid_argument", ValueError),
    "FileError": ("io", OSError),
    "BadAudioError": ("bad_audio", Exception),
    "BadModelError": ("bad_model", Exception),
    "DownloadError": ("download_failed", Exception),
    "DeviceUnavailableError": ("device_unavailable", Exception),
    "OutOfMemoryError": ("out_of_memory", MemoryError),
    "CancelledError": ("cancelled", Exception),
}


@pytest.fixture(scope="module")
def model() -> Iterator[pinna.Transcriber]:
    with pinna.Transcriber(str(WHISPER), device="cpu", precision="f32", threads=1) as loaded:
        yield loaded


def test_names() -> None:
    results = ["Alternative", "BatchProgress", "NbestList", "Segment", "Transcript", "Word"]
    classes = ["Job", "ModelOptions", "TranscribeOptions", "Transcriber"]
    functions = ["devices", "evaluate", "merge", "normalize", "pull"]
    assert {*ERRORS, *results, *classes, *functions} <= set(pinna.__all__)
    assert re.fullmatch(r"\d+\.\d+\.\d+", pinna.__version__)
    assert MODEL_OPTIONS.keys() <= pinna.ModelOptions.__optional_keys__
    assert {*WHISPER_OPTIONS, *CTC_OPTIONS} <= pinna.TranscribeOptions.__optional_keys__
    for name, (code, builtin) in ERRORS.items():
        error = getattr(pinna, name)("why")
        assert isinstance(error, pinna.Error) and isinstance(error, builtin) and error.code == code


def test_every_option_and_result_of_whisper() -> None:
    stereo = np.stack([tones(2), tones(2, 1)], 1)
    with pinna.Transcriber(model=WHISPER, **pinna.ModelOptions(**MODEL_OPTIONS)) as model:
        transcript = model.transcribe(audio=stereo, **pinna.TranscribeOptions(**WHISPER_OPTIONS))
        assert model.transcribe(stereo.T, **WHISPER_OPTIONS).text == transcript.text
        resolved = {"encoder_device": "", "decoder_device": "", "lm_device": ""}
        paths = {"model": str(WHISPER), "lm": str(MODEL_OPTIONS["lm"])}
        assert (MODEL_OPTIONS | resolved | paths).items() <= model.options.items()

    assert isinstance(transcript, pinna.Transcript)
    assert (transcript.duration, transcript.warnings) == (2, [])
    assert transcript.language in ("de", "fr")
    assert {segment.channel for segment in transcript.segments} == {1, 2}
    segment = transcript.segments[0]
    assert isinstance(segment, pinna.Segment) and segment.text in transcript.text
    assert 0 <= segment.start < segment.end <= 2 and segment.avg_logprob < 0
    assert segment.language in ("de", "fr") and segment.emotion == segment.event == ""
    assert segment.tokens and segment.temperature == 0 and 0 <= segment.no_speech_prob < 1
    word = segment.words[0]
    assert isinstance(word, pinna.Word) and segment.text.startswith(word.text)
    assert segment.start == word.start <= word.end and 0 < word.probability <= 1
    readings = transcript.nbest[0]
    assert isinstance(readings, pinna.NbestList)
    assert (readings.start, readings.end, readings.channel) == (0, 2, 1)
    best = readings.alternatives[0]
    assert isinstance(best, pinna.Alternative) and best.words == len(best.text.split())
    assert best.score == pytest.approx(best.acoustic + 0.25 * best.lm + 0.5 * best.words, abs=1e-3)
    assert segment == transcript.segments[0] != transcript.segments[-1]
    assert repr(word).startswith("Word(") and word.text in repr(transcript)

    assert json.loads(transcript.render("json"))["file"] == "-"
    assert json.loads(transcript.render("jsonl", "a.wav"))["file"] == "a.wav"
    assert transcript.render(format="ctm", file="a.wav").startswith("a 1 ")
    assert segment.text in transcript.render("txt")
    assert transcript.render("tsv").startswith("start\tend\ttext")
    assert transcript.render("vtt").startswith("WEBVTT")
    narrow = transcript.render("srt", max_line_width=8, max_lines=1, max_cue_seconds=1)
    assert narrow.count("-->") > transcript.render("srt").count("-->")


def test_options_and_tags_of_sensevoice() -> None:
    model = pinna.Transcriber(DATA / "models/sensevoice", device="cpu", precision="auto")
    transcript = model.transcribe(SPEECH, language=None, prompt=None, **CTC_OPTIONS)
    assert set() < set(transcript.text.split()) <= set(CTC_OPTIONS["lexicon"])
    assert (transcript.segments[0].emotion, transcript.segments[0].event) == ("happy", "speech")
    assert model.options["precision"] == "int8"
    model.close()
    with pytest.raises(pinna.InvalidArgumentError):
        model.transcribe(SPEECH)


def test_a_file_that_is_cut_short(model: pinna.Transcriber, folder: Path) -> None:
    cut = model.transcribe(folder / "cut.mp3", **PLAIN)
    assert (cut.complete, [gap.reason for gap in cut.gaps]) == (False, ["unreadable"])
    (folder / "cut.txt").write_text("cut.mp3")
    assert model.batch(folder / "cut.txt", folder / "cut.jsonl", **PLAIN).incomplete == 1


def test_a_stream_that_an_exception_ends(model: pinna.Transcriber) -> None:
    with pytest.raises(OSError), pinna.SampleStream() as stream:
        job = model.submit(stream, **PLAIN)
        stream.push(tones(1))
        raise OSError
    assert not job.result().complete


def test_jobs(model: pinna.Transcriber) -> None:
    job = model.submit(audio=tones(3), sample_rate=16000, **PLAIN)
    assert isinstance(job, pinna.Job)
    assert list(job.segments()) == job.result(timeout=300).segments != []
    assert job.done()

    job = model.submit(np.tile(tones(3), 400), **PLAIN)  # Far more than can be done by now.
    job.cancel()
    with pytest.raises(pinna.CancelledError):
        job.result()

    audios = [SPEECH, "absent.wav", DATA / "inputs/hotwords.txt"]
    outcomes = model.transcribe_all(audios=audios, sample_rate=None, **PLAIN)
    kinds = [pinna.Transcript, pinna.FileError, pinna.BadAudioError]
    assert [type(outcome) for outcome in outcomes] == kinds


def test_errors(model: pinna.Transcriber, tmp_path: Path) -> None:
    with pytest.raises(pinna.InvalidArgumentError):
        model.transcribe(SPEECH, language="xx")
    with pytest.raises(TypeError):
        model.transcribe(SPEECH, no_such_option=1)
    with pytest.raises(pinna.BadModelError):
        pinna.Transcriber(tmp_path)
    with pytest.raises(pinna.DeviceUnavailableError):
        pinna.Transcriber(WHISPER, device="cuda:99")
    with pytest.raises(pinna.OutOfMemoryError):
        pinna.Transcriber(WHISPER, device="cpu", memory_limit=1).transcribe(SPEECH)


def test_corpus(model: pinna.Transcriber, folder: Path, caplog: pytest.LogCaptureFixture) -> None:
    manifest, shards = folder / "clips.jsonl", [folder / "0.jsonl", folder / "1.jsonl"]
    reports: list[pinna.BatchProgress] = []
    first = model.batch(manifest, shards[0], shard=(0, 2), on_progress=reports.append, **PLAIN)
    assert isinstance(first, pinna.BatchProgress) and isinstance(reports[0], pinna.BatchProgress)
    assert first.finished and 0 < first.done == first.total < 4
    assert first.failed == first.earlier == first.seconds_left == 0
    assert first.audio_seconds >= 1 and first.elapsed_seconds > 0
    model.batch(manifest=str(manifest), output=str(shards[1]), shard=(1, 2), **PLAIN)
    assert (
        pinna.merge(manifest=manifest, shards=iter(shards), output=folder / "all.jsonl").done == 4
    )

    faulty = (folder / "faulty.csv", folder / "faulty.jsonl")
    with caplog.at_level(logging.WARNING, "pinna"):
        assert model.batch(*faulty, **PLAIN).failed == 1
    assert any(each.name == "pinna" and "absent.wav" in each.message for each in caplog.records)
    shutil.copy(folder / "short.wav", folder / "absent.wav")
    again = model.batch(*faulty, retry_failed=True, **PLAIN)
    assert (again.done, again.failed, again.earlier) == (2, 0, 1)


def test_functions_that_need_no_model() -> None:
    heard, said = DATA / "inputs/heard.jsonl", DATA / "inputs/said.jsonl"
    assert pinna.evaluate(heard, said)["wer"] == 0.5
    scores = pinna.evaluate(results=heard, reference=said, normalizer="english", worst=1)
    assert scores["wer"] == 0.4 and [row["name"] for row in scores["worst"]] == ["cat"]
    assert pinna.normalize("Twenty  Mats.") == "twenty mats"
    assert pinna.normalize("Twenty  Mats.", "none") == "Twenty Mats."
    assert pinna.normalize(text="Twenty  Mats.", normalizer="english") == "20 mats"
    assert pinna.pull(model=WHISPER) == pinna.pull(str(WHISPER)) == WHISPER
    assert pinna.devices()[0] == "cpu"
