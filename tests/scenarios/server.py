"""A running `pinna serve`, and a client that can stop in the middle of an upload."""

import contextlib
import http.client
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from workspace import PATIENCE, command

KEY = "secret"
TRANSCRIPTIONS = "POST /v1/audio/transcriptions"
BOUNDARY = "released-form-boundary"


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Server:
    def __init__(self, folder: Path, process: subprocess.Popen[str]) -> None:
        self.folder, self.process = folder, process
        said = ""
        for line in process.stderr or []:
            said += line
            if found := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                self.port = int(found[1])
                return
        raise AssertionError(f"the server did not start: {said}")

    def form(self, fields: dict[str, Any]) -> bytes:
        """A list repeats its field, and the value of `file` names the file to send."""
        body = b""
        for name, values in fields.items():
            for value in values if isinstance(values, list) else [values]:
                label = f'name="{name}"' + (f'; filename="{value}"' if name == "file" else "")
                body += f"--{BOUNDARY}\r\nContent-Disposition: form-data; {label}\r\n\r\n".encode()
                body += (self.folder / value).read_bytes() if name == "file" else value.encode()
                body += b"\r\n"
        return body + f"--{BOUNDARY}--\r\n".encode() if body else b""

    def begin(self, route: str, length: int, key: str = KEY) -> http.client.HTTPConnection:
        """Sends only the headers."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.putrequest(*route.split())
        if key:
            connection.putheader("Authorization", f"Bearer {key}")
        if length:
            connection.putheader("Content-Type", f"multipart/form-data; boundary={BOUNDARY}")
        connection.putheader("Content-Length", str(length))
        connection.endheaders()
        return connection

    def ask(self, route: str, body: bytes = b"", key: str = KEY) -> tuple[int, Any, str]:
        """The status, headers and content."""
        with contextlib.closing(self.begin(route, len(body), key)) as connection:
            connection.send(body)
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode()

    def metric(self, name: str) -> float:
        values = dict(line.rsplit(" ", 1) for line in self.ask("GET /metrics")[2].splitlines())
        return float(values.get(name, 0))


@contextlib.contextmanager
def serving(folder: Path, line: str, **variables: str) -> Iterator[Server]:
    with subprocess.Popen(
        command(line),
        cwd=folder,
        env=os.environ | variables,
        stderr=subprocess.PIPE,
        text=True,
        restore_signals=False,  # SIGXFSZ stays ignored, so a limit on file size is a full disk.
    ) as process:
        try:
            yield Server(folder, process)
        finally:
            process.kill()
