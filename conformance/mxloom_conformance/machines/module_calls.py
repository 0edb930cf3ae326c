"""The calls that the machines of both kinds of module make."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from mxloom_conformance.machines.base import Machine
from mxloom_conformance.model.module import Layout, Module, slice_sizes
from mxloom_conformance.model.network import FEATURES, HIDDEN, NORM_EPSILON, OUTPUTS, Network
from mxloom_conformance.model.tensor import Array
from mxloom_conformance.protocol.values import Handle

LABEL = "softmax_label"


class ModuleCalls(Machine):
    module: Handle

    def compare(self) -> None:
        expected = self.model.get_params()
        pair = self.check.items(
            "get_params", self.session.call("BaseModule.get_params", self.module), 2
        )
        all_names = (self.network.argument_shapes, self.network.auxiliary_names)
        for found, names in zip(pair, all_names, strict=True):
            self.check.equal("the names from get_params", sorted(found), sorted(names))
            for name in names:
                observed = self.api.read(found[name])
                self.check.close(name, observed, expected[name])
                self.model.absorb_rounding(name, observed)

    def _choose_network(self) -> None:
        self.network = Network(
            classifies=not self.choose.one_in(3),
            normalizes=self.choose.one_in(3),
            top_lr_mult=self.choose.one_of(1.0, 0.5),
        )
        self.recipe, self.by_name = self.choose.recipe(), not self.choose.one_in(3)

    def _batch(self, data: Array, label: Array) -> Handle:
        return self.api.batch(data, label)

    def _infer(self, size: int) -> None:
        data, label = self._samples(size)
        self.model.forward(data, None)
        batch = self._batch(data, label)
        self.session.call("BaseModule.forward", self.module, data_batch=batch, is_train=False)
        self._compare_outputs()

    def _build_symbol(self, data: Handle) -> Handle:
        make, network = self.api.make, self.network
        top = make(
            "sym.FullyConnected",
            data=data,
            num_hidden=HIDDEN,
            no_bias=network.normalizes,
            name="hidden",
        )
        if network.normalizes:
            top = make("sym.BatchNorm", data=top, fix_gamma=False, eps=NORM_EPSILON, name="norm")
        top = make("sym.Activation", data=top, act_type="tanh")
        weight = {}
        if network.top_lr_mult != 1:
            weight["weight"] = self.api.variable("top_weight", lr_mult=network.top_lr_mult)
        top = make("sym.FullyConnected", data=top, num_hidden=OUTPUTS, name="top", **weight)
        loss = "SoftmaxOutput" if network.classifies else "LinearRegressionOutput"
        return make(f"sym.{loss}", data=top, name="softmax")

    def _use_layout(self, layout: Layout) -> dict[str, object]:
        self.model = Module(self.network, layout, self.trace)
        return self._layout_args(layout)

    def _layout_args(self, layout: Layout) -> dict[str, object]:
        args: dict[str, object] = {}
        if list(layout.devices) != [0] or self.check.placement.gpus:
            args["context"] = self.api.contexts(layout.devices)
        if set(layout.loads) != {1}:
            args["work_load_list"] = [float(load) for load in layout.loads]
        if layout.fixed:
            args["fixed_param_names"] = layout.fixed
        return args

    def _batch_size(self) -> int:
        loads = self.model.layout.loads
        # One row alone would give BatchNorm a gradient of rounding errors.
        least = 2 if self.network.normalizes else 1
        sizes = [size for size in range(1, 20) if min(slice_sizes(size, loads)) >= least]
        return self.choose.one_of(*sizes[:5])

    def _shapes(self, size: int) -> dict[str, Any]:
        return {
            "data_shapes": self.api.shapes("data", (size, FEATURES)),
            "label_shapes": self.api.shapes(LABEL, self.network.label_shape(size)),
        }

    def _samples(self, count: int) -> tuple[Array, Array]:
        data = self.choose.values((count, FEATURES))
        if self.network.classifies:
            return data, self.choose.classes(count, OUTPUTS)
        return data, self.choose.values((count, OUTPUTS))

    def _bind(self, size: int, **args: object) -> None:
        if self.model.layout.grad_req != "write":
            args["grad_req"] = self.model.layout.grad_req
        if self.model.layout.inputs_need_grad:
            args["inputs_need_grad"] = True
        self.model.bind(size)
        self.session.call("BaseModule.bind", self.module, **self._shapes(size), **args)

    def _set_params(self, *, complete: bool) -> None:
        shapes = self.network.argument_shapes
        names = list(shapes) if complete else self.choose.some_of(list(shapes), 2)
        arguments = {name: self.choose.values(shapes[name]) / 2 for name in names}
        auxiliary = {n: np.abs(self.choose.values((HIDDEN,))) for n in self.network.auxiliary_names}
        if complete:
            self.model.set_params(arguments | auxiliary)
        else:
            self.model.set_params(arguments | auxiliary, allow_missing=True)
        self.session.call(
            "BaseModule.set_params",
            self.module,
            arg_params=self._arrays(arguments),
            aux_params=self._arrays(auxiliary),
            **({} if complete else {"allow_missing": True}),
        )

    def _arrays(self, values: Mapping[str, Array]) -> dict[str, Handle]:
        return {name: self.api.array(value) for name, value in values.items()}

    def _init_optimizer(self, *, keep_store: bool = False, **args: object) -> None:
        if not keep_store:
            self.store: str | None = self.choose.one_of("omitted", "device", "object", None)
            self.locally = self.store is not None and self.choose.one_in(3)
        if self.locally:
            args["update_on_kvstore"] = False
        if self.store != "omitted":
            args["kvstore"] = (
                self.api.make("kvstore.create") if self.store == "object" else self.store
            )
        if self.by_name:
            args["optimizer"] = self.recipe.name
            args["optimizer_params"] = self.api.optimizer_settings(self.recipe)
        else:
            args["optimizer"] = self.api.optimizer(self.recipe)
        kvstore = self.store if self.store in (None, "object") else "name"
        self.model.init_optimizer(
            self.recipe, by_name=self.by_name, kvstore=kvstore, locally=self.locally
        )
        self.session.call("BaseModule.init_optimizer", self.module, **args)

    def _forward_backward(self, size: int) -> None:
        data, label = self._samples(size)
        self.model.forward(data, label)
        batch = self._batch(data, label)
        if self.choose.one_in(2):
            self.session.call("BaseModule.forward_backward", self.module, data_batch=batch)
        else:
            self.session.call("BaseModule.forward", self.module, data_batch=batch)
            self.session.call("BaseModule.backward", self.module)
        self._compare_outputs()
        if self.model.layout.inputs_need_grad and self.model.layout.grad_req == "write":
            self.trace.applies("MOD-10")
            with self.session.transcript.aside():
                found = self.session.call("BaseModule.get_input_grads", self.module)
                expected = np.concatenate([each.gradients["data"] for each in self.model.passes])
                self.check.each_close("the input's gradient", found, [expected])

    def _compare_outputs(self) -> None:
        slices = [each.output for each in self.model.passes]
        with self.session.transcript.aside():
            found = self.session.call("BaseModule.get_outputs", self.module)
            self.check.each_close("the outputs", found, [np.concatenate(slices)])
            found = self.session.call(
                "BaseModule.get_outputs", self.module, merge_multi_context=False
            )
            subject = "the output by context"
            (outputs,) = self.check.items(subject, found, 1)
            self.check.each_close(subject, outputs, slices)
            self.check.placed("an output", outputs, self.model.layout.devices)

    def _update(self) -> None:
        self.check.updates += 1
        self.check.follows(self.model.update, "BaseModule.update", self.module)

    def _train(self, size: int) -> None:
        self._forward_backward(size)
        self._update()
