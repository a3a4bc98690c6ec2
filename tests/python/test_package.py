import ast
import http.server
import inspect
import itertools
import logging
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pinna
import pytest
from common import SAMPLE, TINY, clips, run_python, sample_bytes, write_rows

SAID = pinna.normalize(SAMPLE.with_suffix(".txt").read_text())


@pytest.fixture(scope="module")
def model():
    with pinna.Transcriber(TINY, device="cpu") as transcriber:
        yield transcriber


@pytest.fixture(scope="module")
def samples():
    return np.frombuffer(sample_bytes(22050), "<i2").astype(np.float32) / 32768, 22050


def test_transcribes_a_path_with_options(model):
    job = model.submit(SAMPLE, language="en", word_timestamps=True)
    streamed = list(job.segments())
    transcript = job.result()
    assert pinna.normalize(transcript.text) == SAID
    assert streamed == transcript.segments == list(job.segments())
    assert repr(streamed[0].words[0]).startswith("Word(start=")
    assert transcript.render("vtt").startswith("WEBVTT")
    assert model.options["precision"] == "int8"


def test_takes_arrays_of_any_usual_type_and_layout(model, samples):
    mono, rate = samples
    stereo = np.stack([mono, mono])
    arrays = [mono.astype(np.float64), (mono * 32767).astype(">i2"), stereo, stereo.T]
    arrays.append((mono * 127 + 128).astype(np.uint8))
    transcripts = model.transcribe_all(arrays, sample_rate=rate, language="en")
    assert [pinna.normalize(transcript.text) for transcript in transcripts] == [SAID] * 5
    assert model.transcribe(np.zeros(0)).text == ""


def test_a_stream_gives_the_transcript_of_its_samples(model, samples):
    mono, rate = samples
    stereo = np.stack([mono, mono], 1)
    with pinna.SampleStream(rate, channels=2) as stream:
        job = model.submit(stream, language="en")
        assert all(stream.push(chunk) for chunk in [stereo[:1], *np.array_split(stereo[1:], 50)])
        with pytest.raises(pinna.InvalidArgumentError, match="2 channels"):
            stream.push(stereo.T)
        assert not job.done()
    assert job.result() == model.transcribe(stereo, sample_rate=rate, language="en")


