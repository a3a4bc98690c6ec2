import base64
import itertools
import json
import pickle
import random
import subprocess
import wave

import numpy as np
import openai
import pinna
import pytest
from common import SAMPLE, TINY, sample_bytes, write_rows
from openai.types import audio
from pyannote.core import Annotation, Segment
from pyannote.metrics.diarization import DiarizationErrorRate
from serving import PINNA, serving

pytestmark = pytest.mark.filterwarnings("ignore:'uem' was approximated")


def write_talk(path, speakers):
    """A is the sample's voice, and B the same at a lower pitch."""
    with wave.open(str(path), "wb") as writer:
        writer.setparams((1, 2, 16000, 0, "NONE", ""))
        for speaker in speakers:
            writer.writeframes(sample_bytes(16000 if speaker == "A" else 21333) + bytes(16000))
    return path


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    return write_talk(tmp_path_factory.mktemp("talk") / "talk.wav", "ABA")


def test_the_package_names_a_known_voice(talk):
    model = pinna.Transcriber(TINY)
    known = pickle.loads(pickle.dumps(model.learn_speaker("Ann", SAMPLE)))
    transcript = model.transcribe(talk, speakers=2, known_speakers=[known])
    assert [speaker.name for speaker in transcript.speakers] == ["Ann", "SPEAKER_00"]
    assert transcript.segments[-1].words[-1].speaker == transcript.turns[-1].speaker == "Ann"
    with pytest.raises(pinna.BadAudioError, match="less than 2 s"):
        model.learn_speaker("Ann", np.frombuffer(sample_bytes(16000), np.int16)[:24000])


def test_it_is_the_command_also_where_a_folder_has_its_name(talk, tmp_path):
    def run(*words):
        return subprocess.run([PINNA, *words], cwd=tmp_path, capture_output=True, text=True)

    turns = run("speakers", talk, "--speaker-sample", f"Ann={SAMPLE}").stdout
    assert {line.split()[7] for line in turns.splitlines()} == {"Ann", "SPEAKER_00"}
    (tmp_path / "speakers").mkdir()
    write_talk(tmp_path / "speakers/a.wav", "A")
    assert run("-q", "speakers", talk, "--speaker-sample", f"Ann={SAMPLE}").stdout == turns


def test_the_extension_of_an_output_file_decides_its_format(talk, tmp_path):
    words = ["speakers", talk, "--format", "jsonl", "--output-file", tmp_path / "a.rttm"]
    run = subprocess.run([PINNA, *words], capture_output=True, text=True, check=True)
    assert "not --format" in run.stderr
    assert (tmp_path / "a.rttm").read_text().startswith("SPEAKER talk 1 ")


def test_a_stopped_corpus_job_resumes_with_the_same_labels(tmp_path):
    manifest = write_rows(
        tmp_path / "m.jsonl", [{"path": str(write_talk(tmp_path / "a.wav", "AB" * 6))}]
    )
    model = pinna.Transcriber(TINY, batch_size=1, device="cpu")
    model.batch(manifest, tmp_path / "clean.jsonl", speakers=2)

    def stop_midway(_):
        if list(tmp_path.glob("out.jsonl.state/windows/*")):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        model.batch(manifest, tmp_path / "out.jsonl", speakers=2, on_progress=stop_midway)
    with pytest.raises(pinna.InvalidArgumentError, match="speakers was"):
        model.batch(manifest, tmp_path / "out.jsonl")
    model.batch(manifest, tmp_path / "out.jsonl", speakers=2)
    assert (tmp_path / "out.jsonl").read_text() == (tmp_path / "clean.jsonl").read_text()
    turns = json.loads((tmp_path / "out.jsonl").read_text())["turns"]
    assert {turn["speaker"] for turn in turns} == {"SPEAKER_00", "SPEAKER_01"}


