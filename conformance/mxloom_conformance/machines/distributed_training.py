"""A trainer or a module on every rank. The model is one optimizer that gets all the gradients."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.machines.base import step
from mxloom_conformance.machines.ranks import Call, RanksMachine
from mxloom_conformance.model.optimizer import Optimizer
from mxloom_conformance.model.tensor import Array, Tensor
from mxloom_conformance.model.trace import UnspecifiedError
from mxloom_conformance.protocol.values import Handle

_OUTPUTS, _INPUTS = _SHAPE = (2, 3)


class DistributedTrainingMachine(RanksMachine):
    share_of_rounds = 2

    def set_up(self) -> None:
        stores = self.create_stores()
        self.trace.applies("DIST-5")
        self.recipe, self.is_module = self.choose.recipe(), self.choose.one_in(2)
        self.model = Optimizer(self.recipe, self.trace)
        self.on_store = not self.choose.one_in(3)
        self.devices = [self.choose.some_of(range(3), 2) for _ in range(self.size)]
        self.samples = [len(devices) * (1 + self.choose.below(2)) for devices in self.devices]
        starts = [self.choose.values(_SHAPE) for _ in range(self.size)]
        self.weight = starts[0]
        self.owners: list[Handle] = []
        self.parameters: list[Handle] = []
        calls = []
        for rank in self.ranks():
            settings = {
                "kvstore": self.choose.one_of("dist_sync", stores[rank]),
                "optimizer": self.recipe.name,
                "optimizer_params": self.api.optimizer_settings(self.recipe),
                **({} if self.on_store else {"update_on_kvstore": False}),
            }
            make = self._make_module if self.is_module else self._make_trainer
            calls.append(make(rank, starts[rank], settings))
        self.together(calls)

    def _make_module(self, rank: int, start: Array, settings: dict[str, object]) -> Call:
        api, samples = self.api, self.samples[rank]
        data = api.variable("data")
        net = api.make("sym.FullyConnected", data=data, num_hidden=_OUTPUTS, no_bias=True, name="w")
        loss = api.make("sym.LinearRegressionOutput", data=net, name="softmax")
        module = api.make("Module.new", symbol=loss, context=api.cpus(self.devices[rank]))
        self.session.call(
            "BaseModule.bind",
            module,
            data_shapes=api.shapes("data", (samples, _INPUTS)),
            label_shapes=api.shapes("softmax_label", (samples, _OUTPUTS)),
        )
        values = {"w_weight": api.array(start)}
        self.session.call("BaseModule.set_params", module, arg_params=values, aux_params={})
        self.owners.append(module)
        return "BaseModule.init_optimizer", module, settings

    def _make_trainer(self, rank: int, start: Array, settings: dict[str, object]) -> Call:
        weight = self.api.make("Parameter.new", name="w", shape=_SHAPE)
        self.session.call("Parameter.initialize", weight, ctx=self.api.cpus(self.devices[rank]))
        self.session.call("Parameter.set_data", weight, data=self.api.array(start))
        self.parameters.append(weight)
        self.owners.append(self.api.make("Trainer.new", params=[weight], **settings))
        # Saving initializes the kvstore. All ranks may write the same file.
        return "Trainer.save_states", self.owners[rank], {"fname": self.check.folder / "states"}

    def compare(self) -> None:
        for rank in self.ranks():
            if self.is_module:
                values = self.session.call("BaseModule.get_params", self.owners[rank])
                copies = [values[0]["w_weight"]]
            else:
                copies = self.session.call("Parameter.list_data", self.parameters[rank])
            self.check.each_close(f"the weight on rank {rank}", copies, [self.weight] * len(copies))

    @step
    def advance(self) -> None:
        (self._update_modules if self.is_module else self._step_trainers)()

    @step
    def step_while_one_rank_rests(self) -> None:
        if self.is_module:
            raise UnspecifiedError
        self._step_trainers(resting=self.choose.below(self.size))

    def _update_modules(self) -> None:
        gradient = np.zeros(_SHAPE)
        for rank in self.ranks():
            data, label = (self.choose.values((self.samples[rank], n)) for n in (_INPUTS, _OUTPUTS))
            gradient += (data @ self.weight.T - label).T @ data / _OUTPUTS
            batch = self.api.batch(data, label)
            self.session.call("BaseModule.forward_backward", self.owners[rank], data_batch=batch)
        self._predict(gradient, self.recipe.settings.get("rescale_grad", 1 / sum(self.samples)))
        self.together([("BaseModule.update", module, {}) for module in self.owners])

    def _step_trainers(self, resting: int | None = None) -> None:
        gradient = np.zeros(_SHAPE)
        for rank in self.ranks():
            if rank == resting:
                continue
            copies = self.session.call("Parameter.list_data", self.parameters[rank])
            slopes = [self.choose.values(_SHAPE) for _ in copies]
            gradient += sum(slopes)
            arrays = list(map(self.api.array, slopes, self.devices[rank]))
            with self.session.scope("autograd.record"):
                losses = [
                    self.api.make("nd.elemwise_mul", lhs=copy, rhs=slope)
                    for copy, slope in zip(copies, arrays, strict=True)
                ]
            self.session.call("autograd.backward", heads=losses)
        batch_size = self.choose.one_of(2.0, 8.0)
        self._predict(gradient, self.recipe.settings.get("rescale_grad", 1.0) / batch_size)
        args = {"batch_size": batch_size, "ignore_stale_grad": resting is not None}
        self.together([("Trainer.step", trainer, args) for trainer in self.owners])

    def _predict(self, gradient: Array, rescale: float) -> None:
        self.trace.applies("DIST-5")
        self.check.updates += 1
        self.model.rescale = rescale
        self.weight = self.model.update(
            (0, 0), self.weight, Tensor(gradient), exact_gradient=not self.is_module
        )