def test_transcribe_all_is_lazy_and_passes_the_inputs_own_exception_on(model):
    endless = (np.zeros(length) for length in itertools.count(0, 160))
    durations = [result.duration for result in itertools.islice(model.transcribe_all(endless), 3)]
    assert durations == [0, 0.01, 0.02]
    with pytest.raises(ZeroDivisionError):
        list(model.transcribe_all(np.zeros(1 // n) for n in (1, 0)))


def test_errors_are_exceptions(model):
    with pytest.raises(OSError, match="absent") as raised:
        model.transcribe("absent\udce9.wav")
    assert raised.value.code == "io"
    outcomes = list(model.transcribe_all([__file__, SAMPLE]))
    assert [type(outcome) for outcome in outcomes] == [pinna.BadAudioError, pinna.Transcript]
    for options in [{"language": "xx"}, {"task": "sing"}, {"sample_rate": 8000}]:
        with pytest.raises(pinna.InvalidArgumentError):
            model.transcribe(SAMPLE, **options)
    for options in [{"beams": 2}, {"hotwords": "one word"}, {"beam_size": 2.5}]:
        with pytest.raises(TypeError, match=next(iter(options))):
            model.transcribe(SAMPLE, **options)
    with pytest.raises(TypeError, match="int64"):
        model.transcribe([1, 2, 3])
    with pytest.raises(pinna.DeviceUnavailableError):
        pinna.Transcriber(TINY, device="cuda:99")


def test_other_threads_run_while_it_waits_and_ctrl_c_ends_the_wait(model, tmp_path):
    os.mkfifo(tmp_path / "pipe")

    def interrupt():
        with (tmp_path / "pipe").open("wb"):  # It opens only once the job is reading.
            os.kill(os.getpid(), signal.SIGINT)
            interrupted.wait()

    interrupted = threading.Event()
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        model.transcribe(tmp_path / "pipe")
    assert model.transcribe(SAMPLE).text
    interrupted.set()


def test_a_batch_lets_other_threads_run_and_survives_ctrl_c(model, tmp_path, caplog):
    manifest = write_rows(tmp_path / "m.jsonl", [*clips(12), {"path": "absent.wav"}])
    output = tmp_path / "out.jsonl"

    def interrupt():
        while not output.exists() or not output.stat().st_size:
            threading.Event().wait(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt), caplog.at_level(logging.WARNING):
        model.batch(manifest, output)
    assert "absent.wav" in caplog.text
    assert len(output.read_text().splitlines()) < 13
    end = model.batch(manifest, output)
    assert (end.done, end.failed, end.finished) == (12, 1, True)


@pytest.mark.parametrize("imports", ["pinna, torch", "torch, pinna"])
def test_shares_one_libtorch_with_torch(imports):
    finished = run_python(f"""import {imports}
threads = torch.get_num_threads()
model = pinna.Transcriber({TINY!r}, precision="f32", threads=1)
print(model.transcribe({str(SAMPLE)!r}).text)
assert torch.ones(2, requires_grad=True).sum().grad_fn and torch.get_num_threads() == threads
assert len({{line.split()[-1] for line in open("/proc/self/maps") if "libtorch_cpu" in line}}) == 1
unfinished = model.submit({str(SAMPLE)!r})""")
    assert (finished.returncode, finished.stderr) == (0, "")
    assert pinna.normalize(finished.stdout) == SAID


def test_refuses_another_torch_with_the_remedy(tmp_path):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").touch()
    (tmp_path / "torch/version.py").write_text("__version__ = '2.99.0'")
    message = run_python("import pinna", cwd=tmp_path).stderr
    assert "this is torch 2.99.0" in message
    assert "pip install torch==2." in message


def test_the_stubs_name_what_is_there():
    def public(thing):
        return {name for name in vars(thing) if not name.startswith("_")}

    def declared(body):
        names = [
            node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_")
            for node in body
        ]
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse((SAMPLE.parents[1] / "python/pinna/_native.pyi").read_text())
    assert declared(stub.body) == public(pinna._native)
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            typed = set(inspect.get_annotations(getattr(pinna._option_types, node.name, object)))
            assert declared(node.body) | typed == public(getattr(pinna._native, node.name))


def test_a_model_is_fetched_from_a_mirror_that_gives_plain_statuses(tmp_path):
    folder = pinna.pull(TINY)

    class Mirror(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = folder / self.path.rpartition("/")[2]
            if "/gated/" in self.path or not file.exists():
                return self.send_error(403 if "/gated/" in self.path else 404)
            self.send_response(200)
            self.send_header("X-Repo-Commit", "c" * 40)
            self.send_header("ETag", file.name)
            self.send_header("Content-Length", file.stat().st_size)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(file.read_bytes())

        do_GET = do_HEAD

    def pull(name):
        places = {"HF_ENDPOINT": f"http://127.0.0.1:{mirror.server_port}", "no_proxy": "127.0.0.1"}
        environment = os.environ | places | {"HF_HUB_CACHE": str(tmp_path)}
        words = [sys.executable, "-m", "pinna", "pull", name]
        return subprocess.run(words, env=environment, capture_output=True, text=True)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        fetched, refused = pull("some/model"), pull("some/gated")
        mirror.shutdown()
    snapshot = tmp_path / "models--some--model/snapshots" / ("c" * 40)
    assert fetched.stdout == f"{snapshot}\n", fetched.stderr
    assert (snapshot / "model.safetensors").exists()
    assert "cannot download config.json of some/gated: 403" in refused.stderr


def test_the_advice_on_another_torch_is_what_pip_can_install():
    remedy = pinna._libraries._remedy
    assert "`pip install torch==2.11.0`, or" in remedy("2.11.0")
    assert "`pip install torch==2.11.0`" in remedy("2.11.0+cu130")
    assert "/whl/cu130`" in remedy("2.11.0+cu130")
    assert "torch==" not in remedy("2.12.0a0+git1234567")
