import contextlib
import functools
import os
import subprocess
import time
import urllib.request
from pathlib import Path

from common import SAMPLE, TINY

PINNA = Path(os.environ["PYTHONPATH"]).parent / "bin/pinna"


@functools.cache
def command(*options):
    words = [PINNA, "--quiet", "--model", TINY, SAMPLE, *options]
    return subprocess.check_output(words, text=True)


class Server:
    def __init__(self, *options, model=TINY, quiet=True):
        words = [PINNA, "serve", "--model", model, "--port", "0", *["--quiet"] * quiet, *options]
        self.process = subprocess.Popen(words, stderr=subprocess.PIPE, text=True)
        for line in self.process.stderr:
            if "serving Wyoming" in line:
                self.wyoming_port = int(line.rpartition(":")[2])
            if "listening on" in line:
                break
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def get(self, path, key="secret"):
        request = urllib.request.Request(
            self.url + path, headers={"Authorization": f"Bearer {key}"}
        )
        return (
            urllib.request.build_opener(urllib.request.ProxyHandler({}))
            .open(request)
            .read()
            .decode()
        )

    def metric(self, name):
        lines = dict(line.rsplit(" ", 1) for line in self.get("/metrics").splitlines())
        return float(lines.get(name, 0))


@contextlib.contextmanager
def serving(*options, **more):
    server = Server(*options, **more)
    try:
        yield server
    finally:
        server.process.kill()
        server.process.communicate()


def eventually(condition):
    """The deadline only ends a failing test."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
