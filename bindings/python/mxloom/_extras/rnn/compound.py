"""Cells that are made of other cells, and dropout between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mxloom import sym
from mxloom._extras.rnn.base import BaseRNNCell, RNNParams, Step, as_merged, as_steps, as_wanted

__all__ = [
    "BidirectionalCell",
    "DropoutCell",
    "ModifierCell",
    "ResidualCell",
    "SequentialRNNCell",
    "ZoneoutCell",
]


class _Group(BaseRNNCell):
    """Its states are those of its cells in order."""

    def __init__(self, params: RNNParams | None) -> None:
        self._cells: list[BaseRNNCell] = []
        super().__init__("", params)
        self._shares_params = params is not None

    def _adopt(self, cell: BaseRNNCell) -> None:
        self._cells.append(cell)
        if self._shares_params:
            cell.params._params.update(self.params._params)
        self.params._params.update(cell.params._params)

    @property
    def state_info(self) -> list[dict[str, Any]]:
        return [info for cell in self._cells for info in cell.state_info]

    def begin_state(self, func: Callable[..., Any] = sym.zeros, **settings: Any) -> list[Any]:
        return [state for cell in self._cells for state in cell.begin_state(func, **settings)]

    def _with_states(self, states: Sequence[Any] | None) -> Iterator[tuple[BaseRNNCell, list[Any]]]:
        left = list(self.begin_state() if states is None else states)
        for cell in self._cells:
            count = len(cell.state_info)
            yield cell, left[:count]
            left = left[count:]

    def unpack_weights(self, args: Mapping[str, Any]) -> dict[str, Any]:
        for cell in self._cells:
            args = cell.unpack_weights(args)
        return dict(args)

    def pack_weights(self, args: Mapping[str, Any]) -> dict[str, Any]:
        for cell in self._cells:
            args = cell.pack_weights(args)
        return dict(args)


class SequentialRNNCell(_Group):
    """A stack of cells, each of which gets the output of the one below."""

    def __init__(self, params: RNNParams | None = None) -> None:
        super().__init__(params)

    def add(self, cell: BaseRNNCell) -> None:
        self._adopt(cell)

    def __call__(self, inputs: Any, states: Sequence[Any]) -> Step:
        self._counter += 1
        after = []
        for cell, own in self._with_states(states):
            inputs, own = cell(inputs, own)
            after += own
        return inputs, after

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Sequence[Any] | None = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Step:
        self.reset()
        after = []
        for position, (cell, own) in enumerate(self._with_states(begin_state), 1):
            merge = merge_outputs if position == len(self._cells) else None
            inputs, own = cell.unroll(length, inputs, own, layout, merge)
            after += own
        return inputs, after


class BidirectionalCell(_Group):
    """One cell from the left and one from the right. It can only be unrolled."""

    def __init__(
        self,
        l_cell: BaseRNNCell,
        r_cell: BaseRNNCell,
        params: RNNParams | None = None,
        output_prefix: str = "bi_",
    ) -> None:
        super().__init__(params)
        self._output_prefix = output_prefix
        self._adopt(l_cell)
        self._adopt(r_cell)

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Sequence[Any] | None = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Step:
        """The states are a list for each direction."""
        self.reset()
        steps = as_steps(inputs, length, layout)
        (left, left_states), (right, right_states) = self._with_states(begin_state)
        forward, left_states = left.unroll(length, steps, left_states, layout, merge_outputs)
        backward, right_states = right.unroll(
            length, steps[::-1], right_states, layout, merge_outputs
        )
        if isinstance(forward, sym.Symbol) and isinstance(backward, sym.Symbol):
            backward = sym.reverse(backward, axis=layout.find("T"))
            outputs: Any = sym.Concat(forward, backward, dim=2, name=f"{self._output_prefix}out")
        else:
            forward, backward = (as_steps(each, length, layout) for each in (forward, backward))
            pairs = enumerate(zip(forward, backward[::-1], strict=True))
            outputs = [
                sym.Concat(*both, dim=1, name=f"{self._output_prefix}t{t}") for t, both in pairs
            ]
        return outputs, [left_states, right_states]


class DropoutCell(BaseRNNCell):
    """Drops this share of its input while training."""

    def __init__(
        self, dropout: float, prefix: str = "dropout_", params: RNNParams | None = None
    ) -> None:
        super().__init__(prefix, params)
        self.dropout = dropout

    @property
    def state_info(self) -> list[dict[str, Any]]:
        return []

    def __call__(self, inputs: Any, states: Sequence[Any]) -> Step:
        return sym.Dropout(inputs, p=self.dropout) if self.dropout > 0 else inputs, list(states)

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Sequence[Any] | None = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Step:
        if isinstance(inputs := as_wanted(inputs, length, layout, merge_outputs), sym.Symbol):
            return self(inputs, [])
        return super().unroll(length, inputs, begin_state, layout, merge_outputs)


class ModifierCell(BaseRNNCell):
    """A cell around another, with that one's weights and states."""

    def __init__(self, base_cell: BaseRNNCell) -> None:
        base_cell._modified, self.base_cell = True, base_cell
        super().__init__()

    @property
    def params(self) -> RNNParams:
        return self.base_cell.params

    @property
    def state_info(self) -> list[dict[str, Any]]:
        return self.base_cell.state_info

    def _unlocked(self, method: Callable[..., Any], *args: Any, **settings: Any) -> Any:
        self.base_cell._modified = False
        try:
            return method(*args, **settings)
        finally:
            self.base_cell._modified = True

    def begin_state(self, func: Callable[..., Any] = sym.zeros, **settings: Any) -> list[Any]:
        func = settings.pop("init_sym", func)
        return self._unlocked(self.base_cell.begin_state, func, **settings)

    def unpack_weights(self, args: Mapping[str, Any]) -> dict[str, Any]:
        return self.base_cell.unpack_weights(args)

    def pack_weights(self, args: Mapping[str, Any]) -> dict[str, Any]:
        return self.base_cell.pack_weights(args)


