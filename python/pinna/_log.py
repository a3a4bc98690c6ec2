"""Forwards the library's queued log messages to the logger "pinna", on the calling thread."""

import logging

from . import _native

_logger = logging.getLogger("pinna")


def forward_log() -> None:
    for level, message in _native.take_log():
        _logger.log(level, "%s", message)
