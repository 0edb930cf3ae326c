"""Run by MXNet's interpreter: adds a line to one file for each case in another."""

import contextlib
import ctypes
import json
import sys
from pathlib import Path

import mxnet as mx
import numpy as np

INDEX_INPUTS = {"Embedding": 0, "softmax_cross_entropy": 1}
"""The inputs for which MXNet refuses to compute a gradient."""
COUNTED = {"add_n", "Concat", "stack", "Crop", "UpSampling", "khatri_rao", "_rnn_param_concat"}
STATES_LEFT_OUT = {"BatchNorm_v1": 2, "IdentityAttachKLSparseReg": 1}
COUNTED |= {f"_npi_{n}" for n in ("concatenate", "vstack", "hstack", "dstack", "column_stack")}
COUNTED |= {"_npi_einsum"}
NOT_INFERRED = {"Concat", "_rnn_param_concat", "where", "softmax_cross_entropy"}
NOT_INFERRED |= {"_contrib_quantized_batch_norm"}  # Its states are not its last inputs.
ROW_SPARSE = {"_sparse_retain": 0, "_square_sum": 0, "_sparse_adagrad_update": 1}


def function(module, name):
    if name == "_np_cumsum":
        return module.cumsum
    if name.startswith("_np"):
        return node_function(name)
    for inner in ("contrib", "image", "linalg", "random", "sparse"):
        if name.startswith(f"_{inner}_") and not hasattr(module._internal, name):
            return getattr(getattr(module, inner), name[len(inner) + 2 :])
    return getattr(module._internal if name.startswith("_") else module.op, name)


def handle_of(name):
    handle = ctypes.c_void_p()
    mx.base.check_call(mx.base._LIB.NNGetOpHandle(name.encode(), ctypes.byref(handle)))
    return handle


def node_function(operator):
    """NumPy mode's functions have other arguments than its operators."""

    def node(*inputs, name, **settings):
        texts = list(settings), list(settings.values())
        create = mx.sym._internal._symbol_creator
        return create(handle_of(operator).value, list(inputs), {}, *texts, name, False, False)

    return node


def invoke(name, inputs, settings):
    """Below MXNet's functions, some of which have no place for auxiliary states."""
    handle = handle_of(name)
    keys, values = list(settings), list(settings.values())
    out = None
    if count := int(settings.get("num_weights") or settings.get("num_tensors", 0)):
        # MXNet cannot infer these outputs.
        each = (len(inputs) - 2 * name.startswith("preloaded")) // count
        out = [weight.copy() for weight in inputs[: count * each : each]]
    elif name == "_sparse_adagrad_update":  # It works only in place.
        out = inputs[0].copy()
        inputs = [out, *inputs[1:]]
    return mx.nd._internal._imperative_invoke(handle.value, inputs, keys, values, out, False, False)


def observe(case):
    name, settings = case["name"], {key: str(value) for key, value in case["settings"].items()}
    inputs = [mx.nd.array(np.array(values, dtype), dtype=dtype) for values, dtype in case["inputs"]]
    if name in COUNTED:
        settings["num_args"] = str(len(inputs))
    if name in ROW_SPARSE:
        inputs[ROW_SPARSE[name]] = inputs[ROW_SPARSE[name]].tostype("row_sparse")
    if case["heads"]:
        for position, array in enumerate(inputs):
            if position in case["constants"]:
                continue
            request = "null" if INDEX_INPUTS.get(name) == position else "write"
            array.attach_grad(request, "row_sparse" if "sparse_grad" in settings else None)
    with mx.autograd.record() if case["heads"] else mx.autograd.predict_mode():
        outputs = invoke(name, inputs, settings)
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

    if "_update" in name or name == "fill_element_0index":
        return result
    variables = [mx.sym.var(f"in{number}") for number in range(len(inputs))]
    if name in STATES_LEFT_OUT:
        del variables[-STATES_LEFT_OUT[name] :]
    symbol = function(mx.sym, name)(*variables, name="node", **settings)
    result["canonical"] = json.loads(symbol.tojson())["nodes"][-1]["op"]
    result["outputs_of_our_graph"] = mx.sym.load_json(case["graph"]).list_outputs()
    result["output_count"] = int(np.diff(json.loads(symbol.tojson())["node_row_ptr"])[-1])
    result["output_names"] = [each[len("node_") :] for each in symbol.list_outputs()]
    # Given one shape alone, MXNet guesses for Concat and fails for many others.
    guesses = name.startswith(("_npi_", "_npx_"))
    if inputs and not guesses and name not in NOT_INFERRED:
        with contextlib.suppress(mx.MXNetError):
            arguments, shapes, states = symbol.infer_shape_partial(in0=inputs[0].shape)
            result["inferred"] = [*arguments, *states, *shapes]
    return result


def attempt(case):
    try:
        with mx.np_shape(case["name"].startswith(("_npi_", "_npx_"))):
            return observe(case)
    except mx.MXNetError as error:
        with contextlib.suppress(mx.MXNetError):
            mx.nd.waitall()  # Else the next case gets this error too.
        return {"error": str(error)}


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    done = len(target.read_text().splitlines())
    with target.open("a", buffering=1) as results:
        for case in json.loads(source.read_text())[done:]:
            print(json.dumps(attempt(case)), file=results)