def test_the_official_client_gets_diarized_json(talk):
    reference = "data:audio/mpeg;base64," + base64.b64encode(SAMPLE.read_bytes()).decode()
    with serving() as server:
        client = openai.OpenAI(base_url=server.url + "/v1", api_key="none", max_retries=0)

        def create(references=(reference,), **options):
            return client.audio.transcriptions.create(
                model="gpt-4o-transcribe-diarize",
                file=talk,
                response_format="diarized_json",
                chunking_strategy="auto",
                known_speaker_names=["Ann"],
                known_speaker_references=references,
                **options,
            )

        reply = audio.TranscriptionDiarized.model_validate(create().to_dict())
        assert {segment.speaker for segment in reply.segments} == {"Ann", "A"}
        assert " ".join(segment.text for segment in reply.segments) == reply.text
        events = [
            event.to_dict()
            for event in create(stream=True)
            if event.type == "transcript.text.segment"
        ]
        assert events == [segment.to_dict() for segment in reply.segments]
        for wrong in [str(SAMPLE), "data:;base64,?", "data:;base64,bm8="]:
            with pytest.raises(openai.BadRequestError) as raised:
                create([wrong])
            assert raised.value.param == "known_speaker_references"


def test_live_captions_have_speakers(talk):
    words = [PINNA, "live", talk, "--model", TINY, "--language", "en", "--step", "4"]
    lines = subprocess.check_output([*words, "--speaker-sample", f"Ann={SAMPLE}"], text=True)
    names = [line.split(":")[0] for line in lines.splitlines()]
    assert [name for name, _ in itertools.groupby(names)] == ["Ann", "SPEAKER_00", "Ann"]


def test_the_official_client_gets_the_speakers_of_a_session(talk):
    with serving("--language", "en") as server:
        client = openai.OpenAI(base_url=server.url + "/v1", api_key="none")
        with client.realtime.connect(extra_query={"intent": "transcription"}) as connection:
            wanted = {
                "format": {"type": "audio/pcm", "rate": 16000},
                "transcription": {"model": "gpt-4o-transcribe-diarize"},
                "turn_detection": None,
            }
            connection.session.update(session={"type": "transcription", "audio": {"input": wanted}})
            sound = base64.b64encode(talk.read_bytes()[44:]).decode()
            connection.input_audio_buffer.append(audio=sound)
            connection.input_audio_buffer.commit()
            segments = []
            while not (event := connection.recv()).type.endswith(".completed"):
                assert not {"warnings", "error"} & set(event.to_dict())
                if event.type.endswith(".segment"):
                    segments.append(type(event).model_validate(event.to_dict()))
    assert [name for name, _ in itertools.groupby(s.speaker for s in segments)] == ["A", "B", "A"]
    assert " ".join(segment.text for segment in segments) == event.transcript


@pytest.mark.parametrize("collar", [0, 0.25])
@pytest.mark.parametrize("said, heard", [(1, 3), (4, 4), (9, 6)])
def test_the_error_rate_agrees_with_pyannotes(tmp_path, said, heard, collar):
    chance = random.Random(said)

    def annotation(count, name):
        turns = Annotation(uri="a")
        for speaker in range(count):
            edges = sorted(chance.sample(range(6000), 16))
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                turns[Segment(start / 100, end / 100), speaker] = f"{name}{speaker}"
        (tmp_path / f"{name}.rttm").write_text(turns.to_rttm())
        return turns

    theirs = DiarizationErrorRate(2 * collar)(
        annotation(said, "a"), annotation(heard, "b"), detailed=True
    )
    ours = pinna.evaluate_speakers(tmp_path / "b.rttm", tmp_path / "a.rttm", collar)
    assert [ours[kind] for kind in ["der", "missed", "false_alarm", "confusion"]] == pytest.approx(
        [
            theirs[kind]
            for kind in ["diarization error rate", "missed detection", "false alarm", "confusion"]
        ],
        abs=1e-4,
    )
