"""Passes the library's messages on to the logger "pinna", from the threads that call it."""

import logging

from . import _native

_logger = logging.getLogger("pinna")


def forward_log() -> None:
    for level, message in _native.take_log():
        _logger.log(level, "%s", message)
