"""A part of a model: its names, its children and its parameters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from mxloom_runtime.abi.wrappers import Extended, overrides, without_overrides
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
from mxloom_runtime.training.gluon import block_files, fields
from mxloom_runtime.training.gluon.hooks import HookHandle, Hooks
from mxloom_runtime.training.gluon.op_hooks import OperatorHook
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.terms import Term


@dataclass(frozen=True)
class BlockScope:
    """A block's naming state, for blocks made in its name scope. It does not refer to the block."""

    prefix: str
    params: ParameterDict
    counts: Counter[str] = field(default_factory=Counter)


def next_prefix(hint: str) -> str:
    """The default prefix of a block, without that of its parent."""
    parent = scope.current().block
    name = naming.counted(hint, parent.counts) if parent else naming.name_in_scope(None, hint)
    return f"{name}_"


class Block(fields.HasFields):
    _fields: ClassVar[tuple[str, ...]] = ("_prefix", "_name", "_params")
    _prefix, _name = fields.alias("prefix"), fields.alias("name")
    _params = fields.read_only("params")
    _hooks: Hooks | None = None

    def __init__(self, prefix: str | None, params: ParameterDict | None) -> None:
        self._has_scope = prefix != ""
        parent = scope.current().block
        if prefix is None:
            prefix = next_prefix(self._hint())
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
        inside = self._summary()
        if inside is None:
            lines = (f"({key}): {child}" for key, child in self.registered_children.items())
            inside = "\n" + "\n".join("  " + line.replace("\n", "\n  ") for line in lines) + "\n"
        return f"{type(self).__name__}({inside})"

    def _hint(self) -> str:
        return type(self).__name__.lower()

    def _summary(self) -> str | None:
        """What `repr` shows in place of the children."""
        return None

    def field(self, name: str) -> list[Any]:
        part = self.registered_children.get(name) or self.registered_parameters.get(name)
        return [part] if part else super().field(name)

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

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self.registered_parameters

    @parameters.setter
    def parameters(self, parameters: dict[str, Parameter]) -> None:
        self.registered_parameters = dict(parameters)
        self.structure_changed()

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

    def parameters_by_key(self) -> dict[str, Parameter]:
        """Its own parameters, by their keys in files."""
        return self.registered_parameters

    def parameters_by_path(self, prefix: str) -> dict[str, Parameter]:
        path = prefix and f"{prefix}."
        found = {path + key: each for key, each in self.parameters_by_key().items()}
        for key, child in self.registered_children.items():
            found |= child.parameters_by_path(path + key)
        return found

    def graph_description(self) -> dict[str, Any]:
        return {}

    def save_parameters(self, filename: str) -> None:
        block_files.save_parameters(self, filename, deduplicate=False)

    def save_distinct_parameters(self, filename: str) -> None:
        block_files.save_parameters(self, filename, deduplicate=True)

    def save_params(self, filename: str) -> None:
        self.collect_params().save(filename, strip_prefix=self.prefix)

    def load_parameters(self, filename: str, **options: Any) -> None:
        block_files.load_parameters(self, filename, **options)

    def save_model(self, prefix: str) -> None:
        block_files.save_model(self, prefix)

    def load_model(self, prefix: str) -> None:
        block_files.load_model(self, prefix)

    # Hooks

    def _add_hook(self, hook: Callable[..., None], runs_after: bool, typed: bool) -> HookHandle:
        if self._hooks is None:
            self._hooks = Hooks()
        return self._hooks.add(hook, runs_after, typed)

    def register_forward_pre_hook(self, hook: Callable[..., None]) -> HookHandle:
        return self._add_hook(hook, runs_after=False, typed=False)

    def register_forward_hook(self, hook: Callable[..., None]) -> HookHandle:
        return self._add_hook(hook, runs_after=True, typed=False)

    def register_array_pre_hook(self, hook: Callable[..., None]) -> HookHandle:
        return self._add_hook(hook, runs_after=False, typed=True)

    def register_array_hook(self, hook: Callable[..., None]) -> HookHandle:
        return self._add_hook(hook, runs_after=True, typed=True)

    def register_op_hook(self, callback: OperatorHook, monitor_all: bool) -> None:
        for child in self.registered_children.values():
            child.register_op_hook(callback, monitor_all)

    def has_hooks(self) -> bool:
        return bool(self._hooks)

    def run_pre_hooks(self, args: Sequence[Any]) -> None:
        if self._hooks:
            self._hooks.run(self, tuple(args))

    def run_hooks(self, args: Sequence[Any], output: Any) -> None:
        if self._hooks:
            self._hooks.run(self, tuple(args), output)

    def summarize(self, inputs: Sequence[Any]) -> str:
        from mxloom_runtime.training.gluon.summary import summarize

        return summarize(self, inputs)

    # Running. Dynamic hosts override `forward`, and static ones one of its two typed forms.

    def invoke(self, args: Sequence[Any]) -> Any:
        forward = self._dispatch if isinstance(self, Extended) else self.forward
        return forward(args) if self._hooks is None else self._between_hooks(forward, args)

    def _between_hooks(self, forward: Callable[[Any], Any], args: Sequence[Any]) -> Any:
        self.run_pre_hooks(args)
        output = forward(args)
        self.run_hooks(args, output)
        return output

    def _dispatch(self, args: Sequence[Any]) -> Any:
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
