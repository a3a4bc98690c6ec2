"""usage: run_senko.py WAV...

Prints a JSON line with "turns" for each file, and last the core-seconds that they took together.
"""

import json
import sys
import time

import senko

diarizer = senko.Diarizer(device="cpu", warmup=True, quiet=True)
start = time.process_time()
for path in sys.argv[1:]:
    found = diarizer.diarize(path, generate_colors=False) or {"merged_segments": []}
    print(json.dumps({"file": path, "text": "", "turns": found["merged_segments"]}))
print(time.process_time() - start)
