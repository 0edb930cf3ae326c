"""Generated calls on a Gluon trainer and its parameters."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mxloom_conformance.machines.base import Machine, step
from mxloom_conformance.model.optimizer import SavedStates
from mxloom_conformance.model.tensor import Array, Tensor, mean
from mxloom_conformance.model.trace import UnspecifiedError
from mxloom_conformance.model.trainer import Parameter, Trainer
from mxloom_conformance.protocol.values import Handle

_NAMES = ("w_weight", "b_bias", "m_table")
"""Not in sorted order, so that a list and a dictionary number them differently."""
_ROWS = 3
_SHAPE = (_ROWS, 2)


class TrainerMachine(Machine):
    def set_up(self) -> None:
        self.files: list[tuple[Path, SavedStates]] = []
        self.storage = self.choose.one_of(*["dense"] * 4, "sparse gradient", "sparse weight")
        self.recipe = self.choose.recipe(sparse=self.storage != "dense")
        parameters: list[Parameter] = []
        for name in _NAMES[: 1 + self.choose.below(len(_NAMES))]:
            sparse = self.storage != "dense" and not parameters
            dense_request = self.choose.one_of(
                "write", "write", "add", "null" if parameters else "add"
            )
            parameters.append(
                Parameter(
                    name,
                    [self.choose.values(_SHAPE)],
                    "write" if sparse else dense_request,
                    sparse=sparse and self.storage == "sparse weight",
                    sparse_gradient=sparse,
                )
            )
        self._build(parameters, as_dictionary=self.choose.one_in(2))

    def compare(self) -> None:
        for parameter in sorted(self.model.parameters, key=lambda each: not each.sparse):
            handle, name = self.handles[parameter.name], parameter.name
            if parameter.sparse:
                self.model.fetch_rows(parameter, range(_ROWS))
                rows = self.api.array(range(_ROWS), dtype="int64")
                copies = self.session.call("Parameter.list_row_sparse_data", handle, row_id=rows)
            else:
                copies = self.session.call("Parameter.list_data", handle)
            self.check.each_close(f"{name} by context", copies, parameter.copies)
            self.check.placed(f"a copy of {name}", copies, self.devices)
            if parameter.trained:
                self.check.each_close(
                    f"the gradient of {name} by context",
                    self.session.call("Parameter.list_grad", handle),
                    [gradient.values for gradient in parameter.gradients],
                )
        rate = self.session.call("Trainer.learning_rate", self.trainer)
        self.check.close("the learning rate", rate, self.model.optimizer.learning_rate)

    @step
    def advance(self) -> None:
        self._train()
        if self.check.languages:
            self._resume_elsewhere()

    @step
    def train_twice(self) -> None:
        self._train()
        self._train()

    @step
    def train_in_two_halves(self) -> None:
        self._backward(self._trained(), range(len(self.devices)))
        for _ in range(self.choose.one_of(1, 1, 2, 0)):
            self.check.follows(self.model.allreduce_grads, "Trainer.allreduce_grads", self.trainer)
            self.checkpoint()
        self._step("update")

    @step
    def train_in_part(self) -> None:
        positions = list(range(len(self.devices)))
        if self.choose.one_in(2):
            positions = self.choose.some_of(positions)
        self._backward(self.choose.some_of(self._trained()), positions)
        self._step("step", ignore_stale_grad=self.choose.one_in(2))

    @step
    def step_again(self) -> None:
        self._step(self.choose.one_of("step", "update"), ignore_stale_grad=self.choose.one_in(2))

    @step
    def set_learning_rate(self) -> None:
        rate = self.choose.one_of(0.5, 0.0625)
        self.trace.applies("TR-10")
        self.check.follows(
            lambda: self.model.optimizer.set_learning_rate(rate),
            "Trainer.set_learning_rate",
            self.trainer,
            lr=rate,
        )

    @step
    def set_multiplier(self) -> None:
        parameter = self.choose.one_of(*self.model.parameters)
        which, value = self.choose.one_of("lr_mult", "wd_mult"), self.choose.one_of(0.5, 2.0)
        setattr(parameter, which, value)
        self.session.call(f"Parameter.{which}=", self.handles[parameter.name], value=value)
        self._train()

    @step
    def zero_grad(self) -> None:
        parameter = self.choose.one_of(*self._trained())
        self.trace.applies("TR-16")
        parameter.zero_grad()
        self.session.call("Parameter.zero_grad", self.handles[parameter.name])

    @step
    def set_data(self) -> None:
        parameter, value = self.choose.one_of(*self.model.parameters), self.choose.values(_SHAPE)
        self.model.set_data(parameter, value)
        self._set_data(parameter)
        self._train()

    @step
    def write_to_one_copy(self) -> None:
        parameter = self.choose.one_of(*self.model.parameters)
        if not parameter.sparse:
            position = self.choose.below(len(self.devices))
            parameter.copies[position] = self.choose.values(_SHAPE)
            self.api.write(self._data(parameter, position), parameter.copies[position])

    @step
    def save_states(self) -> None:
        self._save_states()

    @step
    def load_states(self) -> None:
        if self.files:
            self._load_states(*self.choose.one_of(*self.files))
            self._train()

    @step
    def resume_elsewhere(self) -> None:
        self._resume_elsewhere()

    @step
    def save_and_load_parameters(self) -> None:
        if self.storage == "sparse weight":
            raise UnspecifiedError
        saved = self._save_parameters()
        self._train()
        self._load_parameters(*saved)

    @step
    def wrong_call(self) -> None:
        parameter = self.choose.one_of(*self.model.parameters)
        handle = self.handles[parameter.name]
        if parameter.sparse:
            self.trace.applies("TR-14")
            self.check.refuses(
                "runtime", "Parameter.data", handle, ctx=self.api.context(self.devices[0])
            )
        elif not parameter.trained:
            self.trace.applies("TR-16")
            self.check.refuses(
                "runtime", "Parameter.grad", handle, ctx=self.api.context(self.devices[0])
            )
        elif self.choose.one_in(2):
            self.trace.applies("PA-2")
            self.check.refuses(
                "assertion", "Parameter.set_data", handle, data=self.api.array([[1]])
            )
        else:
            self.trace.applies("PA-1")
            self.check.refuses("runtime", "Parameter.data", handle, ctx=self.api.cpu(7))

    def _resume_elsewhere(self) -> None:
        """Go on with new parameters and a new trainer, on other contexts or in another language."""
        self._save_states()
        weights = None if self.storage == "sparse weight" else self._save_parameters()
        # Resuming with a list checks that the dictionary was indexed in the same order.
        if self.as_dictionary and len(self.handles) > 1:
            self.trace.applies("TR-2")
        self.change_language()
        if weights:
            for parameter in self.model.parameters:
                parameter.fill(np.zeros(_SHAPE))
        self._build(self.model.parameters, as_dictionary=False)
        if weights:
            self._load_parameters(*weights)
        self._load_states(*self.files[-1])
        self._train()

    def _save_parameters(self) -> tuple[Path, list[Array]]:
        path = self.new_file("parameters")
        self.session.call("ParameterDict.save", self.dictionary, filename=path)
        return path, [mean(parameter.copies) for parameter in self.model.parameters]

    def _load_parameters(self, path: Path, saved: Sequence[Array]) -> None:
        for parameter, value in zip(self.model.parameters, saved, strict=True):
            self.model.set_data(parameter, value)
        self.trace.applies("PA-7", "PA-8")
        contexts = self.api.contexts(self.devices)
        self.session.call("ParameterDict.load", self.dictionary, filename=path, ctx=contexts)

    def _build(self, like: Sequence[Parameter], *, as_dictionary: bool) -> None:
        self.devices = self.choose.devices()
        self.as_dictionary = as_dictionary
        self.dictionary = self.api.make("ParameterDict.new")
        self.handles: dict[str, Handle] = {}
        parameters = [self._copy_of(parameter) for parameter in like]
        if as_dictionary:
            parameters.sort(key=lambda parameter: parameter.name)

        args: dict[str, object] = {"optimizer": self.recipe.name}
        if self.choose.one_in(3):
            args["optimizer"] = self.api.optimizer(self.recipe)
        else:
            args["optimizer_params"] = self.api.optimizer_settings(self.recipe)
        stores = ["omitted", "local", "object"] + (
            [] if self.storage == "sparse weight" else [None]
        )
        store = self.choose.one_of(*stores)
        if store != "omitted":
            args["kvstore"] = self.api.make("kvstore.create") if store == "object" else store
        on_store = self.choose.one_of(None, False, True)
        if not self._mode_is_defined(store, on_store):
            on_store = None
        if on_store is not None:
            args["update_on_kvstore"] = on_store

        self.model = Trainer(
            parameters,
            self.devices,
            self.recipe,
            self.trace,
            kvstore=store if store in (None, "object") else "name",
            update_on_kvstore=on_store,
        )
        params = self.dictionary if as_dictionary else list(self.handles.values())
        self.trainer = self.api.make("Trainer.new", params=params, **args)

    def _mode_is_defined(self, store: str | None, on_store: bool | None) -> bool:
        if self.storage == "sparse weight":
            return on_store is not False
        has_store = store == "object" or (store is not None and len(self.devices) > 1)
        return not on_store or has_store or (self.storage == "dense" and self.trace.fixes("TR-5"))

    def _copy_of(self, old: Parameter) -> Parameter:
        copies = [old.copies[0]] * len(self.devices)
        new = Parameter(old.name, copies, old.grad_req, old.sparse, old.sparse_gradient)
        settings: dict[str, object] = {"shape": _SHAPE}
        if new.grad_req != "write":
            settings["grad_req"] = new.grad_req
        if new.sparse:
            settings["stype"] = "row_sparse"
        if new.sparse_gradient:
            settings["grad_stype"] = "row_sparse"
        handle = self.api.make("ParameterDict.get", self.dictionary, name=new.name, **settings)
        self.handles[new.name] = handle
        self.session.call("Parameter.initialize", handle, ctx=self.api.contexts(self.devices))
        self._set_data(new)
        return new

    def _set_data(self, parameter: Parameter) -> None:
        rows = frozenset(range(_ROWS)) if parameter.sparse else None
        data = self.api.tensor(Tensor(parameter.copies[0], rows))
        self.session.call("Parameter.set_data", self.handles[parameter.name], data=data)

    def _trained(self) -> list[Parameter]:
        return [parameter for parameter in self.model.parameters if parameter.trained]

    def _data(self, parameter: Parameter, position: int) -> Handle:
        context = self.api.context(self.devices[position])
        return self.api.make("Parameter.data", self.handles[parameter.name], ctx=context)

    def _backward(self, parameters: Sequence[Parameter], positions: Sequence[int]) -> None:
        """Each head is linear in its parameter, so that its gradient is exactly the one drawn."""
        heads, head_gradients = [], []
        with self.session.scope("autograd.record"):
            for parameter in parameters:
                for position in positions:
                    head, gradient = self._head(parameter, position)
                    heads.append(head)
                    head_gradients.append(gradient)
        self.session.call("autograd.backward", heads=heads, head_grads=head_gradients)

    def _head(self, parameter: Parameter, position: int) -> tuple[Handle, Handle]:
        device = self.devices[position]
        gradient = self.choose.tensor(_SHAPE, sparse=parameter.sparse_gradient)
        parameter.backward(position, gradient)
        if gradient.rows is None:
            head = self.api.make("nd.negative", data=self._data(parameter, position))
            return head, self.api.array(-gradient.values, device)
        rows = sorted(gradient.rows)
        ids = self.api.array(rows, device)
        if parameter.sparse:
            self.model.fetch_rows(parameter, rows)
            handle = self.handles[parameter.name]
            weight = self.api.make("Parameter.row_sparse_data", handle, row_id=ids)
        else:
            weight = self._data(parameter, position)
        head = self.api.make(
            "nd.Embedding",
            data=ids,
            weight=weight,
            input_dim=_ROWS,
            output_dim=_SHAPE[1],
            sparse_grad=True,
        )
        return head, self.api.array(np.take(gradient.values, rows, axis=0), device)

    def _train(self) -> None:
        self._backward(self._trained(), range(len(self.devices)))
        self._step("step")
        self.checkpoint()

    def _step(self, method: str, *, ignore_stale_grad: bool = False) -> None:
        batch_size = self.choose.one_of(1.0, 2.0, 3.0)
        option = {"ignore_stale_grad": True} if ignore_stale_grad else {}
        self.check.updates += 1
        self.check.follows(
            lambda: getattr(self.model, method)(batch_size, **option),
            f"Trainer.{method}",
            self.trainer,
            batch_size=batch_size,
            **option,
        )

    def _save_states(self) -> None:
        path, saved = self.new_file("states"), self.model.save_states()
        self.session.call("Trainer.save_states", self.trainer, fname=path)
        self.files.append((path, saved))

    def _load_states(self, path: Path, saved: SavedStates) -> None:
        self.model.load_states(saved)
        self.session.call("Trainer.load_states", self.trainer, fname=path)
