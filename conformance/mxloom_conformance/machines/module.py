"""Generated calls on a module."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.machines.base import step
from mxloom_conformance.machines.module_calls import ModuleCalls
from mxloom_conformance.model.module import Layout, Module, padded_batches
from mxloom_conformance.model.tensor import Array
from mxloom_conformance.protocol.values import Handle


class ModuleMachine(ModuleCalls):
    def set_up(self) -> None:
        self._choose_network()
        self.symbol = self._build_symbol(self.api.variable("data"))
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

    @step
    def advance(self) -> None:
        self._train(self.model.batch_size)
        if self.check.languages:
            self._resume()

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
        self._infer(size)

    @step
    def set_params(self) -> None:
        self._set_params(complete=self.choose.one_in(2))
        self.checkpoint()
        self._train(self.model.batch_size)

    @step
    def train_and_rebind(self) -> None:
        # With no get_params in between, a stale copy of the parameters would come back.
        last_read = self.model.get_params()
        self._train(self.model.batch_size)
        self._bind(self._batch_size(), force_rebind=True)
        if not self.trace.fixes("MOD-4"):
            self.model.set_params(last_read)

    @step
    def replace_optimizer(self) -> None:
        self.recipe, self.by_name = self.choose.recipe(), not self.choose.one_in(3)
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
        if self.network.classifies and not tied:
            hits = expected.argmax(axis=1) == label
            if len(data) % size and not self.trace.fixes("MOD-13"):
                hits = hits[np.concatenate(list(padded_batches(len(data), size)))]
            self.trace.applies("MOD-18")
            scores = self.session.call(
                "BaseModule.score", self.module, eval_data=batches, eval_metric="acc"
            )
            name, value = self.check.items("a score", self.check.items("score", scores, 1)[0], 2)
            self.check.equal("the metric's name", name, "accuracy")
            self.check.close("the accuracy", value, np.mean(hits))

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
        self._resume()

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

    def _resume(self) -> None:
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

        if self.change_language():
            self.symbol = self._build_symbol(self.api.variable("data"))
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

    def _choose_layout(self) -> dict[str, object]:
        devices = self.choose.devices()
        uneven = self.choose.one_in(3)
        fixed = ["top_bias"] if self.choose.one_in(4) else []
        if self.choose.one_in(6):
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
