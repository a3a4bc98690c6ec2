"""Compare Pinna with other runtimes on NeMo-style manifests of English speech."""

import argparse
import os
from pathlib import Path

from . import (
    accuracy,
    chart,
    corpus,
    counts,
    encoders,
    feed,
    hotwords,
    interfaces,
    kernel_shares,
    language_models,
    live,
    models,
    precision,
    recordings,
    robustness,
    server,
    speakers,
    speed,
    stalls,
    subtitles,
    thinning,
)
from .workloads import ROOT, read_manifest, sample_clips


def main() -> None:
    data = ROOT.parent / "shared" / "data"
    jazz = data / "nonspeech/vibe_ace_jazz.ogg"
    languages = data / "languages.jsonl"
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="scripts/bench kernels times the kernels alone, and scripts/bench traffic counts"
        " what a GPU would be asked to do.",
    )
    parser.add_argument(
        "what",
        nargs="?",
        choices=[
            "speed",
            "shares",
            "accuracy",
            "precision",
            "thinning",
            "search",
            "interfaces",
            "memory",
            "recordings",
            "robustness",
            "models",
            "hotwords",
            "lm",
            "encoders",
            "feed",
            "counts",
            "corpus",
            "server",
            "stalls",
            "speakers",
            "live",
            "streams",
            "subtitles",
            "chart",
        ],
        default="speed",
    )
    parser.add_argument("--model", help="in place of whisper-base, and of the others for speed")
    parser.add_argument("--clips", type=Path, help="run as separate files")
    parser.add_argument(
        "--long", type=Path, help="joined into ten minutes; run whole for precision"
    )
    parser.add_argument(
        "--languages",
        type=Path,
        default=languages if languages.exists() else None,
        help='rows with a "language", for precision, thinning, models and subtitles',
    )
    parser.add_argument(
        "--music",
        type=Path,
        default=jazz if jazz.exists() else None,
        help="mixed into the recordings",
    )
    parser.add_argument("--arpa", type=Path, default=data / "lm/3gram.arpa.gz", help="for lm")
    parser.add_argument(
        "--conversations",
        type=Path,
        default=data / "speakers.jsonl",
        help="rows with an rttm_filepath and num_speakers, for speakers",
    )
    parser.add_argument(
        "--talk",
        type=Path,
        default=data / "talks/bush_columbia.flac",
        help="for live; subtitles takes its whole folder",
    )
    parser.add_argument(
        "--call", type=Path, default=data / "speakers/sales-call.opus", help="for subtitles"
    )
    parser.add_argument("--seconds", type=int, default=600, help="of the long recording, for live")
    parser.add_argument("--seed", type=int, default=0, help="the first, for robustness")
    parser.add_argument("--count", type=int, default=200, help="of compositions, for robustness")
    parser.add_argument("--runs", type=int, help="the median is given; 3, or 1 with --quick")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--quick", action="store_true", help="a fifth of the audio, small models")
    parser.add_argument("--avx2", action="store_true", help="hold Pinna and faster-whisper to AVX2")
    parser.add_argument("--only", default="", help='a pattern of work and model: "clip.*parakeet"')
    options = parser.parse_args()
    if options.what != "speed" and (options.runs or options.quick or options.avx2 or options.only):
        parser.error("--runs, --quick, --avx2 and --only are for speed")

    clips, long = (
        read_manifest(given or usual) if given or usual.exists() else sample_clips()
        for given, usual in [
            (options.clips, data / "clean.jsonl"),
            (options.long, data / "other.jsonl"),
        ]
    )
    others = read_manifest(options.languages) if options.languages else []
    if options.what == "speed":
        runs = options.runs or (1 if options.quick else 3)
        speed.report(
            options.model,
            clips,
            long,
            runs=runs,
            threads=options.threads,
            quick=options.quick,
            avx2=options.avx2,
            only=options.only,
        )
    elif options.what == "shares":
        names = [options.model] if options.model else kernel_shares.MODELS
        kernel_shares.report(names, long, options.threads)
    elif options.what == "accuracy":
        accuracy.report(options.model or speed.BASE, clips, others, options.threads)
    elif options.what == "lm":
        language_models.report(options.model or speed.WAV2VEC2, long, options.arpa, options.threads)
    elif options.what == "hotwords":
        lists = data / "lm/text.txt", data / "unspoken_names.txt"
        hotwords.report(options.model or speed.BASE, long, *lists, options.threads)
    elif options.what == "models":
        names = [options.model] if options.model else models.MODELS
        models.report(names, long, others, options.threads)
    elif options.what == "thinning":
        thinning.report(options.model or speed.BASE, long, others, options.threads)
    elif options.what == "search":
        recordings.report_search(options.model or speed.BASE, long, options.music, options.threads)
    elif options.what == "interfaces":
        interfaces.report(options.model or speed.BASE, long, options.threads)
    elif options.what == "memory":
        interfaces.report_memory(options.model or speed.TINY, long, options.threads)
    elif options.what == "feed":
        feed.report(long, options.threads)
    elif options.what == "counts":
        counts.report(clips, long, [options.model] if options.model else counts.MODELS)
    elif options.what == "corpus":
        corpus.report(options.model or speed.TINY, long, options.threads)
    elif options.what == "server":
        server.report(options.model or speed.TINY, long, options.threads)
    elif options.what == "speakers":
        speakers.report(
            options.conversations.absolute(), long, options.model or speed.TINY, options.threads
        )
    elif options.what == "live":
        names = [options.model] if options.model else [speed.PARAKEET, speed.BASE]
        live.report(names, long, options.talk, options.seconds, options.threads)
    elif options.what == "robustness":
        names = [options.model] if options.model else [speed.BASE, speed.PARAKEET]
        seeds = range(options.seed, options.seed + options.count)
        sounds = sorted(data.glob("nonspeech/*"))
        robustness.report(names, clips + long, sounds, seeds, options.threads)
    elif options.what == "streams":
        live.report_streams(options.model or speed.PARAKEET, long, options.threads)
    elif options.what == "subtitles":
        names = [options.model] if options.model else [speed.BASE, speed.PARAKEET]
        talks = sorted(options.talk.parent.glob("*" + options.talk.suffix))
        subtitles.report(names, options.call, talks, others, options.threads)
    elif options.what == "chart":
        chart.draw()
    elif options.what == "stalls":
        stalls.report(options.model or speed.TINY)
    elif options.what == "encoders":
        encoders.report(clips[:8], options.threads)
    elif options.what == "precision":
        model = options.model or speed.BASE
        precision.report_english(model, long, options.threads)
        if others and "whisper" in model:
            precision.report_languages(model, others, options.threads)
    else:
        recordings.report(options.model or speed.BASE, long, options.music, options.threads)


main()
