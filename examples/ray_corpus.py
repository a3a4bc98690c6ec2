"""Transcribe a corpus on Ray, with a model on each GPU, or else on each two cores.

usage: ray_corpus.py MANIFEST RESULTS.jsonl [MODEL]
"""

import sys

import pinna.ray
import ray


def main(manifest: str, output: str, model: str = "openai/whisper-small") -> None:
    ray.init()
    resources = ray.cluster_resources()
    gpus, cores = int(resources.get("GPU", 0)), int(resources["CPU"])
    workers = gpus or max(1, cores // 2)
    summary = pinna.ray.transcribe_corpus(
        manifest,
        output,
        model,
        workers=workers,
        num_gpus=1 if gpus else 0,
        num_cpus=max(1, cores // workers),
    )
    print(f"{summary.done} done, {summary.incomplete} of them incomplete, {summary.failed} failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
