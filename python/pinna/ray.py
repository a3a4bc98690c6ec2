"""Pinna on Ray Data: a model in each actor, on the GPU or the cores that Ray gave it."""

import json
from pathlib import Path
from typing import Any, Unpack

import ray
import ray.data

from . import _native
from ._corpus import merge
from ._errors import Error, InvalidArgumentError
from ._option_types import ModelOptions, TranscribeOptions
from ._options import StrPath
from ._transcriber import Transcriber

__all__ = ["Transcribe", "transcribe_corpus"]


def _load(model: StrPath | None, options: ModelOptions | None) -> Transcriber:
    cores = ray.get_runtime_context().get_assigned_resources().get("CPU", 1)
    # Ray shows an actor only its own GPUs, but may show all to one that has none.
    gpus = ",".join(f"cuda:{index}" for index, _ in enumerate(ray.get_gpu_ids()))
    chosen: ModelOptions = {"device": gpus or "cpu", "threads": max(1, int(cores))}
    chosen.update(options or {})
    return Transcriber(model, **chosen)


# Lists are stored as JSON text, since Arrow cannot infer a type if all lists in a block are empty.
_FAILED = {
    "transcript": "",
    "language": "",
    "complete": False,
    "gaps": "[]",
    "warnings": "[]",
    "error": "",
}


def _columns(outcome: _native.Transcript | Error) -> dict[str, Any]:
    if isinstance(outcome, Error):
        return _FAILED | {"error": str(outcome)}
    return {
        "transcript": outcome.text,
        "language": outcome.language,
        "complete": outcome.complete,
        "gaps": json.dumps(json.loads(outcome.render("jsonl"))["gaps"]),
        "warnings": json.dumps(outcome.warnings),
        "error": "",
    }


class Transcribe:
    """For `Dataset.map_batches`: adds transcript, language, complete, gaps, warnings and error."""

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        column: str = "path",
        sample_rate: int | None = None,
        model_options: ModelOptions | None = None,
        **options: Unpack[TranscribeOptions],
    ) -> None:
        self._transcriber = _load(model, model_options)
        self._column, self._sample_rate, self._options = column, sample_rate, options

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        outcomes = self._transcriber.transcribe_all(
            batch[self._column], sample_rate=self._sample_rate, **self._options
        )
        rows = [_columns(outcome) for outcome in outcomes]
        return batch | {name: [row[name] for row in rows] for name in _FAILED}


class _ShardWorker:
    def __init__(
        self, model: StrPath | None, model_options: ModelOptions | None, job: dict[str, Any]
    ) -> None:
        self._transcriber = _load(model, model_options)
        self._job = job

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        shard = (int(row["index"]), int(row["count"]))
        self._transcriber.batch(output=str(row["output"]), shard=shard, **self._job)
        return row


def _shard_count(record: Path, wanted: int | None, usual: int) -> int:
    """Returns the shard count that the first run recorded, whatever the cluster's size is now."""
    if not record.exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        record.with_suffix(".tmp").write_text(f"{wanted or usual}\n")
        record.with_suffix(".tmp").replace(record)
    count = int(record.read_text())
    if wanted not in (None, count):
        raise InvalidArgumentError(f"{record.parent} was begun with {count} shards, not {wanted}")
    return count


def transcribe_corpus(
    manifest: StrPath,
    output: StrPath,
    model: StrPath | None = None,
    *,
    workers: int,
    num_gpus: float = 0,
    num_cpus: int = 1,
    shards: int | None = None,
    retry_failed: bool = False,
    audio_root: StrPath = "",
    use_start_end: bool | None = None,
    model_options: ModelOptions | None = None,
    **options: Unpack[TranscribeOptions],
) -> _native.BatchProgress:
    """Runs `pinna batch` on a cluster with a shared file system. Call it again to resume.

    num_gpus and num_cpus are per worker. The shards, by default 4 per worker, are kept in the
    folder OUTPUT.shards.
    """
    if workers < 1 or (shards is not None and shards < 1):
        raise InvalidArgumentError("there must be at least one worker and one shard")
    manifest, output = Path(manifest).absolute(), Path(output).absolute()
    if model is not None and Path(model).is_dir():
        model = Path(model).absolute()
    folder = output.with_name(output.name + ".shards")
    count = _shard_count(folder / "count", shards, 4 * workers)
    paths = [_native.shard_output(folder / output.name, index, count) for index in range(count)]
    rows = [{"index": i, "count": count, "output": str(path)} for i, path in enumerate(paths)]
    job = {"manifest": manifest, "retry_failed": retry_failed, **options}
    job |= {
        "audio_root": audio_root and Path(audio_root).absolute(),
        "use_start_end": use_start_end,
    }
    ray.data.from_items(rows, override_num_blocks=count).map(
        _ShardWorker,
        fn_constructor_args=(model, model_options, job),
        compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
        num_cpus=num_cpus,
        num_gpus=num_gpus,
    ).materialize()
    return merge(manifest, paths, output)
