"""The `tracelore` command."""

import signal
import sys

from . import _native


def main() -> int:
    # The command answers Ctrl-C itself, and Python's handler could not run before it returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
