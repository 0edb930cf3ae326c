"""Rank 1 ends in the way that the argument names, while the others sleep or wait for it."""

import atexit
import os
import signal
import sys
import time

import mxloom as mx

way = sys.argv[1]
if way == "absent" and os.environ["_MXLOOM_RANK"] == "1":
    sys.exit()
if way == "throws beside its own MPI":
    __import__("mpi4py.MPI")
    way = "throws"
store = mx.kv.create("dist_sync")
store.barrier()
if way == "refuses":
    atexit.register(time.sleep, store.rank)  # The other rank ends first.
    store.init(0, mx.nd.ones(1))
    store.push(store.rank, mx.nd.ones(1))
if way == "vanishes amid a push":
    store.init(0, mx.nd.ones(1))
    if store.rank == 1:
        sys.setprofile(lambda frame, *_: frame.f_code.co_qualname == "MpiRanks.sum" and os._exit(0))
    store.push(0, mx.nd.ones(1))
if way == "gives up on the other's error":
    store.init(0, mx.nd.ones(1))
    try:
        store.push(1 - store.rank, mx.nd.ones(1))
    except mx.MXNetError:
        if store.rank == 1:
            raise
elif store.rank == 1:
    if way == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if way == "throws":
        raise KeyError("on purpose")
    if way.startswith("vanishes"):
        os._exit(137 if way.endswith("137") else 0)
    sys.exit(3 if way == "exits" else 0)
if way in ("killed", "throws"):
    time.sleep(3600)
if way == "vanishes unneeded":
    time.sleep(1.5)
    print("the rest is done")
else:
    store.barrier()
