"""The base of initializers, which chooses how to fill an array by its name's suffix."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError, UnimplementedError

_METHODS_BY_ENDING = {
    **{ending: f"init_{ending}" for ending in ("weight", "bias", "gamma", "beta")},
    **dict.fromkeys(("moving_mean", "running_mean", "moving_inv_var", "moving_avg"), "init_zero"),
    **dict.fromkeys(("moving_var", "running_var"), "init_one"),
    # What a quantized graph has for a range, and for its weights, which are always loaded.
    **dict.fromkeys(("min", "weight_quantize", "bias_quantize"), "init_zero"),
    "max": "init_one",
}


class Initializer:
    _is_verbose = False
    _describe: Callable[[NDArray], Any] | None = None

    def __init__(self, settings: Mapping[str, Any] | None = None, **own: Any) -> None:
        self.settings = {**(settings or {}), **own}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.settings}>"

    def dumps(self) -> str:
        def plain(value: Any) -> Any:
            values = value.to_array() if isinstance(value, NDArray) else value
            return values.tolist() if hasattr(values, "tolist") else None

        return json.dumps([type(self).__name__.lower(), self.settings], default=plain)

    def fill(self, name: str, array: NDArray) -> None:
        methods = (method for ending, method in _METHODS_BY_ENDING.items() if name.endswith(ending))
        getattr(self, next(methods, "init_default"))(name, array)
        if self._is_verbose:
            size = np.sqrt(np.square(array.to_array(), dtype=np.float64).mean())
            log.info(f"Initialized {name}: {self._describe(array) if self._describe else size}")

    def set_verbosity(
        self, verbose: bool, print_func: Callable[[NDArray], Any] | None
    ) -> Initializer:
        self._is_verbose, self._describe = verbose, print_func
        return self

    def fill_as_weight(self, name: str, array: NDArray) -> None:
        """For a value that has its own initializer, whatever its name."""
        if overrides(self, "fill") and not overrides(self, "init_weight"):
            self.fill(name, array)
        else:
            self.init_weight(name, array)

    def fill_instead_of(self, default: Initializer, name: str, array: NDArray) -> None:
        """For a variable's own initializer, which may leave a part to the default one."""
        self.fill_as_weight(name, array)

    def init_weight(self, name: str, array: NDArray) -> None:
        raise UnimplementedError(f"{type(self).__name__} has no init_weight to fill '{name}' with")

    def init_bias(self, name: str, array: NDArray) -> None:
        array.assign(0)

    def init_gamma(self, name: str, array: NDArray) -> None:
        array.assign(1)

    def init_beta(self, name: str, array: NDArray) -> None:
        array.assign(0)

    def init_zero(self, name: str, array: NDArray) -> None:
        array.assign(0)

    def init_one(self, name: str, array: NDArray) -> None:
        array.assign(1)

    def init_default(self, name: str, array: NDArray) -> None:
        raise BadValueError(
            f"cannot tell how to initialize '{name}': end its name in weight, bias, gamma or "
            "beta, or give its variable an initializer"
        )
