"""All layers and steps as one RNN operator."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom import initializer, nd, sym
from mxloom._extras.rnn.base import BaseRNNCell, RNNParams, Step, as_merged, as_wanted
from mxloom._extras.rnn.cells import GATES, GRUCell, LSTMCell, RNNCell
from mxloom._extras.rnn.compound import BidirectionalCell, DropoutCell, SequentialRNNCell

__all__ = ["FusedRNNCell"]


class FusedRNNCell(BaseRNNCell):
    """`mode` is `lstm`, `gru`, `rnn_tanh` or `rnn_relu`. It can only be unrolled."""

    def __init__(
        self,
        num_hidden: int,
        num_layers: int = 1,
        mode: Any = "lstm",
        bidirectional: bool = False,
        dropout: float = 0.0,
        get_next_state: bool = False,
        forget_bias: float = 1.0,
        prefix: str | None = None,
        params: RNNParams | None = None,
    ) -> None:
        super().__init__(f"{mode}_" if prefix is None else prefix, params)
        self._num_hidden, self._num_layers, self._mode = num_hidden, num_layers, mode
        self._bidirectional, self._dropout = bidirectional, dropout
        self._get_next_state, self._directions = get_next_state, "lr" if bidirectional else "l"
        init = initializer.FusedRNN(None, num_hidden, num_layers, mode, bidirectional, forget_bias)
        self._parameter = self.params.get("parameters", init=init)

    @property
    def state_info(self) -> list[dict[str, Any]]:
        shape = (len(self._directions) * self._num_layers, 0, self._num_hidden)
        return [{"shape": shape, "__layout__": "LNC"} for _ in range(1 + (self._mode == "lstm"))]

    @property
    def _gate_names(self) -> Sequence[str]:
        return GATES.get(self._mode, ("",))

    def _parts(self, first_inputs: int) -> dict[str, tuple[int, ...]]:
        """The name and the shape of each gate's arrays, in the order of the operator's vector."""
        hidden, later_inputs = self._num_hidden, len(self._directions) * self._num_hidden
        widths = {
            f"{self._prefix}{direction}{layer}_{source}{gate}": width
            for layer in range(self._num_layers)
            for direction in self._directions
            for source, width in (("i2h", later_inputs if layer else first_inputs), ("h2h", hidden))
            for gate in self._gate_names
        }
        weights = {f"{stem}_weight": (hidden, width) for stem, width in widths.items()}
        return {**weights, **{f"{stem}_bias": (hidden,) for stem in widths}}

    def unpack_weights(self, args: Mapping[str, Any]) -> dict[str, Any]:
        values, start = dict(args), 0
        vector = values.pop(self._parameter.name)
        without_inputs = sum(map(math.prod, self._parts(0).values()))
        rows = len(self._directions) * len(self._gate_names) * self._num_hidden
        first_inputs, rest = divmod(vector.size - without_inputs, rows)
        if rest or first_inputs < 1:
            raise AssertionError(f"{vector.size} values do not fit the layers of this cell")
        for name, shape in self._parts(first_inputs).items():
            values[name] = vector[start : (start := start + math.prod(shape))].reshape(shape).copy()
        return values

    def pack_weights(self, args: Mapping[str, Any]) -> dict[str, Any]:
        values = dict(args)
        parts = [values.pop(name).reshape(-1) for name in self._parts(0)]
        return {**values, self._parameter.name: nd.concatenate(parts)}

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Sequence[Any] | None = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Step:
        self.reset()
        merged, is_batch_major = as_merged(inputs, layout), layout.find("T") == 1
        before = self.begin_state() if begin_state is None else begin_state
        outputs, *states = sym.RNN(
            sym.swapaxes(merged, dim1=0, dim2=1) if is_batch_major else merged,
            self._parameter,
            before[0],
            before[1] if self._mode == "lstm" else None,
            state_size=self._num_hidden,
            num_layers=self._num_layers,
            bidirectional=self._bidirectional,
            mode=self._mode,
            p=self._dropout,
            state_outputs=self._get_next_state,
            name=f"{self._prefix}rnn",
        )
        if states:
            # A node of their own, so that a module slices them along the axis of the samples.
            states = [sym.identity(state, attr={"__layout__": "LNC"}) for state in states]
        if is_batch_major:
            outputs = sym.swapaxes(outputs, dim1=0, dim2=1)
        return as_wanted(outputs, length, layout, merge_outputs), states

    def _plain_cell(self, prefix: str) -> BaseRNNCell:
        if self._mode in GATES:
            return (LSTMCell if self._mode == "lstm" else GRUCell)(self._num_hidden, prefix=prefix)
        return RNNCell(self._num_hidden, self._mode.removeprefix("rnn_"), prefix)

    def unfuse(self) -> SequentialRNNCell:
        """A stack of plain cells that computes the same, from the unpacked weights."""
        stack = SequentialRNNCell()
        for layer in range(self._num_layers):
            if layer and self._dropout > 0:
                stack.add(DropoutCell(self._dropout, f"{self._prefix}_dropout{layer - 1}_"))
            left, *right = (
                self._plain_cell(f"{self._prefix}{d}{layer}_") for d in self._directions
            )
            joined = f"{self._prefix}bi_l{layer}_"
            stack.add(BidirectionalCell(left, right[0], output_prefix=joined) if right else left)
        return stack
