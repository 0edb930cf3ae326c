"""rank_keeper.py JOURNAL RANK SIZE SETTINGS: a wrapper that runs one rank and logs its exit.

It waits until all ranks have exited, since mpiexec kills the whole job at the first unexpected
exit. It starts without `site`, so it can import only the standard library.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

_POLL_SECONDS = 0.02
_NOT_STARTED = 127


def keep(journal: Path, rank: str, size: int, settings: Path) -> None:
    def note(event: str, number: int) -> None:
        with journal.open("a") as file:
            file.write(f"{rank} {event} {number}\n")

    # MPICH stops a job with these, which would leave a traceback and a core file.
    for number in (signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _: os._exit(128 + received))
    argv, added, cwd = json.loads(settings.read_text())
    env = os.environ | added | {"_MXLOOM_JOURNAL": str(journal), "_MXLOOM_RANK": rank}
    try:
        # One of the descriptors is the connection to mpiexec.
        process = subprocess.Popen(argv, env=env, cwd=cwd, close_fds=False)
    except OSError as error:
        print(f"cannot start {argv[0]}: {error.strerror}", file=sys.stderr)
        note("ended", _NOT_STARTED)
    else:
        note("started", process.pid)
        note("ended", process.wait())
    # When another wrapper exits, mpiexec signals this one, and would report that as an error.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while journal.read_text().count(" ended ") < size:
        time.sleep(_POLL_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    keep(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