class ZoneoutCell(ModifierCell):
    """While training, keeps these shares of the outputs and of the states from the step before."""

    def __init__(
        self, base_cell: BaseRNNCell, zoneout_outputs: float = 0.0, zoneout_states: float = 0.0
    ) -> None:
        if isinstance(base_cell, BidirectionalCell) or hasattr(base_cell, "unfuse"):
            raise AssertionError("zoneout needs a cell that can be stepped; put it further inside")
        super().__init__(base_cell)
        self.zoneout_outputs, self.zoneout_states = zoneout_outputs, zoneout_states

    def reset(self) -> None:
        super().reset()
        self.prev_output: Any = None

    def __call__(self, inputs: Any, states: Sequence[Any]) -> Step:
        def mixed(share: float, new: Any, old: Any) -> Any:
            return sym.where(sym.Dropout(sym.ones_like(new), p=share), new, old) if share else new

        output, after = self.base_cell(inputs, states)
        before = sym.zeros_like(output) if self.prev_output is None else self.prev_output
        self.prev_output = mixed(self.zoneout_outputs, output, before)
        pairs = zip(after, states, strict=True)
        return self.prev_output, [mixed(self.zoneout_states, *pair) for pair in pairs]


def _with_residual(output: Any, inputs: Any) -> Any:
    return sym.elemwise_add(output, inputs, name=f"{output.name}_plus_residual")


class ResidualCell(ModifierCell):
    """Adds a cell's input to its output."""

    def __call__(self, inputs: Any, states: Sequence[Any]) -> Step:
        output, after = self.base_cell(inputs, states)
        return _with_residual(output, inputs), after

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Sequence[Any] | None = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Step:
        self.reset()
        given = length, inputs, begin_state, layout, merge_outputs
        outputs, states = self._unlocked(self.base_cell.unroll, *given)
        if isinstance(outputs, sym.Symbol):
            return _with_residual(outputs, as_merged(inputs, layout)), states
        return list(map(_with_residual, outputs, as_steps(inputs, length, layout))), states
