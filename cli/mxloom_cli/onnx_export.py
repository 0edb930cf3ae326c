"""`mxloom export --onnx`: the file is written only once it has given mxloom's outputs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mxloom_cli import model_files
from mxloom_cli.model_files import ModelError
from mxloom_cli.terminal import as_text
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.formats.saving import replacing
from mxloom_runtime.onnx.comparison import Comparison
from mxloom_runtime.onnx.model import Export
from mxloom_runtime.onnx.signature import Request


@dataclass(frozen=True)
class Options:
    shapes: Mapping[str, tuple[int, ...]]
    dtypes: Mapping[str, str]
    input_files: Mapping[str, str]
    dynamic: bool
    tolerance: float | None


def write(graph: Path, weights: Path | None, output: Path, options: Options) -> None:
    names = [dtype.name for dtype in ELEMENT_TYPES]
    for unknown in sorted(set(options.dtypes.values()) - set(names)):
        raise ModelError(f"there is no dtype '{unknown}'; there are {', '.join(names)}")
    given = {name: model_files.read_array(path) for name, path in options.input_files.items()}
    shapes = {**options.shapes, **{name: array.shape for name, array in given.items()}}
    request = Request(shapes, options.dtypes, options.dynamic)
    try:
        export = Export(str(graph), str(weights) if weights else {}, request)
        print(as_text(f"Weights: {weights or 'none'}"), *map(as_text, export.summary()), sep="\n")
        contents = export.contents()
        _compare(export, contents, given, options.tolerance)
    except (Failure, MemoryError) as error:
        is_for_weights = not weights and "the weights lack" in str(error)
        hint = "; no weights file was found (see --params)" * is_for_weights
        raise ModelError(f"{error}{hint}") from None
    with replacing(str(output)) as file:
        file.write(contents)
    print(as_text(f"Wrote {output}"))


def _compare(
    export: Export, contents: bytes, given: Mapping[str, Array], tolerance: float | None
) -> None:
    if tolerance is None:
        tolerance = 1e-2 if any(v.dtype == np.float16 for v in export.values.values()) else 1e-4
    comparison, dtypes = Comparison(export, contents, tolerance), export.signature.dtypes
    for number, shapes in enumerate(comparison.trial_shapes()):
        inputs = comparison.random_inputs(shapes)
        if not number:
            inputs |= {name: given[name].astype(dtypes[name]) for name in inputs if name in given}
        found, has_ties = comparison.largest_difference(inputs)
        sizes = " ".join(f"{name}={','.join(map(str, shape))}" for name, shape in shapes.items())
        print(
            as_text(
                f"Largest difference from ONNX Runtime: {found.absolute:.2g}, or "
                f"{found.relative:.2g} of the scale of {found.output}, for {sizes or 'no inputs'}"
            )
        )
        if found.relative > tolerance:
            raise ModelError(
                f"that is more than {tolerance:g}, so nothing is written (see --tolerance)"
            )
        if has_ties:
            print("  Rounding decided a near tie, so both were given mxloom's scores to rank.")
