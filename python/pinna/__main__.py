"""The pinna command. It runs in this process, where LibTorch and FFmpeg are already loaded."""

import os
import signal
import sys

from . import _command


def main() -> int:
    # Python overrides these signal handlers, and the command expects the defaults.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _command.run([os.fsencode(word) for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
