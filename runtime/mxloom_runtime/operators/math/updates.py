"""Optimizer steps that are composed of the spec's formula updates."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import is_on_gpu
from mxloom_runtime.core.shapes import Shapes, unify
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.inference import (
    FloatsOnly,
    SameShape,
    common_shape,
    expect,
    fix_dtype,
    require_floats,
    share_dtype,
)
from mxloom_runtime.operators.kernel import Kernel, NumberedOutputs


def _step(name: str, settings: Mapping[str, Any], inputs: Sequence[Array], call: Call) -> Array:
    unread = {rate: settings[rate] for rate in ("lr", "wd") if is_on_gpu(settings.get(rate))}
    kernel = table.operation(name, {**settings, **dict.fromkeys(unread, 0)}).kernel
    if unread:
        # The NumPy formula accepts an array as a setting, so a GPU need not synchronize.
        return type(kernel)({**kernel.settings, **unread}).forward(inputs, call)[0]
    return eager.forward(kernel, inputs, call)[0]


class _MixedPrecision(SameShape):
    """The weight and the gradient may be float16. The last input is the float32 master weight."""

    step: str

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        require_floats([share_dtype(inputs, outputs, (0, 1))])
        for position in range(2, len(inputs)):
            fix_dtype(inputs, position, np.dtype(np.float32))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        weight, grad, *states, master = inputs
        master[...] = _step(
            self.step, self.settings, [master, narrow(grad, master.dtype), *states], call
        )
        return [master.astype(weight.dtype)]


class MixedSgd(_MixedPrecision):
    step = "sgd_update"


class MixedSgdMomentum(_MixedPrecision):
    step = "sgd_mom_update"


class MixedNag(_MixedPrecision):
    step = "nag_mom_update"


class MixedLambDirection(_MixedPrecision):
    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        super().infer_dtypes(inputs, [None])
        fix_dtype(outputs, 0, np.dtype(np.float32))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        _, grad, mean, var, master = inputs
        operands = [master, narrow(grad, master.dtype), mean, var]
        return [_step("lamb_update_phase1", self.settings, operands, call)]


class LambStep(FloatsOnly):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shape = common_shape([*inputs[:2], *inputs[4:], *outputs])
        for position in range(len(inputs)):
            unify(inputs, position, (1,) if position in (2, 3) else shape)
        outputs[0] = shape

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        weight, direction, weight_norm, direction_norm = map(promote, inputs[:4])
        if self.settings["lower_bound"] >= 0:
            weight_norm = np.maximum(weight_norm, self.settings["lower_bound"])
        if self.settings["upper_bound"] >= 0:
            weight_norm = np.minimum(weight_norm, self.settings["upper_bound"])
        trust = np.where(
            (weight_norm != 0) & (direction_norm != 0), weight_norm / direction_norm, 1
        )
        return [narrow(weight - self.settings["lr"] * trust * direction, inputs[0].dtype)]


class MixedLambStep(LambStep):
    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        require_floats([share_dtype(inputs, outputs, (0,))])
        for position in range(1, len(inputs)):
            fix_dtype(inputs, position, np.dtype(np.float32))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (weight,) = super().forward([inputs[4], *inputs[1:4]], call)
        return [narrow(weight, inputs[0].dtype)]


class SeveralSgd(Kernel):
    """The inputs are the operands of one step for each weight, whose states are written to.

    Unless they are settings, the rates and the decays follow as two more inputs.
    """

    has_variadic_states = True
    step, operands = "sgd_update", 2

    def output_names(self) -> Sequence[str]:
        count = self.settings["num_weights"]
        return NumberedOutputs(count) if count > 1 else ["output"]

    def _groups(self) -> list[slice]:
        ends = range(0, self.settings["num_weights"] * self.operands + 1, self.operands)
        return list(itertools.starmap(slice, itertools.pairwise(ends)))

    def _require_inputs(self, given: int) -> None:
        count = self.settings["num_weights"]
        if given != (wanted := count * self.operands + (0 if "lrs" in self.settings else 2)):
            raise MXNetError(f"{count} weights need {wanted} inputs, not {given}")

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        self._require_inputs(len(inputs))
        count, listed = self.settings["num_weights"], "lrs" in self.settings
        for position, name in ((-2, "lrs"), (-1, "wds")):
            if not listed:
                expect(inputs, position, (count,), name)
            elif len(self.settings[name]) != count:
                raise MXNetError(f"{name} needs one entry for each of the {count} weights")
        for number, group in enumerate(self._groups()):
            shape = outputs[number] = common_shape([*inputs[group], outputs[number]])
            inputs[group] = [shape] * self.operands

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        self._require_inputs(len(inputs))
        rule = _MixedPrecision({}) if self.step.startswith("mp_") else Kernel({})
        for number, group in enumerate(self._groups()):
            operands, result = inputs[group], [outputs[number]]
            rule.infer_dtypes(operands, result)
            inputs[group], outputs[number] = operands, result[0]

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        settings = self.settings
        rates, decays = (settings["lrs"], settings["wds"]) if "lrs" in settings else inputs[-2:]
        if isinstance(rates, np.ndarray):
            rates, decays = rates.tolist(), decays.tolist()
        return [
            _step(self.step, {**settings, "lr": lr, "wd": wd}, inputs[group], call)
            for group, lr, wd in zip(self._groups(), rates, decays, strict=True)
        ]


class SeveralSgdMomentum(SeveralSgd):
    step, operands = "sgd_mom_update", 3


class SeveralMixedSgd(SeveralSgd):
    step, operands = "mp_sgd_update", 3


class SeveralMixedSgdMomentum(SeveralSgd):
    step, operands = "mp_sgd_mom_update", 4
