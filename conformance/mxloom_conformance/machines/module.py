"""Generated calls on a module."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from mxloom_conformance.machines.base import Machine, step
from mxloom_conformance.model.module import Layout, Module, slice_sizes
from mxloom_conformance.model.network import FEATURES, HIDDEN, NORM_EPSILON, OUTPUTS, Network
from mxloom_conformance.model.tensor import Array
from mxloom_conformance.protocol.values import Handle

_LABEL = "softmax_label"


class ModuleMachine(Machine):
    def set_up(self) -> None:
        self.network = Network(
            classifies=not self.choose.one_in(3),
            normalizes=self.choose.one_in(3),
            top_lr_mult=self.choose.one_of(1.0, 0.5),
        )
        self.recipe, self.by_name = self.choose_recipe(), not self.choose.one_in(3)
        self.symbol = self._build_symbol()
        self.module = self.api.make("Module.new", symbol=self.symbol, **self._choose_layout())
        too_early = self.choose.one_in(3)
        if too_early:
            self._call_too_early()
        self._bind(self._batch_size())
        if too_early:
            self._call_too_early()
        if self.choose.one_in(2):
            self.model.init_params(0.25)
            self.session.call(
                "BaseModule.init_params", self.module, initializer=self.api.constant(0.25)
            )
            self.checkpoint()
        self._set_params(complete=True)
        if too_early:
            self.check.follows(self.model.update, "BaseModule.update", self.module)
        self._init_optimizer()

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

    @step
    def advance(self) -> None:
        self._train(self.model.batch_size)

    @step
    def train_on_another_batch_size(self) -> None:
        self._train(self._batch_size())

    @step
    def train_on_two_batches(self) -> None:
        self._forward_backward(self.model.batch_size)
        self._train(self.model.batch_size)

    @step
    def update_again(self) -> None:
        self._update()

    @step
    def infer(self) -> None:
        size = self.choose.one_of(self.model.batch_size, self._batch_size())
        data, label = self._samples(size)
        self.model.forward(data, None)
        batch = self.api.batch(data, label)
        self.session.call("BaseModule.forward", self.module, data_batch=batch, is_train=False)
        self._compare_outputs()

    @step
    def set_params(self) -> None:
        self._set_params(complete=self.choose.one_in(2))
        self.checkpoint()
        self._train(self.model.batch_size)

    @step
    def train_and_rebind(self) -> None:
        # With no get_params in between, a stale copy of the parameters would come back.
        self._train(self.model.batch_size)
        if not self.trace.fixes("MOD-4"):
            self.checkpoint()
        self._bind(self._batch_size(), force_rebind=True)

    @step
    def replace_optimizer(self) -> None:
        self.recipe, self.by_name = self.choose_recipe(), not self.choose.one_in(3)
        self._init_optimizer(force_init=True)
        self._train(self.model.batch_size)

    @step
    def repeat_a_stage(self) -> None:
        self.trace.applies("MOD-1")
        function, args = self.choose.one_of(
            ("BaseModule.bind", self._shapes(self.model.batch_size + 1)),
            ("BaseModule.init_params", {}),
            ("BaseModule.init_optimizer", {}),
        )
        with self.check.warns():
            self.session.call(function, self.module, **args)

    @step
    def predict_and_score(self) -> None:
        size = self.model.batch_size
        data, label = self._samples(size + self.choose.below(size + 1))
        expected = self.model.predict(data, size)
        batches = self._iterator(data, label)
        found = self.session.call("BaseModule.predict", self.module, eval_data=batches)
        self.check.close("the predictions", found, expected)
        tied = np.abs(expected[:, 0] - expected[:, 1]).min() < 1e-2
        if (
            self.network.classifies
            and not tied
            and (len(data) % size == 0 or self.trace.fixes("MOD-13"))
        ):
            self.trace.applies("MOD-18")
            scores = self.session.call(
                "BaseModule.score", self.module, eval_data=batches, eval_metric="acc"
            )
            name, value = self.check.items("a score", self.check.items("score", scores, 1)[0], 2)
            self.check.equal("the metric's name", name, "accuracy")
            self.check.close("the accuracy", value, np.mean(expected.argmax(axis=1) == label))

    @step
    def fit(self) -> None:
        size = self.model.batch_size
        data, label = self._samples(size + self.choose.below(size + 1))
        first, epochs = self.choose.one_of(0, 3), self.choose.one_of(1, 2)
        self.check.updates += 2 * epochs
        self.model.fit(data, label, epochs)
        self.session.call(
            "BaseModule.fit",
            self.module,
            train_data=self._iterator(data, label),
            eval_metric="acc" if self.network.classifies else "mse",
            begin_epoch=first,
            num_epoch=first + epochs,
        )

    @step
    def resume_from_checkpoint(self) -> None:
        prefix, epoch = self.new_file("checkpoint"), self.choose.one_of(1, 12)
        saved = (
            self.model.save_optimizer_states() if self.choose.one_of(False, True, True) else None
        )
        parameters = self.model.get_params()
        self.trace.applies("MOD-16")
        self.session.call(
            "Module.save_checkpoint",
            self.module,
            prefix=prefix,
            epoch=epoch,
            save_optimizer_states=saved is not None,
        )
        endings = ["-symbol.json", f"-{epoch:04}.params"] + [f"-{epoch:04}.states"] * bool(saved)
        written = [file.name for file in prefix.parent.glob(f"{prefix.name}-*")]
        self.check.equal("the files", sorted(written), sorted(prefix.name + e for e in endings))

        # MXNet's state keys depend on the contexts.
        layout = (
            self._choose_layout()
            if not self.trace.unfixed("TR-11")
            else self._use_layout(self.model.layout)
        )
        self.module = self.api.make(
            "Module.load", prefix=prefix, epoch=epoch, load_optimizer_states=bool(saved), **layout
        )
        self.model.set_params(parameters)
        self._bind(self._batch_size())
        self._init_optimizer(keep_store=self.trace.unfixed("TR-11"))
        if saved:
            self.model.load_optimizer_states(saved)
        self._train(self.model.batch_size)

    @step
    def wrong_call(self) -> None:
        if not self.model.layout.inputs_need_grad and self.choose.one_in(2):
            self.trace.applies("MOD-10")
            self.check.refuses("assertion", "BaseModule.get_input_grads", self.module)
            return
        layout = self.model.layout
        if len(layout.devices) > 1:
            other = self.api.make("Module.new", symbol=self.symbol, **self._layout_args(layout))
            size = len(layout.devices) - 1
            predict = Module(self.network, layout, self.trace).bind
            self.check.follows(
                lambda: predict(size), "BaseModule.bind", other, **self._shapes(size)
            )

    def _build_symbol(self) -> Handle:
        make, network = self.api.make, self.network
        top = make(
            "sym.FullyConnected",
            data=self.api.variable("data"),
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

    def _choose_layout(self) -> dict[str, object]:
        devices = self.choose.devices()
        uneven = self.choose.one_in(3)
        fixed = ["top_bias"] if self.choose.one_in(4) else []
        if self.choose.one_in(6) and not self.trace.unfixed("OP-12"):
            fixed.append("hidden_weight")
        return self._use_layout(
            Layout(
                devices,
                loads=[self.choose.one_of(1, 2) if uneven else 1 for _ in devices],
                fixed=fixed,
                grad_req="add" if self.choose.one_in(6) else "write",
                inputs_need_grad=self.choose.one_in(3),
            )
        )

    def _use_layout(self, layout: Layout) -> dict[str, object]:
        self.model = Module(self.network, layout, self.trace)
        return self._layout_args(layout)

    def _layout_args(self, layout: Layout) -> dict[str, object]:
        args: dict[str, object] = {}
        if list(layout.devices) != [0]:
            args["context"] = self.api.cpus(layout.devices)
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
            "label_shapes": self.api.shapes(_LABEL, self.network.label_shape(size)),
        }

    def _samples(self, count: int) -> tuple[Array, Array]:
        data = self.choose.values((count, FEATURES))
        if self.network.classifies:
            return data, self.choose.classes(count, OUTPUTS)
        return data, self.choose.values((count, OUTPUTS))

    def _iterator(self, data: Array, label: Array) -> Handle:
        return self.api.make(
            "NDArrayIter.new",
            data=self.api.array(data),
            label=self.api.array(label),
            batch_size=self.model.batch_size,
        )

    def _call_too_early(self) -> None:
        follows, model = self.check.follows, self.model
        data, label = self._samples(4)
        batch = self.api.batch(data, label)
        follows(
            lambda: model.forward(data, label), "BaseModule.forward", self.module, data_batch=batch
        )
        follows(model.get_params, "BaseModule.get_params", self.module)
        follows(
            lambda: model.init_optimizer(self.recipe, by_name=True, kvstore=None),
            "BaseModule.init_optimizer",
            self.module,
        )
        if not model.batch_size:
            follows(lambda: model.init_params(0.0), "BaseModule.init_params", self.module)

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
        batch = self.api.batch(data, label)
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
            self.check.each_close(subject, self.check.items(subject, found, 1)[0], slices)

    def _update(self) -> None:
        self.check.updates += 1
        self.check.follows(self.model.update, "BaseModule.update", self.module)

    def _train(self, size: int) -> None:
        self._forward_backward(size)
        self._update()
