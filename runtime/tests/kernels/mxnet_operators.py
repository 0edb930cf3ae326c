"""Run by MXNet's interpreter: computes the cases in one JSON file, and writes another."""

import json
import sys
from pathlib import Path

import mxnet as mx
import numpy as np

INDEX_INPUTS = {"Embedding": 0, "softmax_cross_entropy": 1}
"""The inputs for which MXNet refuses to compute a gradient."""


def function(module, name):
    return getattr(module._internal if name.startswith("_") else module.op, name)


def observe(case):
    name, settings = case["name"], {key: str(value) for key, value in case["settings"].items()}
    inputs = [mx.nd.array(np.array(values, dtype), dtype=dtype) for values, dtype in case["inputs"]]
    if case["heads"]:
        for position, array in enumerate(inputs):
            request = "null" if INDEX_INPUTS.get(name) == position else "write"
            array.attach_grad(request, "row_sparse" if "sparse_grad" in settings else None)
    with mx.autograd.record() if case["heads"] else mx.autograd.predict_mode():
        outputs = function(mx.nd, name)(*inputs, **settings)
    outputs = outputs if isinstance(outputs, list) else [outputs]
    result = {"outputs": [[out.asnumpy().tolist(), np.dtype(out.dtype).name] for out in outputs]}
    if case["heads"]:
        heads = [mx.nd.array(head, dtype=out.dtype) for head, out in zip(case["heads"], outputs)]  # noqa: B905
        mx.autograd.backward(outputs, heads)
        result["gradients"] = [
            (mx.nd.zeros_like(array) if array.grad is None else array.grad).asnumpy().tolist()
            for array in inputs
        ]
    result["inputs"] = [array.asnumpy().tolist() for array in inputs]

    if name.endswith("_update"):
        return result
    variables = [mx.sym.var(f"in{number}") for number in range(len(inputs))]
    symbol = function(mx.sym, name)(*variables, name="node", **settings)
    result["canonical"] = json.loads(symbol.tojson())["nodes"][-1]["op"]
    result["output_names"] = [each[len("node_") :] for each in symbol.list_outputs()]
    # Given one shape alone, MXNet guesses for Concat and fails for the others.
    if inputs and name not in ("Concat", "where", "softmax_cross_entropy"):
        arguments, shapes, states = symbol.infer_shape_partial(in0=inputs[0].shape)
        result["inferred"] = [*arguments, *states, *shapes]
    return result


def attempt(case):
    try:
        return observe(case)
    except mx.MXNetError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    target.write_text(json.dumps([attempt(case) for case in json.loads(source.read_text())]))
