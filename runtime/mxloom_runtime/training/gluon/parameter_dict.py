"""Parameters by full name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi import log, types
from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadKeyError, BadValueError, PreconditionError
from mxloom_runtime.training.gluon.parameter import (
    ConstantParameter,
    Contexts,
    Parameter,
    all_or_none,
)
from mxloom_runtime.training.initializer.registry import InitializerLike, resolve

_SETTABLE = {"grad_req": types.Named("GradReq"), "lr_mult": types.FLOAT, "wd_mult": types.FLOAT}


class ParameterDict:
    def __init__(self, prefix: str, shared: ParameterDict | None = None) -> None:
        self.prefix, self.shared = prefix, shared
        self.by_name: dict[str, Parameter] = {}

    def __repr__(self) -> str:
        lines = "".join(f"  {parameter}\n" for parameter in self.values())
        return f"{self.prefix} (\n{lines})".lstrip()

    def keys(self) -> list[str]:
        return list(self.by_name)

    def values(self) -> list[Parameter]:
        return list(self.by_name.values())

    def lookup(self, name: str) -> Parameter:
        if name not in self.by_name:
            raise BadKeyError(f"there is no parameter '{name}' among {_some(self.keys())}")
        return self.by_name[name]

    def get(self, name: str, **settings: Any) -> Parameter:
        name = self.prefix + name
        stated = {key: value for key, value in settings.items() if value is not None}
        parameter = self._find(name)
        if parameter:
            _reconcile(parameter, stated)
        return self.by_name.setdefault(name, parameter or Parameter(name, **stated))

    def get_constant(self, name: str, value: NDArray | Array | None) -> Parameter:
        if self._find(self.prefix + name):
            return self.get(name, differentiable=False)
        if value is None:
            raise BadKeyError(f"there is no constant '{self.prefix + name}' yet, so give its value")
        name = self.prefix + name
        return self.by_name.setdefault(name, ConstantParameter(name, value))

    def _find(self, name: str) -> Parameter | None:
        return self.by_name.get(name) or (self.shared.by_name.get(name) if self.shared else None)

    def update(self, other: ParameterGroup) -> None:
        added = by_name(other)
        for name, parameter in added.items():
            if self.by_name.get(name, parameter) is not parameter:
                raise PreconditionError(f"two different parameters are called '{name}'")
        self.by_name.update(added)

    def initialize(
        self, init: InitializerLike | None, ctx: Contexts, verbose: bool, force_reinit: bool
    ) -> None:
        # An override can be passed an object, but not a function from another language.
        default = resolve(init) if callable(init) else init
        with all_or_none(self.values()):
            for parameter in self.values():
                parameter.initialize(None, ctx, default, force_reinit)
        for parameter in self.values() if verbose else ():
            used = parameter.init or init or "the default"
            log.info(f"Initialized {parameter.name} with {used}")

    def zero_grad(self) -> None:
        for parameter in self.values():
            parameter.zero_grad()

    def reset_ctx(self, ctx: Sequence[Context]) -> None:
        with all_or_none(self.values()):
            for parameter in self.values():
                parameter.reset_ctx(ctx)

    def list_ctx(self) -> list[Context]:
        return list(dict.fromkeys(ctx for each in self.values() for ctx in each.list_ctx()))

    def setattr(self, name: str, value: Any) -> None:
        if name not in _SETTABLE:
            raise BadValueError(f"'{name}' cannot be set; choose from {', '.join(_SETTABLE)}")
        try:
            value = _SETTABLE[name].convert(value)
        except types.MismatchError as error:
            raise BadValueError(f"{name}: {error}") from None
        for parameter in self.values():
            setattr(parameter, name, value)

    def save(self, filename: str, strip_prefix: str) -> None:
        for name in self.by_name:
            if not name.startswith(strip_prefix):
                raise BadValueError(f"'{name}' does not begin with the prefix '{strip_prefix}'")
        files.save(
            filename, {n.removeprefix(strip_prefix): p.mean() for n, p in self.by_name.items()}
        )

    def load(self, filename: str, restore_prefix: str, **options: Any) -> None:
        self.load_values(files.load_named(filename), filename, restore_prefix, **options)

    def load_dict(
        self, param_dict: Mapping[str, NDArray], filename: str | None, **options: Any
    ) -> None:
        copies = {name: array.duplicate() for name, array in param_dict.items()}
        self.load_values(copies, filename or "param_dict", **options)

    def load_values(
        self, saved: Mapping[str, NDArray], filename: str, restore_prefix: str, **options: Any
    ) -> None:
        for name in self.by_name:
            if not name.startswith(restore_prefix):
                raise PreconditionError(
                    f"'{name}' does not begin with the prefix '{restore_prefix}'"
                )
        untagged = {
            key[4:] if key.startswith(("arg:", "aux:")) else key: v for key, v in saved.items()
        }
        named = {restore_prefix + key: value for key, value in untagged.items()}
        load_into(self.by_name, named, filename, **options)


ParameterGroup = ParameterDict | Sequence[Parameter] | Mapping[str, Parameter]


def by_name(group: ParameterGroup) -> Mapping[str, Parameter]:
    if isinstance(group, ParameterDict):
        return group.by_name
    return group if isinstance(group, Mapping) else {each.name: each for each in group}


def load_into(
    parameters: Mapping[str, Parameter],
    saved: Mapping[str, NDArray],
    filename: str,
    ctx: Contexts = None,
    allow_missing: bool = False,
    ignore_extra: bool = False,
    cast_dtype: bool = False,
    dtype_source: str = "current",
) -> None:
    """Validates the whole file first, and takes ownership of its arrays.

    A parameter under several keys needs only one of them.
    """
    values = {parameters[key]: value for key, value in saved.items() if key in parameters}
    missing = [key for key, parameter in parameters.items() if parameter not in values]
    if missing and not allow_missing:
        raise PreconditionError(
            f"{filename} lacks '{missing[0]}'; it has {_some(list(saved))}. Or set allow_missing"
        )
    if not ignore_extra and (extra := [key for key in saved if key not in parameters]):
        raise PreconditionError(
            f"{filename} has '{extra[0]}', which is none of {_some(list(parameters))}. "
            "Or set ignore_extra"
        )
    ready = {p: p.loadable(value, ctx, cast_dtype, dtype_source) for p, value in values.items()}
    for parameter, arrays in ready.items():
        parameter.load(arrays)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (", ..." if len(names) > 8 else "") or "none"


def _reconcile(parameter: Parameter, stated: dict[str, Any]) -> None:
    shape, init = (
        parameter.merged_shape(parameter.stated_shape(stated.pop("shape", None))),
        stated.pop("init", None),
    )
    if not parameter.differentiable:
        stated.pop("grad_req", None)
    for key, value in stated.items():
        if (own := getattr(parameter, key)) != value:
            raise PreconditionError(f"the {key} of '{parameter.name}' is {own}, not {value}")
    initializer = None if init is None else resolve(init)
    if parameter.init and initializer and parameter.init.dumps() != initializer.dumps():
        raise PreconditionError(f"'{parameter.name}' already has another initializer")
    parameter.known_shape, parameter.init = shape, parameter.init or initializer
