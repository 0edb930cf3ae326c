"""A weight with a copy and a gradient on each of its contexts."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.abi.host import python_hosts
from mxloom_runtime.abi.wrappers import without_overrides
from mxloom_runtime.array import creation
from mxloom_runtime.array.autograd.tape import Leaf
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import marked
from mxloom_runtime.core import scope
from mxloom_runtime.core.array_convention import is_np_array
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST, Context, current_context
from mxloom_runtime.core.devices import require_present
from mxloom_runtime.core.errors import (
    BadValueError,
    DeferredInitializationError,
    MXNetError,
    PreconditionError,
    StateError,
)
from mxloom_runtime.core.shape_convention import from_caller, from_classic, is_np_shape, to_caller
from mxloom_runtime.core.shapes import Shape, is_complete, unify
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.numpy_symbol import symbol_view
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.initializer import registry as initializers
from mxloom_runtime.training.initializer.base import Initializer
from mxloom_runtime.training.initializer.builtin import Constant, Uniform
from mxloom_runtime.training.initializer.registry import InitializerLike

if TYPE_CHECKING:
    from mxloom_runtime.training.gluon.trainer import Trainer

Contexts = Sequence[Context] | None


@dataclass(frozen=True)
class Deferred:
    source: Initializer | NDArray
    contexts: Sequence[Context]
    default: Initializer | None = None
    """The one that the source overrides, and may leave a part to."""


_generation = object()


def storage_generation() -> object:
    """Changes whenever any parameter gets other arrays, so that a pass need not ask each one."""
    return _generation


class _NotesAssignments:
    """It has no `__get__`, so reads go straight to the instance."""

    def __set__(self, instance: object, copies: list[NDArray]) -> None:
        global _generation
        vars(instance)["_copies"], _generation = copies, object()


class Parameter:
    # Weak, since a trainer holds its parameters. A copy has only the trainers copied with it.
    _trainers: Sequence[weakref.ref[Trainer]] = ()
    _copies = cast(list[NDArray], _NotesAssignments())
    _is_numpy = False
    """Whether it was made, or given a value, in NumPy mode."""

    def __init__(
        self,
        name: str,
        grad_req: str = "write",
        shape: Shape | None = None,
        dtype: str = "float32",
        lr_mult: float = 1.0,
        wd_mult: float = 1.0,
        init: InitializerLike | None = None,
        allow_deferred_init: bool = False,
        differentiable: bool = True,
        stype: str = "default",
        grad_stype: str = "default",
    ) -> None:
        self.name, self.dtype, self.lr_mult, self.wd_mult = name, dtype, lr_mult, wd_mult
        self.init = None if init is None else initializers.resolve(init)
        self.allow_deferred_init, self.differentiable = allow_deferred_init, differentiable
        self.stype, self.grad_stype = stype, grad_stype
        self._grad_req = grad_req if differentiable else "null"
        self.known_shape: Shape | None = None
        self._copies = []
        self._deferred: Deferred | None = None
        self._variable: Symbol | None = None
        # A sparse parameter's rows live in its trainer's store, so it keeps that one alive.
        self._keeper: Trainer | None = None
        self._is_numpy = is_np_array()
        self.shape = shape

    def __repr__(self) -> str:
        return f"Parameter {self.name} (shape={self.shape}, dtype={self.dtype})"

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_trainers"}
        leaves = [copy.leaf and (copy.leaf.gradient, copy.leaf.fresh) for copy in self._copies]
        return {**state, "_variable": None, "gradients": leaves}

    def __setstate__(self, state: dict[str, Any]) -> None:
        gradients = state.pop("gradients")
        vars(self).update(state)
        self._is_numpy = self._is_numpy and bool(python_hosts)
        for copy, saved in zip(self._copies, gradients, strict=True):
            if saved and not copy.leaf:
                gradient, is_fresh = saved
                if (gradient.shape, gradient.dtype) != (copy.shape, copy.dtype):
                    raise BadValueError(f"the saved gradient of '{self.name}' does not fit it")
                copy.entry = (Leaf(gradient, self._grad_req, is_fresh), 0)

    # Shape and settings

    @property
    def shape(self) -> Shape | None:
        """In the caller's convention. The runtime itself uses `known_shape`."""
        return None if self.known_shape is None else to_caller(self.known_shape)

    @shape.setter
    def shape(self, shape: Shape | None) -> None:
        self.learn_shape(self.stated_shape(shape))

    def replace_shape(self, shape: Shape | None) -> None:
        """Unlike an assignment to `shape`, it can change a known length."""
        self.known_shape, self._variable = self.stated_shape(shape), None

    def stated_shape(self, shape: Shape | None) -> Shape | None:
        """Programs in NumPy mode write an unknown length as 0 too, as in `in_units=0`."""
        return from_classic(shape) if shape and self._is_numpy else from_caller(shape)

    def learn_shape(self, shape: Shape | None) -> None:
        self.known_shape = self.merged_shape(shape)

    def merged_shape(self, shape: Shape | None) -> Shape | None:
        try:
            return unify([self.known_shape], 0, shape)
        except MXNetError:
            raise PreconditionError(
                f"'{self.name}' has shape ",
                self.shape or (),
                ", which cannot become ",
                to_caller(shape),
            ) from None

    @property
    def grad_req(self) -> str:
        return self._grad_req

    @grad_req.setter
    def grad_req(self, request: str) -> None:
        request = request if self.differentiable else "null"
        if request != self._grad_req:
            self._grad_req = request
            self._attach_gradients()

    @property
    def declared_dtype(self) -> str:
        return self.dtype

    @declared_dtype.setter
    def declared_dtype(self, dtype: str) -> None:
        if dtype != self.dtype:
            without_overrides(self).cast(dtype)

    def var(self) -> Symbol:
        if not self._variable:
            init = self._described_init()
            settings = (self.shape, self.lr_mult, self.wd_mult, self.dtype, init, self.stype)
            self._variable = building.var(self.name, None, *settings)
        return symbol_view(self._variable, self._is_numpy)

    def _described_init(self) -> Initializer | None:
        return None if self.init is None else initializers.resolve(self.init)

    # Trainers

    def _live_trainers(self) -> list[Trainer]:
        return [trainer for reference in self._trainers if (trainer := reference())]

    @property
    def trainer(self) -> Trainer | None:
        return next(reversed(self._live_trainers()), None)

    @trainer.setter
    def trainer(self, trainer: Trainer | None) -> None:
        self.set_trainer(trainer)

    def require_free_for(self, trainer: Trainer) -> None:
        if self.stype != "default" and self.trainer not in (None, trainer):
            raise StateError(f"'{self.name}' is {self.stype}, so it can have only one trainer")

    def set_trainer(self, trainer: Trainer | None) -> None:
        if trainer:
            self.require_free_for(trainer)
        others = [each for each in self._live_trainers() if each is not trainer]
        self._trainers = list(map(weakref.ref, [*others, trainer])) if trainer else []
        self._keeper = trainer if self.stype != "default" else None

    def add_copied_trainer(self, trainer: Trainer) -> None:
        """The parameter's own state may not have been restored yet."""
        self._trainers = [*self._trainers, weakref.ref(trainer)]

    def _release_from_stores(self) -> None:
        for trainer in self._live_trainers():
            trainer.release(self)

    # Initialization

    @property
    def has_value(self) -> bool:
        return bool(self._copies)

    def initialization_state(self) -> str:
        return "deferred" if self._deferred else "done" if self._copies else "none"

    def initialize(
        self,
        init: InitializerLike | None,
        ctx: Contexts,
        default_init: InitializerLike | None = None,
        force_reinit: bool = False,
    ) -> None:
        if self._copies and not force_reinit:
            log.warn(f"'{self.name}' already has a value, which is kept; set force_reinit")
            return
        own, default = init or self.init, initializers.resolve(default_init or Uniform(scale=0.07))
        if own:
            plan = Deferred(initializers.resolve(own), _checked(ctx), default)
        else:
            plan = Deferred(default, _checked(ctx))
        if is_complete(self.known_shape):
            self._realize(plan)
        elif self.allow_deferred_init:
            self._release_from_stores()
            self._copies, self._deferred = [], plan
        else:
            cause = f"'{self.name}' cannot be initialized before its shape "
            raise BadValueError(cause, self.shape or (), " is known; or set allow_deferred_init")

    def finish_deferred_init(self) -> None:
        if self._deferred and not is_complete(self.known_shape):
            raise PreconditionError(
                "the shape ", self.shape or (), f" of '{self.name}' is not known"
            )
        if self._deferred:
            self._realize(self._deferred)

    def _realize(self, plan: Deferred) -> None:
        value = plan.source
        if isinstance(value, Initializer):
            initializer, value = value, creation.allocate(self.known_shape or (), self.dtype, HOST)
            with scope.entered(scope.changed(recording=False)):
                if plan.default:
                    initializer.fill_instead_of(plan.default, self.name, self._in_own_mode(value))
                else:
                    initializer.fill_as_weight(self.name, self._in_own_mode(value))
        self._place(value, plan.contexts)

    def _place(self, value: NDArray, contexts: Sequence[Context]) -> None:
        copies = [creation.allocate(value.shape, self.dtype, each, self.stype) for each in contexts]
        for copy in copies:
            copy.write(value.value())
        self._adopt(copies)

    def _adopt(self, copies: list[NDArray]) -> None:
        self._release_from_stores()
        self._copies, self._deferred = list(map(self._in_own_mode, copies)), None
        self._attach_gradients()

    def _in_own_mode(self, fresh: NDArray) -> NDArray:
        self._is_numpy = self._is_numpy or is_np_array()
        return marked(fresh, self._is_numpy)

    def share_copies(self, copies: list[NDArray]) -> None:
        """Arrays that have a gradient keep it."""
        if len({(each.shape, each.dtype) for each in copies}) != 1:
            raise BadValueError(f"the copies of '{self.name}' need one shape and one dtype")
        self.learn_shape(copies[0].shape)
        self._release_from_stores()
        self._copies, self._deferred, self.dtype = copies, None, copies[0].dtype.name
        if not all(each.grad for each in copies):
            self._attach_gradients()

    def _attach_gradients(self) -> None:
        for copy in self._copies:
            copy.entry = None
            if self._grad_req != "null":
                copy.attach_grad(self._grad_req, self.grad_stype)

    # Reading

    def copies(self) -> list[NDArray]:
        if self._deferred:
            raise DeferredInitializationError(
                f"'{self.name}' has no value until a forward pass has given its shape"
            )
        if not self._copies:
            raise StateError(f"'{self.name}' has not been initialized; call initialize first")
        return self._copies

    def _on(self, ctx: Context | None) -> NDArray:
        copies = self.copies()
        if ctx is None and len(copies) == 1:
            return copies[0]
        ctx = ctx or current_context()
        for copy in copies:
            if copy.context is ctx:
                return copy
        for copy in copies:  # `cpu_pinned(n)` and `cpu_shared(n)` count as `cpu(n)`.
            if (copy.context.is_gpu, copy.context.device_id) == (ctx.is_gpu, ctx.device_id):
                return copy
        raise StateError(f"'{self.name}' is not on {ctx}, only on {self.list_ctx()}")

    def _require_storage(self, stype: str, instead: str) -> None:
        if self.stype != stype:
            raise StateError(f"'{self.name}' is stored as '{self.stype}', so use {instead}")

    def data(self, ctx: Context | None) -> NDArray:
        self._require_storage("default", "row_sparse_data")
        return self._on(ctx)

    def list_data(self) -> list[NDArray]:
        self._require_storage("default", "list_row_sparse_data")
        return self.copies()

    def _gradient(self, copy: NDArray) -> NDArray:
        if not copy.grad:
            raise StateError(f"'{self.name}' has no gradient, since its grad_req is null")
        return copy.grad

    def grad(self, ctx: Context | None) -> NDArray:
        return self._gradient(self._on(ctx))

    def list_grad(self) -> list[NDArray]:
        return list(map(self._gradient, self.copies()))

    def list_ctx(self) -> list[Context]:
        return list(
            self._deferred.contexts if self._deferred else (c.context for c in self.copies())
        )

    def row_sparse_data(self, row_id: NDArray) -> NDArray:
        self._require_storage("row_sparse", "data")
        return self._fetched([self._on(row_id.context)], row_id)[0]

    def list_row_sparse_data(self, row_id: NDArray) -> list[NDArray]:
        self._require_storage("row_sparse", "list_data")
        return self._fetched(self.copies(), row_id)

    def _fetched(self, copies: list[NDArray], row_id: NDArray) -> list[NDArray]:
        if not self.trainer:
            raise StateError(f"the rows of '{self.name}' come from a trainer, and it has none")
        self.trainer.fetch_rows(self, copies, row_id)
        return copies

    def mean(self) -> NDArray:
        """The value to save. Sparse copies may hold only some rows, while the store has all."""
        stored = self.stype != "default" and self.trainer and self.trainer.stored_value(self)
        return stored or creation.mean_of(self.copies(), HOST)

    # Writing

    def _shape_of(self, value: NDArray) -> Shape | None:
        if not value.size and not is_np_shape():
            raise PreconditionError(f"'{self.name}' cannot take the empty shape ", value.shape)
        shape = self.merged_shape(value.shape)
        # After `replace_shape`, the arrays may no longer have the declared shape.
        if self._copies and value.shape != (own := self._copies[0].shape):
            raise PreconditionError(f"'{self.name}' holds shape ", own, ", not ", value.shape)
        return shape

    def set_data(self, data: NDArray | Array) -> None:
        value = creation.as_array(data, self.dtype)
        shape = self._shape_of(value)
        if self._deferred:
            self.known_shape, self._deferred = (
                shape,
                replace(self._deferred, source=value.duplicate()),
            )
            return
        if not self._copies:
            raise PreconditionError(
                f"'{self.name}' has not been initialized; call initialize first"
            )
        value = value.duplicate() if value in self._copies else value
        self._release_from_stores()
        for copy in self._copies:
            copy.write(value.value())

    def loadable(
        self, value: NDArray, ctx: Contexts, cast_dtype: bool, dtype_source: str
    ) -> list[NDArray]:
        """Validates and prepares a value for `load`, changing nothing. It may take over `value`."""
        self._shape_of(value)
        if value.dtype != self.dtype and not cast_dtype:
            raise PreconditionError(
                f"'{self.name}' is {self.dtype}, but was saved as {value.dtype}"
            )
        if ctx and (self._copies or self._deferred) and set(ctx) != set(self.list_ctx()):
            raise PreconditionError(f"'{self.name}' is on {self.list_ctx()}, not on {list(ctx)}")
        _checked(ctx)
        dtype = value.dtype.name if dtype_source == "saved" else self.dtype
        if (value.dtype.name, value.stype) != (dtype, self.stype):
            value = value.copyto(creation.allocate(value.shape, dtype, HOST, self.stype))
        if self._copies:
            return [value]
        first, *others = self._deferred.contexts if self._deferred else ctx or [HOST]
        own = value if first is value.context else value.duplicate(first)
        return [own, *map(value.duplicate, others)]

    def load(self, values: list[NDArray]) -> None:
        self.learn_shape(values[0].shape)
        self.declared_dtype = values[0].dtype.name
        if self._copies:
            self.set_data(values[0])
        else:
            self._adopt(values)

    def load_value(self, data: NDArray, ctx: Contexts, cast_dtype: bool, dtype_source: str) -> None:
        self.load(self.loadable(data.duplicate(), ctx, cast_dtype, dtype_source))

    def zero_grad(self) -> None:
        for copy in self._copies:
            if copy.grad:
                copy.grad.clear()

    def reset_ctx(self, ctx: Sequence[Context]) -> None:
        if self._deferred:
            self._deferred = replace(self._deferred, contexts=_checked(ctx))
        elif self._copies:
            self._place(self.mean(), _checked(ctx))
        else:
            raise BadValueError(f"'{self.name}' has not been initialized, so it has no context")

    def cast(self, dtype: str) -> None:
        self._release_from_stores()
        self.dtype, self._variable = dtype, None
        self._copies = [copy.duplicate(dtype=np.dtype(dtype)) for copy in self._copies]
        self._attach_gradients()


class ConstantParameter(Parameter):
    def __init__(self, name: str, value: NDArray | Array) -> None:
        self.value = creation.as_array(value).duplicate()
        super().__init__(
            name,
            shape=self.value.shape,
            dtype=self.value.dtype.name,
            init=Constant(value=self.value),
            differentiable=False,
        )

    def __repr__(self) -> str:
        return f"Constant {self.name} (shape={self.shape}, dtype={self.dtype})"

    def _described_init(self) -> Initializer | None:
        return None  # Its description would put the whole value into every graph.


@contextmanager
def all_or_none(parameters: Sequence[Parameter]) -> Iterator[None]:
    """A transaction: if the block raises, each parameter's replaced arrays are restored."""
    before = [(each._copies, each._deferred) for each in parameters]
    try:
        yield
    except BaseException:
        for each, state in zip(parameters, before, strict=True):
            each._copies, each._deferred = state
        raise


def _checked(contexts: Contexts) -> Sequence[Context]:
    if contexts is not None and not contexts:
        raise BadValueError("a parameter needs at least one context")
    for context in contexts or [current_context()]:
        require_present(context)
    return contexts or [current_context()]
