"""What MXNet's front ends call as operators, and mxloom has as plain functions of arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_runtime.abi import types
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.array import creation, functions, imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.libmxnet import codes
from mxloom_runtime.operators.text import from_text

_FLOATS = types.List(types.FLOAT)


@dataclass(frozen=True)
class ArrayFunction:
    compute: Callable[..., NDArray | None]
    """Takes the output or None, the inputs and the settings."""
    inputs: Sequence[str]
    params: Sequence[types.Param] = ()

    @property
    def arguments(self) -> dict[str, str]:
        inputs = {n.strip("*"): "NDArray" + "[]" * n.startswith("*") for n in self.inputs}
        return inputs | {param.name: "string" for param in self.params}

    def run(
        self, inputs: Sequence[NDArray], settings: Mapping[str, str], out: NDArray | None
    ) -> list[NDArray]:
        if len(inputs) != len(self.inputs) and not any("*" in name for name in self.inputs):
            raise MXNetError(f"it takes {len(self.inputs)} inputs, not {len(inputs)}")
        values = {}
        for param in self.params:
            text = settings.get(param.name)
            try:
                values[param.name] = param.convert(
                    OMITTED if text is None else from_text(text, param.type)
                )
            except types.MismatchError as error:
                raise MXNetError(f"setting '{param.name}': {error}") from None
        result = self.compute(out, *inputs, **values)
        return [result] if result else []


def _required(out: NDArray | None) -> NDArray:
    if not out:
        raise MXNetError("it needs an output to write to")
    return out


def _copy(out: NDArray | None, data: NDArray) -> NDArray:
    return data.copyto(out or data.context)


def _set_value(out: NDArray | None, src: float) -> NDArray:
    target = _required(out)
    target.require_writable()
    target.write(np.broadcast_to(np.asarray(src), target.shape))
    return target


def _one_hot(out: NDArray | None, lhs: NDArray, rhs: NDArray) -> NDArray:
    encoded = imperative.apply("one_hot", lhs, depth=rhs.shape[-1], dtype=rhs.dtype.name)
    return encoded.copyto(out or rhs)


def _reset(out: NDArray | None, *data: NDArray, num_arrays: int) -> None:
    functions.reset_arrays(data, num_arrays)


def _zeros(out: NDArray | None, shape: Sequence[int], ctx: str, dtype: int) -> NDArray:
    context = codes.context_from_text(ctx) if ctx else None
    zeros = creation.zeros(tuple(shape), context, codes.dtype(max(dtype, 0)).name)
    return zeros.copyto(out) if out else zeros


def _of_images(name: str) -> Callable[..., NDArray]:
    def compute(out: NDArray | None, *inputs: NDArray, **settings: Any) -> NDArray:
        result: NDArray = catalog.load(f"data.image.functions.{name}")(*inputs, **settings, out=out)
        return result

    return compute


def _integers(*required: str, **defaults: int) -> list[types.Param]:
    return [
        *(types.Param(name, types.INT) for name in required),
        *(types.Param(name, types.INT, default) for name, default in defaults.items()),
    ]


_DECODING = [*_integers(flag=1), types.Param("to_rgb", types.BOOL, True)]
ARRAY_FUNCTIONS = {
    "_copyto": ArrayFunction(_copy, ["data"]),
    "_set_value": ArrayFunction(_set_value, [], [types.Param("src", types.FLOAT)]),
    "_onehot_encode": ArrayFunction(_one_hot, ["lhs", "rhs"]),
    "reset_arrays": ArrayFunction(_reset, ["*data"], _integers("num_arrays")),
    "_zeros_without_dtype": ArrayFunction(
        _zeros,
        [],
        [
            types.Param("shape", types.SHAPE),
            types.Param("ctx", types.STRING, ""),
            *_integers(dtype=-1),
        ],
    ),
    "_cvimdecode": ArrayFunction(_of_images("imdecode"), ["buf"], _DECODING),
    "_cvimread": ArrayFunction(
        _of_images("imread"), [], [types.Param("filename", types.STRING), *_DECODING]
    ),
    "_cvimresize": ArrayFunction(_of_images("imresize"), ["src"], _integers("w", "h", interp=1)),
    "_cvcopyMakeBorder": ArrayFunction(
        _of_images("copy_make_border"),
        ["src"],
        [
            *_integers("top", "bot", "left", "right", type=0),
            types.Param("value", types.FLOAT, 0.0),
            types.Param("values", _FLOATS, ()),
        ],
    ),
}
