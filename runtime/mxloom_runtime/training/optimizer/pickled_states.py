"""MXNet's `.states` files: a pickled dict of states, alone or in a pair with the optimizer."""

from __future__ import annotations

import io
from typing import Any, BinaryIO

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.types import MismatchError
from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array import files, lazy_updates
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats import pickles
from mxloom_runtime.formats.pickles import Instance
from mxloom_runtime.training.optimizer import builtin, pickled_optimizer, stepwise
from mxloom_runtime.training.optimizer.base import Key, Optimizer, State, arrays_of
from mxloom_runtime.training.optimizer.snapshot import Saved, Snapshot, checked_count

_ARRAY_CLASSES = {
    "mxnet.ndarray.ndarray.NDArray",
    "mxnet.ndarray.NDArray",  # Before MXNet 0.12.
    "mxnet.ndarray.sparse.RowSparseNDArray",
    "mxnet.ndarray.sparse.CSRNDArray",
    "mxnet.numpy.ndarray",
}
_MASTER_LAST = (builtin.SGD, builtin.NAG, stepwise.LARS)
_STATE_IS_NO_TUPLE = (
    *(*_MASTER_LAST, builtin.Signum, builtin.AdaGrad, stepwise.SGLD, stepwise.LBSGD),
    *(stepwise.GroupAdaGrad, stepwise.TestOptimizer),
)


def read(file: BinaryIO, size: int, label: str, live: Optimizer) -> Snapshot:
    content = pickles.read(file, size, label, _ARRAY_CLASSES | pickled_optimizer.CLASSES)
    try:
        return _snapshot(content, live)
    except MXNetError as error:
        raise error.within(f"{label}: ") from None
    except KeyError as error:
        raise MXNetError(f"{label}: a pickled object lacks its {error!s:.80}") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        MismatchError,
        Failure,
    ) as error:
        raise MXNetError(f"{label} holds no usable optimizer states: {error!s:.300}") from None


def _snapshot(content: Any, live: Optimizer) -> Snapshot:
    states, pickled = content if isinstance(content, tuple) else (content, None)
    if not isinstance(states, dict):
        raise ValueError("they are not in a dict")
    optimizer = None if pickled is None else pickled_optimizer.optimizer_of(pickled, live)
    attributes = pickled.state if pickled else {}
    counts = pickled_optimizer.counts_of(attributes) if optimizer else {}
    arrays, entries = _Arrays(), {}
    for key, pickled_state in states.items():
        own, pickled_master = _split_off_master(key, pickled_state, optimizer or live)
        state, master = arrays.state(key, own), arrays.array(key, pickled_master)
        if master and master.dtype.name != "float32":
            raise ValueError(f"the master copy of {key!r:.40} is not float32")
        if isinstance(optimizer or live, stepwise.LBSGD):
            total = attributes.get("cumgrads", {}).get(key, {}).get("cum_grad") or None
            state = [next(iter(arrays_of(state)), None), arrays.array(key, total)]
        entries[key] = Saved(state, counts.get(key), master, spare=True)
    if optimizer is None:
        return Snapshot(entries, None, None, from_mxnet=True)
    optimizer.num_update = checked_count(attributes["num_update"])
    if isinstance(optimizer, builtin.NAG) and "allow_np_array" not in attributes:
        # Before MXNet 1.6, which added that attribute, NAG summed gradients instead of steps.
        for key, saved in entries.items():
            for momentum in arrays_of(saved.state):
                lazy_updates.writable(momentum)[...] *= -optimizer.get_lr(key)
    return Snapshot(entries, optimizer.num_update, optimizer, from_mxnet=True)


def _split_off_master(key: Key, state: Any, optimizer: Optimizer) -> tuple[Any, Any]:
    """With multi_precision, MXNet pairs a float16 weight's state with its float32 copy."""
    if not (optimizer.multi_precision and isinstance(state, tuple) and len(state) == 2):
        return state, None
    first, second = state
    if isinstance(optimizer, _MASTER_LAST):
        return first, second
    if not isinstance(second, Instance):
        return second, first
    if overrides(optimizer, "create_state"):
        raise ValueError(
            f"with your own optimizer and multi_precision, the two arrays of {key!r:.40} may or "
            "may not include a master copy"
        )
    return (second, first) if isinstance(optimizer, _STATE_IS_NO_TUPLE) else (state, None)


class _Arrays:
    """Each array may be used once, or a short file could request many copies of a large one."""

    def __init__(self) -> None:
        self._used: set[int] = set()

    def _use(self, key: Key, value: object) -> None:
        if id(value) in self._used:
            raise ValueError(f"the state of {key!r:.40} is shared with another")
        self._used.add(id(value))

    def state(self, key: Key, pickled: Any) -> State:
        if not isinstance(pickled, tuple | list):
            return self.array(key, pickled)
        if len(pickled) > 2:  # Python shares short constant tuples.
            self._use(key, pickled)
        if any(isinstance(each, tuple) for each in pickled):
            raise ValueError(
                f"the state of {key!r:.40} is nested, as one saved with multi_precision is, "
                "which the optimizer here then needs too"
            )
        return [self.array(key, each) for each in pickled]

    def array(self, key: Key, pickled: Any) -> NDArray | None:
        if pickled is None:
            return None
        if not (isinstance(pickled, Instance) and pickled.name in _ARRAY_CLASSES):
            raise ValueError(f"the state of {key!r:.40} holds something other than arrays")
        self._use(key, buffer := pickles.buffer_of(pickled.state["handle"]))
        record = pickles.as_bytes(buffer)
        return files.read_record(io.BytesIO(record), len(record), f"the state of {key!r:.40}")
