"""Run by MXNet's interpreter: what each case gives on arrays, and in a bound graph."""

import contextlib
import ctypes
import json
import signal
import sys
from pathlib import Path

import mxnet as mx
import numpy as np


def keys_of(array):
    """The stored rows, or the stored positions in the flattened matrix."""
    if array.stype != "csr":
        return array.indices.asnumpy().tolist() if array.stype == "row_sparse" else None
    rows = np.repeat(np.arange(array.shape[0]), np.diff(array.indptr.asnumpy()))
    return sorted((rows * array.shape[1] + array.indices.asnumpy()[: len(rows)]).tolist())


def described(array):
    dtype, values = np.dtype(array.dtype).name, array.asnumpy().tolist()
    return {"stype": array.stype, "dtype": dtype, "values": values, "keys": keys_of(array)}


def arrays(case):
    return [
        mx.nd.array(values, dtype=dtype).tostype(stype) for values, dtype, stype in case["inputs"]
    ]


def invoke(case, inputs, out=None):
    handle = ctypes.c_void_p()
    mx.base.check_call(mx.base._LIB.NNGetOpHandle(case["name"].encode(), ctypes.byref(handle)))
    settings = case["settings"] | ({"num_args": len(inputs)} if case["name"] == "Concat" else {})
    keys, values = list(settings), list(map(str, settings.values()))
    return mx.nd._internal._imperative_invoke(handle.value, inputs, keys, values, out, False, False)


def forward(case):
    inputs = arrays(case)
    output = invoke(case, inputs, inputs[0] if case["name"].endswith("_update") else None)
    return {"output": described(output), "inputs": [each.asnumpy().tolist() for each in inputs]}


def gradients(case):
    inputs = arrays(case)
    for position in case["variables"]:
        is_sparse = case["settings"].get("sparse_grad") or "Sparse" in case["name"]
        inputs[position].attach_grad(stype="row_sparse" if is_sparse else "default")
    with mx.autograd.record():
        output = invoke(case, inputs)
    output.backward(mx.nd.array(case["head"], dtype=output.dtype))
    return [inputs[position].grad.asnumpy().tolist() for position in case["variables"]]


def gradient_stypes(case):
    names = [f"in{position}" for position in range(len(case["inputs"]))]
    inputs = dict(zip(names, arrays(case)))  # noqa: B905
    executor = mx.sym.load_json(case["graph"]).simple_bind(
        mx.cpu(),
        grad_req={names[position]: "write" for position in case["variables"]},
        type_dict={name: array.dtype for name, array in inputs.items()},
        stype_dict={name: array.stype for name, array in inputs.items()},
        **{name: array.shape for name, array in inputs.items()},
    )
    return [executor.grad_arrays[position].stype for position in case["variables"]]


def observe(case):
    """Leaves out what MXNet refuses."""
    result = {}
    for part in (forward, gradients, gradient_stypes)[: 3 if case["variables"] else 1]:
        try:
            result[part.__name__] = part(case)
        except (mx.MXNetError, NotImplementedError):
            with contextlib.suppress(mx.MXNetError):
                mx.nd.waitall()  # Else the next case gets this error too.
            if part is forward:
                break
    return result


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    done = len(target.read_text().splitlines())
    with target.open("a", buffering=1) as results:
        for case in json.loads(source.read_text())[done:]:
            signal.alarm(20)  # A case that corrupts memory may hang.
            print(json.dumps(observe(case)), file=results)
