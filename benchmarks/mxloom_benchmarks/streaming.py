"""Memory-bound workloads, and the plain copy that is their baseline."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from mxloom_benchmarks.workload import MOMENTUM, RATE, Workload, samples

ELEMENTS = 2**26
"""Each array is several times as large as a GPU's cache."""
ARRAYS_MOVED = {"copy": 2, "relu": 2, "addition": 3, "momentum": 5, "adam": 7}
"""How many arrays of that size a step must read or write."""
_WEIGHTS = 64
_COMPARED = 1000


def _values(count: int) -> Any:
    return np.resize(samples(_COMPARED + 1), count)


def copy(cupy: Any) -> Workload:
    source = cupy.asarray(_values(ELEMENTS))
    target = cupy.empty_like(source)
    step = partial(target.data.copy_from_device_async, source.data, source.nbytes)
    return Workload(step, lambda: target[-_COMPARED:].get())


def _elementwise(operator: str, inputs: int, mx: Any) -> Workload:
    arrays = [mx.nd.array(_values(ELEMENTS)) for _ in range(inputs)]
    # A result's memory comes from CuPy's pool. Giving `out` would add a copy to the kernel.
    step = partial(getattr(mx.nd, operator), *arrays)
    return Workload(step, lambda: step()[-_COMPARED:].asnumpy())


def _update(optimizer: str, settings: dict[str, float], mx: Any) -> Workload:
    """A Module, unlike a Trainer, may apply the same gradients again."""
    data, size = mx.sym.var("data"), ELEMENTS // _WEIGHTS
    products = [data * mx.sym.var(f"p{n}_weight") for n in range(_WEIGHTS)]
    loss = mx.sym.MakeLoss(mx.sym.add_n(*products))
    module = mx.mod.Module(loss, label_names=None, context=mx.current_context())
    module.bind([("data", (1, size))])
    module.init_params(mx.init.Zero())
    module.init_optimizer(optimizer=optimizer, optimizer_params={"learning_rate": RATE, **settings})
    module.forward_backward(mx.io.DataBatch([mx.nd.array(_values(size)[None])]))
    return Workload(module.update, lambda: module.get_params()[0]["p0_weight"].asnumpy())


relu, addition = partial(_elementwise, "relu", 1), partial(_elementwise, "elemwise_add", 2)
momentum, adam = partial(_update, "sgd", {"momentum": MOMENTUM}), partial(_update, "adam", {})
