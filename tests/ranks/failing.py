"""Rank 1 ends in the way that the argument names, while the others sleep or wait for it."""

import os
import signal
import sys
import time

import mxloom as mx

way = sys.argv[1]
if way == "absent" and os.environ["PMI_RANK"] == "1":
    sys.exit()
if way == "throws beside its own MPI":
    __import__("mpi4py.MPI")
    way = "throws"
store = mx.kv.create("dist_sync")
store.barrier()
if store.rank == 1:
    if way == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if way == "throws":
        raise KeyError("on purpose")
    sys.exit(3 if way == "exits" else 0)
if way in ("killed", "throws"):
    time.sleep(3600)
store.barrier()
