import json
import os
import signal
import threading
import time

import pinna.ray
import psutil
import pytest
import ray
from common import SAMPLE, TINY, clips, write_rows


@pytest.fixture(scope="module", autouse=True)
def cluster():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray.init(
        "local",
        num_cpus=2,
        num_gpus=0,
        include_dashboard=False,
        object_store_memory=200 << 20,
        _node_ip_address="127.0.0.1",
    )
    yield
    ray.shutdown()


def kill_a_worker_midway(folder, killed):
    """One of this cluster's, once it has written some of its shard."""
    while not killed:
        time.sleep(0.02)
        for process in psutil.Process().children(recursive=True):
            try:
                files = [file.path for file in process.open_files()]
            except psutil.Error:
                continue
            outputs = [f for f in files if f.startswith(str(folder)) and f.endswith(".jsonl")]
            if any(os.stat(output).st_size for output in outputs):  # noqa: PTH116
                process.send_signal(signal.SIGKILL)
                killed.append(process.pid)
                return


def test_equals_a_single_run_though_a_worker_is_killed(tmp_path):
    manifest = write_rows(tmp_path / "m.jsonl", clips(30))
    pinna.Transcriber(TINY).batch(manifest, tmp_path / "single.jsonl", language="en")
    output, killed = tmp_path / "out.jsonl", []
    folder = tmp_path / "out.jsonl.shards"
    threading.Thread(target=kill_a_worker_midway, args=(folder, killed), daemon=True).start()
    options = {"language": "en", "model_options": {"batch_size": 1}}
    end = pinna.ray.transcribe_corpus(manifest, output, TINY, workers=2, shards=3, **options)
    assert killed
    assert (end.done, end.failed) == (30, 0)
    assert output.read_text() == (tmp_path / "single.jsonl").read_text()

    write_rows(manifest, clips(31))
    assert pinna.ray.transcribe_corpus(manifest, output, TINY, workers=1, **options).done == 31
    assert len(list(folder.glob("*.jsonl"))) == 3


def test_adds_columns_to_a_dataset(tmp_path):
    (tmp_path / "cut.mp3").write_bytes(SAMPLE.read_bytes()[: SAMPLE.stat().st_size // 2])
    paths = [SAMPLE, "absent.wav", tmp_path / "cut.mp3"]
    rows = (
        ray.data.from_items([{"path": str(path)} for path in paths], override_num_blocks=1)
        .map_batches(
            pinna.ray.Transcribe,
            fn_constructor_args=[TINY],
            compute=ray.data.ActorPoolStrategy(size=1),
        )
        .take_all()
    )
    said = SAMPLE.with_suffix(".txt").read_text()
    assert pinna.normalize(rows[0]["transcript"]) == pinna.normalize(said)
    assert [row["language"] for row in rows] == ["en", "", "en"]
    assert [row["complete"] for row in rows] == [True, False, False]
    assert json.loads(rows[2]["gaps"])[-1]["reason"] == "unreadable"
    assert "absent.wav" in rows[1]["error"]
