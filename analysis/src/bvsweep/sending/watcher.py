"""Stop a run, so that it saves, if the Python that started it is killed.

This is a script: `watcher.py PID SCRATCH`. Its input is a pipe from that Python, which writes to it
only to dismiss the watcher. Descriptor 1 is the reading end of the run's standard error.
"""

import os
import select
import shutil
import signal
import sys
import time
from contextlib import suppress


def _ends_within(seconds: float) -> bool:
    """Reads what the run prints, since a launcher may not survive a closed pipe."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        if select.select([1], [], [], left)[0] and not os.read(1, 1 << 16):
            return True
    return False


def main(run: int, scratch: str) -> None:
    if os.read(0, 1):
        return
    with suppress(ProcessLookupError):
        while True:
            # Launchers pass this one on, and wait. One that has no ranks yet would lose it.
            os.kill(run, signal.SIGUSR1)
            if _ends_within(5):
                break
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
