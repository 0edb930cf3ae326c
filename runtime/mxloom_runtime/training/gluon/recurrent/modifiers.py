"""Cells that change what one other cell does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.training.gluon.recurrent.base import Stepped
from mxloom_runtime.training.gluon.recurrent.cells import RecurrentCell, Unrolled
from mxloom_runtime.training.gluon.recurrent.compound import BidirectionalCell, Compound
from mxloom_runtime.training.gluon.terms import Term


class ModifierCell(Compound):
    def __init__(self, base_cell: RecurrentCell, suffix: str | None = None) -> None:
        super().__init__(base_cell.prefix + (suffix or self._hint()), None)
        self.register_child(base_cell, "base_cell")
        self.params = base_cell.params

    @property
    def base_cell(self) -> RecurrentCell:
        cell = self.registered_children.get("base_cell")
        if not isinstance(cell, RecurrentCell):
            raise PreconditionError(f"'{self.name}' has no base cell")
        return cell

    def cells(self) -> list[RecurrentCell]:
        return [self.base_cell]

    def _summary(self) -> str:
        return str(self.base_cell)


class ResidualCell(ModifierCell):
    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        output, states = self.base_cell.step(x, states)
        return output + x, states

    def run(self, steps: list[Term], states: list[Term], lengths: Term | None) -> Unrolled:
        outputs, states = self.base_cell.run_as_child(steps, states, lengths)
        return [output + x for output, x in zip(outputs, steps, strict=True)], states


class _Remembering(ModifierCell):
    """Keeps values from one step to the next, until it is reset."""

    def __init__(self, base_cell: RecurrentCell, suffix: str) -> None:
        super().__init__(base_cell, suffix)
        self._kept: dict[str, Term] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_kept": {}}

    def hybridize(self, active: bool, **without_effect: Any) -> None:
        # A graph of one step could not keep anything.
        self.base_cell.hybridize(active, **without_effect)

    def reset(self) -> None:
        super().reset()
        self._kept = {}

    def _recalled(self, key: str, like: Term) -> Term | None:
        kept = self._kept.get(key)
        return kept if kept and type(kept.value) is type(like.value) else None

    def _require_steps(self, feature: str) -> None:
        if any(isinstance(block, BidirectionalCell) for _, block in self.base_cell.descendants()):
            raise PreconditionError(f"{feature} goes on the cells inside a BidirectionalCell")


def _mask(like: Term, rate: float) -> Term:
    return like.apply("ones_like").apply("Dropout", p=rate)


class ZoneoutCell(_Remembering):
    _fields: ClassVar[tuple[str, ...]] = ("zoneout_outputs", "zoneout_states")

    def __init__(
        self, base_cell: RecurrentCell, zoneout_outputs: float, zoneout_states: float
    ) -> None:
        super().__init__(base_cell, "zoneout")
        self._require_steps("zoneout")
        self.zoneout_outputs, self.zoneout_states = zoneout_outputs, zoneout_states

    def _summary(self) -> str:
        return f"p_out={self.zoneout_outputs}, p_state={self.zoneout_states}, {self.base_cell}"

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        def mixed(new: Term, old: Term, rate: float) -> Term:
            return _mask(new, rate).apply("where", new, old) if rate else new

        output, following = self.base_cell.step(x, states)
        previous = self._recalled("output", output) or output.apply("zeros_like")
        self._kept["output"] = output = mixed(output, previous, self.zoneout_outputs)
        pairs = zip(following, states, strict=True)
        return output, [mixed(new, old, self.zoneout_states) for new, old in pairs]


class VariationalDropoutCell(_Remembering):
    _fields: ClassVar[tuple[str, ...]] = ("drop_inputs", "drop_states", "drop_outputs")

    def __init__(
        self, base_cell: RecurrentCell, drop_inputs: float, drop_states: float, drop_outputs: float
    ) -> None:
        super().__init__(base_cell, "vardrop")
        if drop_states:
            self._require_steps("dropout of states")
        self.drop_inputs, self.drop_states = drop_inputs, drop_states
        self.drop_outputs = drop_outputs

    def _summary(self) -> str:
        return f"p_out = {self.drop_outputs}, p_state = {self.drop_states}"

    def _dropped(self, x: Term, key: str) -> Term:
        if not (rate := getattr(self, key)):
            return x
        self._kept[key] = self._recalled(key, x) or _mask(x, rate)
        return x * self._kept[key]

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        # Only the first state is the recurrent output: an LSTM's memory is left whole.
        states = [self._dropped(each, "drop_states") for each in states[:1]] + states[1:]
        output, following = self.base_cell.step(self._dropped(x, "drop_inputs"), states)
        return self._dropped(output, "drop_outputs"), following

    def run(self, steps: list[Term], states: list[Term], lengths: Term | None) -> Unrolled:
        if self.drop_states:
            return super().run(steps, states, lengths)
        steps = [self._dropped(x, "drop_inputs") for x in steps]
        outputs, states = self.base_cell.run_as_child(steps, states, lengths)
        return [self._dropped(output, "drop_outputs") for output in outputs], states
