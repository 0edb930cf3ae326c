"""Stacked recurrent layers as kernel calls of a plan."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mxloom_runtime.backends.cpu.program import FLOAT32
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.lowering import Lowering, Operands
from mxloom_runtime.operators.sequence import compiled_sweep
from mxloom_runtime.operators.sequence.compiled_sweep import Sweep

if TYPE_CHECKING:
    from mxloom_runtime.operators.sequence.recurrent import RNN


class StackLowering(Lowering):
    """A sweep backwards in time works on reversed copies."""

    kernel: RNN
    primitives, gradient_primitives = ("sweep",), ("sweep_backward",)
    saved_inputs, saves_output, is_only_for_plans = slice(2), False, True

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        settings = self.settings
        self._output, self._state = output, shapes[2]
        (steps, samples, _), units = output, settings["state_size"]
        self._sweep_size = compiled_sweep.kept_size(settings["mode"], steps, samples, units)
        # With two directions, each layer but the last keeps their joined output.
        joined = (settings["num_layers"] - 1) * math.prod(output) * settings["bidirectional"]
        self.kept_size = self.kernel.sweeps * self._sweep_size + joined
        self.trains = not settings["p"] or settings["num_layers"] == 1
        return compiled_sweep.is_usual(settings) and not settings["use_sequence_length"]

    def _layers(self, operands: Operands) -> tuple[list[Sweep], list[Array]]:
        """The sweeps, and the input of each layer."""
        (data, parameters), size, kept = operands.inputs[:2], self._sweep_size, operands.saved
        sweeps = [
            Sweep(self.settings["mode"], len(data), data.shape[1], weights, kept[at * size :])
            for at, weights in enumerate(self.kernel.views(parameters, data.shape[2]))
        ]
        if self.settings["bidirectional"]:
            return sweeps, [data, *kept[len(sweeps) * size :].reshape(-1, *self._output)]
        return sweeps, [data, *(sweep.output for sweep in sweeps[:-1])]

    def _halves(self, joined: Array) -> Sequence[Array]:
        """The part of a layer's output that each direction gives, in its order of time."""
        width = self.kernel.width
        return (joined[:, :, :width], joined[::-1, :, width:])[: self.kernel.directions]

    def forward(self, program: Program, operands: Operands) -> None:
        (sweeps, inputs), directions = self._layers(operands), self.kernel.directions
        for number, sweep in enumerate(sweeps):
            layer, is_reversed = divmod(number, directions)
            data = _reversed(program, inputs[layer]) if is_reversed else inputs[layer]
            sweep.forward(program, data, [state[number] for state in operands.inputs[2:]])
            if (joined := (*inputs, operands.output)[layer + 1]) is not sweep.output:
                program.add_scatter(self._halves(joined)[is_reversed], joined, sweep.output)
            for output, state in zip(operands.others, sweep.final, strict=False):
                program.add_copies(state, [output[number]])

    def _state_gradients(
        self, program: Program, heads: Sequence[Array], results: Sequence[Array | None]
    ) -> list[Array]:
        """They start as those of the last states."""
        of_states = [
            program.scratch(f"of_state {at}", self._state, FLOAT32) if result is None else result
            for at, result in enumerate(results)
        ]
        for at, of_state in enumerate(of_states):
            if heads:
                program.add_copies(heads[at], [of_state])
            else:
                program.add_zeros(of_state)
        return of_states

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (sweeps, inputs), directions = self._layers(operands), self.kernel.directions
        of_states = self._state_gradients(program, operands.others, results[2:])
        of_weights = (
            None if results[1] is None else self.kernel.views(results[1], inputs[0].shape[2])
        )
        of_inputs = [results[0]] + [
            program.scratch(f"of_layer {layer % 2}", self._output, FLOAT32)
            for layer in range(1, len(inputs))
        ]
        for layer in reversed(range(len(inputs))):
            head, of_input = (*of_inputs, gradient)[layer + 1], of_inputs[layer]
            assert head is not None
            for is_reversed, half in enumerate(self._halves(head)):
                number, data, of_data = layer * directions + is_reversed, inputs[layer], of_input
                if is_reversed:
                    data = _reversed(program, data)
                if is_reversed and of_input is not None:
                    of_data = program.scratch("of_reversed", data.shape, FLOAT32)
                of_output = _gathered(program, "of_half", half, head) if directions > 1 else head
                own = [each[number] for each in of_states]
                totals = of_weights[number] if of_weights else None
                sweeps[number].backward(program, data, of_output, own, totals, of_data)
                if is_reversed and of_input is not None and of_data is not None:
                    program.add_sum(of_input, [of_input, _reversed(program, of_data)])


def _gathered(program: Program, purpose: str, view: Array, data: Array) -> Array:
    copy: Array = program.scratch(purpose, view.shape, FLOAT32)
    program.add_gather(copy, view, data)
    return copy


def _reversed(program: Program, data: Array) -> Array:
    return _gathered(program, "reversed", np.flip(data, 0), data)
