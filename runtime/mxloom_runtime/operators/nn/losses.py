"""Loss operators, whose backward pass needs no incoming gradient (OP-1, OP-2)."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import cast, narrow, promote
from mxloom_runtime.backends.numpy.summation import averaged, wide_sum
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import refuse
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    is_complete,
    product,
    unify,
)
from mxloom_runtime.operators.inference import (
    FloatsOnly,
    SameShape,
    common_shape,
    expect,
    replaced,
    require_rank,
    share_shape,
)
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.nn.activation import sigmoid
from mxloom_runtime.operators.nn.softmax import add_softmax, softmax
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.tensor.indexing import positions_in

_LEAST_PROBABILITY = 1e-8


class SoftmaxOutput(FloatsOnly):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.needs_head_gradient = settings["out_grad"]

    def _label_shapes(self, data: Shape) -> list[Shape]:
        """The accepted shapes of class numbers; the first is the one that is inferred."""
        if self.settings["multi_output"]:
            require_rank(data, "data", 2, or_more=True)
            return [(data[0], product(data[2:])), replaced(data, 1), replaced(data, 1, 1)]
        usual = data[:-1] or data
        return [usual] if self.settings["preserve_shape"] else [usual, data[:1]]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data, label = share_shape(inputs, outputs), inputs[1]
        if data is None:
            return
        require_rank(data, "data", 1, or_more=True)
        accepted = self._label_shapes(data)
        for shape in (*accepted, data):
            try:
                label = inputs[1] = common_shape((label, shape)) or shape
            except MXNetError:
                continue
            inputs[0] = outputs[0] = (label[0], *data[1:])
            return
        raise MXNetError(
            "label: expected shape ",
            accepted[0],
            ", but got ",
            label or (),
            ", for data of shape ",
            data,
        )

    def _by_class(self, array: Array) -> Array:
        """As (sample, class, position)."""
        if self.settings["multi_output"]:
            return promote(array).reshape(*array.shape[:2], -1)
        if self.settings["preserve_shape"]:
            return promote(array).reshape(-1, array.shape[-1], 1)
        return promote(array).reshape(len(array), -1, 1)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data = inputs[0]
        return [narrow(softmax(self._by_class(data), 1), data.dtype).reshape(data.shape)]

    def _class_gradient(self, output: Array, label: Array) -> Array:
        settings, probabilities = self.settings, self._by_class(output)
        samples, classes, positions = probabilities.shape
        numbers = np.trunc(promote(label)).ravel()
        counted = numbers != np.trunc(settings["ignore_label"])
        # Flattened data of rank 3 or more has spare labels, of which MXNet reads the first.
        used, layout = slice(samples * positions), (samples, 1, positions)
        hits = numbers[used].reshape(layout) == np.arange(classes)[:, None]
        smoothing = 0 if settings["multi_output"] else settings["smooth_alpha"]
        target = (
            np.where(hits, 1 - smoothing, smoothing / max(classes - 1, 1)) if smoothing else hits
        )
        result = probabilities - target
        if settings["use_ignore"]:
            result = np.where(counted[used].reshape(layout), result, 0)
        divisor: Any = label.size if settings["normalization"] == "batch" else positions
        if settings["normalization"] == "valid":
            divisor = np.maximum(counted.sum(), 1).astype(result.dtype)
        return np.reshape(result / divisor, output.shape)

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        label, output = inputs[1], outputs[0]
        result = (
            output - label if label.shape == output.shape else self._class_gradient(output, label)
        )
        result *= self.settings["grad_scale"]
        if self.needs_head_gradient:
            result *= gradients[0]
        return [narrow(result, output.dtype), None]


class SoftmaxCrossEntropy(FloatsOnly):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data = inputs[0]
        if data is not None:
            require_rank(data, "data", 2)
            label = expect(inputs, 1, data[:1], "label") or data[:1]
            inputs[0] = (*label, data[1])
        unify(outputs, 0, (1,))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data, label = inputs
        classes = data.shape[1]
        refuse(
            label,
            ~((label > -1) & (promote(label) < classes)),
            lambda bad: MXNetError(f"the label {bad:g} is out of range for {classes} classes"),
        )
        chosen = softmax(promote(data), 1)[np.arange(len(data)), positions_in(label, classes)]
        return [
            narrow(
                -wide_sum(np.log(np.maximum(chosen, _LEAST_PROBABILITY)), keepdims=True), data.dtype
            )
        ]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        data, label = inputs
        result = softmax(promote(data), 1)
        result[np.arange(len(data)), positions_in(label, data.shape[1])] -= 1
        return [narrow(result * gradients[0], data.dtype), None]


class LinearRegressionOutput(FloatsOnly):
    needs_head_gradient = False

    def slope(self, error: Array) -> Array:
        return error

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data, label = share_shape(inputs, outputs), inputs[1]
        if data is None:
            return
        if label is None:
            inputs[1] = data[:1] if data[1:] == (1,) else data
        elif is_complete(data) and is_complete(label):
            if label[:1] != data[:1] or math.prod(label) != math.prod(data):
                raise MXNetError("label: expected shape ", data, ", but got ", label)
        elif is_complete(data):
            expect(
                inputs,
                1,
                data[:1] if len(label) == 1 and math.prod(data[1:]) == 1 else data,
                "label",
            )

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [inputs[0]]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        (output,) = outputs
        error = promote(output) - inputs[1].reshape(output.shape)
        scale = self.settings["grad_scale"] / math.prod(output.shape[1:])
        return [narrow(self.slope(error) * scale, output.dtype), None]


class LogisticRegressionOutput(LinearRegressionOutput):
    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [narrow(sigmoid(promote(inputs[0])), inputs[0].dtype)]


class MAERegressionOutput(LinearRegressionOutput):
    def slope(self, error: Array) -> Array:
        # As in MXNet, an exact prediction counts as too low.
        return np.where(error > 0, 1.0, -1.0)


class MakeLoss(SameShape):
    needs_head_gradient = False

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [inputs[0]]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        (data,), normalization = inputs, self.settings["normalization"]
        # As in MXNet, every axis but the last counts as batch.
        divisor = math.prod(data.shape[:-1]) if normalization == "batch" else 1
        scale, result = self.settings["grad_scale"], np.empty_like(data)
        if normalization == "valid":
            result[...] = scale / np.maximum((data > self.settings["valid_thresh"]).sum(), 1)
        else:
            result.fill(cast(scale / divisor, data.dtype))
        return [result]


class SVMOutput(FloatsOnly, Differentiable):
    needs_head_gradient = False

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if (data := share_shape(inputs, outputs)) is not None:
            require_rank(data, "data", 2)
            expect(inputs, 1, data[:1], "label")

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, label = inputs

        def pullback(_: Array) -> list[Array]:
            side = np.where(np.trunc(label)[:, None] == np.arange(data.shape[1]), 1, -1)
            shortfall = np.maximum(self.settings["margin"] - side * data, 0)
            slope = np.sign(shortfall) if self.settings["use_linear"] else 2 * shortfall
            return [-side * slope * self.settings["regularization_coefficient"]]

        return [data], pullback


class SparsenessPenalty(FloatsOnly):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.initializers = {1: '["zero", {}]'}

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if (data := share_shape(inputs, outputs)) is not None:
            require_rank(data, "data", 2)
            expect(inputs, 1, data[1:], "moving_avg")

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (data, average), momentum = inputs, self.settings["momentum"]
        if call.training:
            average[...] = momentum * average + (1 - momentum) * averaged(data, 0)
        return [data]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        average, target = inputs[1], self.settings["sparseness_target"]
        slope = (1 - target) / (1 - average) - target / average
        return [gradients[0] + self.settings["penalty"] * slope, None]


@lowers(SoftmaxOutput)
class SoftmaxOutputLowering(Lowering):
    primitives, gradient_primitives = ("softmax_rows",), ("softmax_loss_backward",)
    saved_inputs = slice(1, None)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        unusual = ("use_ignore", "out_grad", "smooth_alpha")
        return (
            len(output) == 2
            and shapes[1] == output[:1]
            and self.settings["normalization"] != "valid"
            and not any(map(self.settings.get, unusual))
        )

    def has_gradient(self, position: int) -> bool:
        return position == 0

    def forward(self, program: Program, operands: Operands) -> None:
        add_softmax(program, operands.output, operands.inputs[0])

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        rows, classes = operands.output.shape
        assert results[0] is not None
        program.softmax_loss_backward(
            result=results[0],
            probabilities=operands.output,
            labels=operands.inputs[1],
            rows=rows,
            classes=classes,
            divisor=rows if self.settings["normalization"] == "batch" else 1,
            scale=self.settings["grad_scale"],
        )
