"""The functions of the `onnx` namespace. They import ONNX when they are called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from mxloom_runtime.abi import log
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.formats.saving import replacing
from mxloom_runtime.graph.symbol.symbol import Symbol

if TYPE_CHECKING:
    from mxloom_runtime.onnx.sources import Weights

InputShapes = Sequence[Shape] | Mapping[str, Shape] | None
InputTypes = str | Sequence[str] | Mapping[str, str] | None


def export_model(
    sym: Symbol | str,
    params: Weights,
    in_shapes: InputShapes,
    in_types: InputTypes,
    onnx_file_path: str,
    verbose: bool,
    dynamic: bool,
    dynamic_input_shapes: Sequence[Sequence[int | None]] | None,
    run_shape_inference: bool,
    input_type: InputTypes,
    input_shape: InputShapes,
) -> str:
    import onnx

    from mxloom_runtime.onnx.model import Export
    from mxloom_runtime.onnx.signature import Request

    request = Request(
        input_shape or in_shapes, input_type or in_types, dynamic, dynamic_input_shapes
    )
    export = Export(sym, params, request)
    contents = export.contents()
    if run_shape_inference:
        contents = onnx.shape_inference.infer_shapes(contents).SerializeToString()
    with replacing(onnx_file_path) as file:
        file.write(contents)
    if verbose:
        log.info("\n".join([*export.summary(), f"Wrote {onnx_file_path}"]))
    return onnx_file_path


def get_operator_support(opset_version: int | None) -> list[str]:
    from mxloom_runtime.onnx.builder import OPSET
    from mxloom_runtime.onnx.table import exportable_names

    if opset_version is not None and opset_version < OPSET:
        raise BadValueError(f"models are exported for opset {OPSET}, not {opset_version}")
    return exportable_names()
