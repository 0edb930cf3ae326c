"""Models and weights in the formats of other frameworks."""

from __future__ import annotations

import json
import struct

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.operators.in_onnx import OnnxModel
from mxloom_conformance.scenarios.registry import scenario

_WEIGHT = np.array([[1, 2, 3], [-4, 5, -6]], "<f4")


@scenario()
def a_model_is_exported_to_onnx(check: Checker) -> None:
    call, path = check.session.call, check.folder / "model.onnx"
    check.equal("relu is listed", "relu" in call("onnx.get_operator_support"), True)
    data = check.api.variable("data")
    layer = call("sym.FullyConnected", data=data, num_hidden=2, no_bias=True, name="fc")
    weights = {"fc_weight": check.api.array(_WEIGHT)}
    graph_file, weights_file = check.folder / "graph.json", check.folder / "weights.params"
    call("Symbol.save", layer, fname=graph_file)
    call("nd.save", fname=weights_file, data=weights)
    samples = np.arange(12, dtype=np.float32).reshape(4, 3)
    for arguments in (
        {"sym": layer, "params": weights, "in_shapes": [[1, 3]], "in_types": "float32"},
        {"sym": graph_file, "params": weights_file},
        {"sym": layer, "params": [weights], "dynamic_input_shapes": [[None, 3]]},
    ):
        check.equal(
            "the path", call("onnx.export_model", onnx_file_path=path, **arguments), str(path)
        )
        model = OnnxModel(path)
        check.equal("the inputs", model.inputs, {"data": ["batch", 3]})
        check.close("the output", model({"data": samples})[0], samples @ _WEIGHT.T)
        path.unlink()
    check.refuses(
        "error",
        "onnx.export_model",
        containing="gammaln",
        sym=call("sym.gammaln", data=layer),
        params=weights,
        onnx_file_path=path,
    )
    check.equal("a file is left", path.exists(), False)


@scenario()
def an_export_follows_its_options(check: Checker) -> None:
    import onnx

    call, path = check.session.call, check.folder / "größe.onnx"
    hidden = call("sym.relu", data=call("sym.abs", data=check.api.variable("x")))
    doubles = onnx.TensorProto.DOUBLE
    cases: list[tuple[dict[str, object], list[object], int]] = [
        ({"in_shapes": {"x": [2, 5]}, "in_types": {"x": "float64"}}, [2, 5], doubles),
        ({"input_shape": [[3, 4]], "input_type": ["float64"]}, [3, 4], doubles),
    ]
    given = {"sym": hidden, "params": {}, "onnx_file_path": path}
    for arguments, shape, dtype in cases:
        call("onnx.export_model", **given, **arguments, dynamic=False, run_shape_inference=True)
        graph = onnx.load(path).graph
        declared = graph.input[0].type.tensor_type
        sizes = [size.dim_value for size in declared.shape.dim]
        check.equal("the input's shape and dtype", [sizes, declared.elem_type], [shape, dtype])
        check.equal("whether inner shapes are stored", bool(graph.value_info), True)
    call("onnx.export_model", **given, in_shapes=[[2, 5]], dynamic_input_shapes=[[None, 5]])
    check.equal("the inputs", OnnxModel(path).inputs, {"x": ["batch", 5]})
    check.refuses(None, "onnx.get_operator_support", opset_version=9)


@scenario()
def weights_go_to_and_from_safetensors(check: Checker) -> None:
    path = check.folder / "weights.safetensors"
    check.session.call("nd.save_safetensors", fname=path, data={"w": check.api.array(_WEIGHT)})
    contents = path.read_bytes()
    end = 8 + struct.unpack("<Q", contents[:8])[0]
    entry = {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}
    check.equal("the header", json.loads(contents[8:end]), {"w": entry})
    check.equal("the elements", contents[end:].hex(), _WEIGHT.tobytes().hex())
    for function in ("nd.load_safetensors", "nd.load"):
        check.close("w", check.session.call(function, fname=path).get("w"), _WEIGHT)
    path.write_bytes(contents[:-1])
    check.refuses("error", "nd.load_safetensors", containing="damaged", fname=path)
