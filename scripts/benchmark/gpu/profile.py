"""Says where a traced job's time went: in the GPU's kernels, and in the host's calls to CUDA."""

import json
import re
from collections import Counter
from pathlib import Path

from .jobs import print_header, print_row

ON_DEVICE = {"kernel", "gpu_memcpy", "gpu_memset"}
ON_HOST = {"cuda_runtime", "cuda_driver"}


def short_name(name: str) -> str:
    noise = r"void |at::native::|\(anonymous namespace\)::|c10::|at::|std::|TensorIteratorBase&"
    return re.sub(noise, "", name)[:110]


def report(trace: Path) -> None:
    events = json.loads(trace.read_text(errors="replace"))["traceEvents"]
    timed = [event for event in events if event.get("cat") in ON_DEVICE | ON_HOST]
    span = max(e["ts"] + e["dur"] for e in timed) - min(e["ts"] for e in timed)
    for place, kinds, shown in [("GPU", ON_DEVICE, 20), ("host", ON_HOST, 5)]:
        microseconds: Counter[str] = Counter()
        calls: Counter[str] = Counter()
        for event in timed:
            if event["cat"] in kinds:
                microseconds[short_name(event["name"])] += event["dur"]
                calls[short_name(event["name"])] += 1
        print(f"\nThe {place} is in CUDA for {microseconds.total() / 1e3:.0f} ms", end=" ")
        print(f"of the {span / 1e3:.0f} ms from the first call to the last.\n")
        print_header("ms", "calls", "name")
        for name, total in microseconds.most_common(shown):
            print_row(f"{total / 1e3:.1f}", str(calls[name]), name)
