"""Initializers by name, and those that delegate to others."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence

from mxloom_runtime.abi import log
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError, PreconditionError
from mxloom_runtime.core.patterns import compile_pattern
from mxloom_runtime.training.initializer.base import Initializer
from mxloom_runtime.training.registry import Registry

Function = Callable[[str, NDArray], None]
InitializerLike = Initializer | str | Function

_registry = Registry("initializer", Initializer, {"zeros": "zero", "ones": "one"})
register = _registry.register


def resolve(initializer: InitializerLike) -> Initializer:
    """A string is a name, or the JSON of a name and settings."""
    if isinstance(initializer, Initializer):
        return initializer
    if callable(initializer):
        return FromFunction(initializer)
    if not initializer.startswith("["):
        return _registry.create(initializer, {})
    try:
        match json.loads(initializer):
            case [str(name), dict(settings)]:
                return _registry.create(name, settings)
    except (ValueError, RecursionError):
        pass
    raise BadValueError(f"{initializer!r:.80} is not the JSON of a name and its settings")


class FromFunction(Initializer):
    def __init__(self, function: Function) -> None:
        super().__init__()
        self._function = function

    def dumps(self) -> str:
        return json.dumps(["function", {}])

    def fill(self, name: str, array: NDArray) -> None:
        self._function(name, array)

    init_weight = fill


class Mixed(Initializer):
    def __init__(self, patterns: Sequence[str], initializers: Sequence[InitializerLike]) -> None:
        if len(patterns) != len(initializers):
            raise PreconditionError(
                f"{len(patterns)} patterns have {len(initializers)} initializers"
            )
        super().__init__()
        self._choices = list(
            zip(map(compile_pattern, patterns), map(resolve, initializers), strict=True)
        )

    def fill(self, name: str, array: NDArray) -> None:
        self._choose(name).fill(name, array)

    def init_weight(self, name: str, array: NDArray) -> None:
        self._choose(name).fill_as_weight(name, array)

    def _choose(self, name: str) -> Initializer:
        for pattern, initializer in self._choices:
            if pattern.match(name):
                return initializer
        raise BadValueError(f"no pattern matches '{name}'; put '.*' last to catch the rest")


class Load(Initializer):
    def __init__(
        self, param: Mapping[str, NDArray], default_init: InitializerLike | None, verbose: bool
    ) -> None:
        super().__init__()
        self._is_verbose = verbose
        self._values = {
            key.removeprefix("arg:").removeprefix("aux:"): v for key, v in param.items()
        }
        self._default = None if default_init is None else resolve(default_init)

    def fill(self, name: str, array: NDArray) -> None:
        if fallback := self._copy_or_fallback(name, array):
            fallback.fill(name, array)

    def init_weight(self, name: str, array: NDArray) -> None:
        if fallback := self._copy_or_fallback(name, array):
            fallback.fill_as_weight(name, array)

    def _copy_or_fallback(self, name: str, array: NDArray) -> Initializer | None:
        if name not in self._values:
            if self._default is None:
                raise PreconditionError(f"there is no saved '{name}', and no default_init")
            return self._default
        saved = self._values[name]
        if saved.shape != array.shape:
            raise PreconditionError(
                f"the saved '{name}' has shape ", saved.shape, ", not ", array.shape
            )
        array.assign(saved)
        if self._is_verbose:
            log.info(f"Initialized {name} by loading")
        return None
