"""Exports one operator's node, and checks what ONNX Runtime computes from the file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.operators import running
from mxloom_conformance.operators.cases import Case
from mxloom_conformance.operators.verifying import spellings
from mxloom_conformance.protocol.session import MismatchError
from mxloom_conformance.protocol.values import Handle

_TOLERANCES = {"float16": 1e-2}


class OnnxModel:
    def __init__(self, path: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read during the import.
        import onnxruntime  # type: ignore[import-untyped]

        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self.inputs = {each.name: each.shape for each in self._session.get_inputs()}

    def __call__(self, arrays: Mapping[str, Any]) -> list[Any]:
        return list(self._session.run(None, {name: arrays[name] for name in self.inputs}))


def _require_close(subject: str, actual: Sequence[Any], expected: Sequence[Any]) -> None:
    for got, wanted in zip(actual, expected, strict=True):
        tolerance = _TOLERANCES.get(got.dtype.name, 1e-4)
        scale = np.abs(wanted[np.isfinite(wanted)].astype(float)).max(initial=0.1)
        is_alike = (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
        if not (is_alike and np.allclose(got, wanted, 0, tolerance * scale, equal_nan=True)):
            raise MismatchError(f"ONNX Runtime's output {subject}", repr(wanted), repr(got))


def _lengthened(model: OnnxModel, arrays: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The inputs with each dynamic axis changed, by repeating their elements."""
    axes = {name for shape in model.inputs.values() for name in shape if isinstance(name, str)}
    for axis_name in sorted(axes):
        for extra in (0, 1):
            longer = dict(arrays)
            for name, shape in model.inputs.items():
                for axis in (n for n, each in enumerate(shape) if each == axis_name):
                    positions = np.arange(2 * longer[name].shape[axis] + extra)
                    longer[name] = longer[name].take(positions, axis, mode="wrap")
            yield longer


def _own_outputs(check: Checker, case: Case, node: Handle, arrays: Mapping[str, Any]) -> list[Any]:
    changed = replace(case, inputs=dict(arrays), training=False)
    return running.in_graph(check, changed, node).outputs


def verify_in_onnx(check: Checker, case: Case, expected: Sequence[Any] | None) -> bool:
    """Without `expected`, the reference is the library. False if these settings have no form."""
    node = running.attempt_node(check, case, spellings(check, case)[1][0]).handle()
    arrays = {n: np.array(v, case.dtypes.get(n, case.dtype)) for n, v in case.inputs.items()}
    path = check.folder / "operator.onnx"
    outcome = check.session.attempt(
        "onnx.export_model",
        sym=node,
        params={},
        in_shapes={name: array.shape for name, array in arrays.items()},
        in_types={name: array.dtype.name for name, array in arrays.items()},
        onnx_file_path=path,
    )
    try:
        outcome.result()
    except MismatchError as error:
        if "cannot be exported to ONNX" in str(error):
            return False
        raise
    model = OnnxModel(path)
    outputs = model(arrays)
    expected = expected or _own_outputs(check, case, node, arrays)
    _require_close("as recorded", outputs, expected[: len(outputs)])
    for longer in _lengthened(model, arrays):
        try:
            own = _own_outputs(check, case, node, longer)
        except MismatchError:
            continue  # These lengths, or the repeated indices, are not valid.
        _require_close(f"for {[each.shape for each in longer.values()]}", model(longer), own)
    return True
