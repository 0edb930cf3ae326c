"""A part of a model: its names, its children and its parameters."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from mxloom_runtime.abi.wrappers import overrides, without_overrides
from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import (
    BadTypeError,
    BadValueError,
    PreconditionError,
    UnimplementedError,
)
from mxloom_runtime.core.nesting import as_list, bare_if_single, flattened
from mxloom_runtime.core.patterns import compile_pattern
from mxloom_runtime.core.scope import Scope
from mxloom_runtime.graph.symbol import naming
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict, load_into
from mxloom_runtime.training.gluon.terms import Term


@dataclass(frozen=True)
class BlockScope:
    """A block's naming state, for blocks made in its name scope. It does not refer to the block."""

    prefix: str
    params: ParameterDict
    counts: Counter[str] = field(default_factory=Counter)


class Block:
    def __init__(self, prefix: str | None, params: ParameterDict | None) -> None:
        self._has_scope = prefix != ""
        parent = scope.current().block
        if prefix is None:
            hint = self._hint()
            prefix = (
                naming.counted(hint, parent.counts) if parent else naming.name_in_scope(None, hint)
            )
            prefix += "_"
        if params:
            self.params = ParameterDict(params.prefix, params)
        elif parent:
            self.params = ParameterDict(parent.params.prefix + prefix, parent.params.shared)
        else:
            self.params = ParameterDict(prefix)
        self.prefix = parent.prefix + prefix if parent else prefix
        self.name = self.prefix.removesuffix("_")
        self.registered_children: dict[str, Block] = {}
        self.registered_parameters: dict[str, Parameter] = {}
        self._scope = BlockScope(self.prefix, self.params)

    def __repr__(self) -> str:
        lines = "".join(f"({key}): {child}\n" for key, child in self.registered_children.items())
        inside = "\n" + textwrap.indent(lines, "  ") if lines else self._summary()
        return f"{type(self).__name__}({inside})"

    def _hint(self) -> str:
        return type(self).__name__.lower()

    def _summary(self) -> str:
        return ""

    # Structure

    def name_scope(self) -> Scope:
        if not self._has_scope:
            return scope.current()
        return scope.changed(block=self._scope, name_prefix=self.prefix, name_counts=Counter())

    def descendants(self, path: str = "") -> Iterator[tuple[str, Block]]:
        """This block and those below it, each with its path, which ends in a dot."""
        yield path, self
        for key, child in self.registered_children.items():
            yield from child.descendants(f"{path}{key}.")

    def register_child(self, block: Block, name: str | None) -> None:
        if any(below is self for _, below in block.descendants()):
            raise BadValueError(f"'{self.name}' cannot be a part of itself")
        self.registered_children[str(len(self.registered_children)) if name is None else name] = (
            block
        )

    @property
    def children(self) -> dict[str, Block]:
        return self.registered_children

    @children.setter
    def children(self, children: dict[str, Block]) -> None:
        before = self.registered_children
        self.registered_children = dict(children)
        try:
            for name, block in children.items():
                if before.get(name) is not block:
                    without_overrides(self).register_child(block, name)
        except BaseException:
            self.registered_children = before
            raise
        self.structure_changed()

    def structure_changed(self) -> None:
        """Drops whatever was cached for the block as it was."""

    def register_parameter(self, name: str, parameter: Parameter) -> None:
        if self.registered_parameters.setdefault(name, parameter) is not parameter:
            raise PreconditionError(f"'{self.name}' already has a parameter '{name}'; use set_data")

    def collect_params(self, select: str | None = None) -> ParameterDict:
        pattern = compile_pattern(select or "")
        collected = ParameterDict(self.params.prefix)
        own = [*self.params.values(), *self.registered_parameters.values()]
        collected.update([parameter for parameter in own if pattern.match(parameter.name)])
        for child in self.registered_children.values():
            collected.update(child.collect_params(select))
        return collected

    def apply(self, fn: Callable[[Block], None]) -> Block:
        for child in list(self.registered_children.values()):
            child.apply(fn)
        fn(self)
        return self

    def initialize(self, **arguments: Any) -> None:
        self.collect_params().initialize(**arguments)

    def hybridize(self, active: bool, **flags: bool) -> None:
        for child in self.registered_children.values():
            child.hybridize(active, **flags)

    def cast(self, dtype: str) -> None:
        for child in self.registered_children.values():
            child.cast(dtype)
        for parameter in {*self.params.values(), *self.registered_parameters.values()}:
            parameter.cast(dtype)

    # Files

    def _saved_key(self, registered_name: str) -> str:
        return registered_name

    def _by_path(self) -> dict[str, Parameter]:
        paths: dict[str, Parameter] = {}
        for path, block in self.descendants():
            paths |= {path + block._saved_key(k): p for k, p in block.registered_parameters.items()}
            # A parameter that was never registered would otherwise be left out of the file.
            loose = [
                p for p in block.params.values() if p not in block.registered_parameters.values()
            ]
            paths |= {path + each.name.removeprefix(block.params.prefix): each for each in loose}
        return paths

    def save_parameters(self, filename: str) -> None:
        files.save(filename, {path: each.mean() for path, each in self._by_path().items()})

    def save_params(self, filename: str) -> None:
        self.collect_params().save(filename, strip_prefix=self.prefix)

    def load_parameters(self, filename: str, **options: Any) -> None:
        saved, paths = files.load_named(filename), self._by_path()
        if any("." in key for key in saved) or saved.keys() == paths.keys():
            load_into(paths, saved, filename, **options)
            return
        # An exported file has full names; others have lost the block's prefix.
        exported = all(key.startswith(("arg:", "aux:")) for key in saved)
        self.collect_params().load_values(
            saved, filename, "" if exported else self.prefix, **options
        )

    # Running. Dynamic hosts override `forward`, and static ones one of its two typed forms.

    def invoke(self, args: Sequence[Any]) -> Any:
        if overrides(self, "forward_one") and len(args) == 1:
            return self.forward_one(args[0])
        if overrides(self, "forward_many"):
            return bare_if_single(self.forward_many(args))
        return self.forward(args)

    def forward(self, args: Sequence[Any]) -> Any:
        raise UnimplementedError(f"{type(self).__name__} has no forward for {len(args)} inputs")

    def forward_one(self, x: NDArray) -> Any:
        return self.single(self.forward([x]))

    def forward_many(self, inputs: Sequence[NDArray]) -> list[Any]:
        return flattened(self.forward(inputs))

    def call(self, x: NDArray) -> Any:
        return self.single(self.invoke([x]))

    def call_many(self, inputs: Sequence[NDArray]) -> list[Any]:
        return flattened(self.invoke(inputs))

    def sole(self, args: Sequence[Any]) -> Term:
        if len(args) != 1:
            raise BadTypeError(f"'{self.name}' takes one array, but was given {len(args)} inputs")
        return Term(args[0])

    def single(self, result: Any) -> Any:
        if len(as_list(result)) != 1:
            raise BadTypeError(
                f"'{self.name}' has {len(result)} outputs, so ask for a list of them"
            )
        return as_list(result)[0]
