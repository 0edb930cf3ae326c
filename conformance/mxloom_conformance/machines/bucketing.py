"""Generated calls on a module with a graph for each length of its input."""

from __future__ import annotations

from typing import Any

from mxloom_conformance.machines.base import step
from mxloom_conformance.machines.module_calls import LABEL, ModuleCalls
from mxloom_conformance.model.module import Layout
from mxloom_conformance.model.network import FEATURES
from mxloom_conformance.model.tensor import Array
from mxloom_conformance.protocol.values import Handle

_DEFAULT_KEY = 4


class BucketingMachine(ModuleCalls):
    """Each bucket's graph sums `key` vectors, so one model covers all buckets."""

    share_of_rounds = 4

    def set_up(self) -> None:
        self._choose_network()
        self.used = {_DEFAULT_KEY}
        self.module = self.api.make("BucketingModule.new", **self._choose_arguments())
        self._bind(self._batch_size())
        self._set_params(complete=True)
        self._init_optimizer()

    @step
    def advance(self) -> None:
        for _ in range(2):
            self._choose_bucket()
            self._train(self.model.batch_size)

    @step
    def infer(self) -> None:
        self._choose_bucket()
        self._infer(self.model.batch_size)

    @step
    def switch_and_set_params(self) -> None:
        self._choose_bucket()
        shapes = self._shapes(self.model.batch_size)
        self.session.call(
            "BucketingModule.switch_bucket", self.module, bucket_key=self.key, **shapes
        )
        self._set_params(complete=True)

    @step
    def resume_from_checkpoint(self) -> None:
        call, prefix = self.session.call, self.new_file("checkpoint")
        parameters, states = self.model.get_params(), self.new_file("states")
        self.trace.applies("MOD-15")
        call("BucketingModule.save_checkpoint", self.module, prefix=prefix, epoch=3)
        endings = [".buckets", "-0003.params", *(f"-{key}-symbol.json" for key in self.used)]
        written = [file.name for file in prefix.parent.glob(f"{prefix.name}[-.]*")]
        self.check.equal("the files", sorted(written), sorted(prefix.name + e for e in endings))
        keys = self.api.read(call("nd.load", fname=f"{prefix}.buckets")[0])
        self.check.equal("the saved keys", sorted(keys.tolist()), sorted(self.used))
        saved = None
        if "BucketingModule.save_optimizer_states" not in self.session.absent:
            saved = self.model.save_optimizer_states()
            call("BucketingModule.save_optimizer_states", self.module, fname=states)

        self.change_language()
        arguments = self._choose_arguments()
        self.module = self.api.make("BucketingModule.load", prefix=prefix, epoch=3, **arguments)
        self.model.set_params(parameters)
        self._bind(self._batch_size())
        self._init_optimizer()
        if saved:
            self.model.load_optimizer_states(saved)
            self.session.call("BucketingModule.load_optimizer_states", self.module, fname=states)
        self._choose_bucket()
        self._train(self.model.batch_size)

    def _choose_arguments(self) -> dict[str, object]:
        self.key = _DEFAULT_KEY
        devices = self.choose.devices()
        layout = Layout(devices, [self.choose.one_of(1, 2) for _ in devices])
        generator = {"sym_gen": self._generate, "default_bucket_key": _DEFAULT_KEY}
        return {**generator, **self._use_layout(layout)}

    def _choose_bucket(self) -> None:
        self.key = self.choose.one_of(1, 2, _DEFAULT_KEY)
        self.used.add(self.key)
        self.trace.applies("MOD-15")

    def _generate(self, key: int) -> list[object]:
        # The reshape fits this bucket's input alone.
        data = self.api.make(
            "sym.Reshape", data=self.api.variable("data"), shape=[-1, key, FEATURES]
        )
        summed = self.api.make("sym.sum", data=data, axis=[-2])
        return [self._build_symbol(summed), ["data"], [LABEL]]

    def _shapes(self, size: int) -> dict[str, Any]:
        data_shapes = self.api.shapes("data", (size, self.key * FEATURES))
        return {**super()._shapes(size), "data_shapes": data_shapes}

    def _batch(self, data: Array, label: Array) -> Handle:
        vectors = self.choose.values((len(data), self.key, FEATURES))
        vectors[:, 0] += data - vectors.sum(axis=1)
        shapes = self._shapes(len(data))
        return self.api.batch(
            vectors.reshape(len(data), -1),
            label,
            bucket_key=self.key,
            provide_data=shapes["data_shapes"],
            provide_label=shapes["label_shapes"],
        )
