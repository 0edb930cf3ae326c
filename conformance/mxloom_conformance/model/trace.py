"""How the model reports the rules that it applies, and the calls that it cannot predict."""

from __future__ import annotations

from collections.abc import Collection


class RefusedError(Exception):
    """The rules say that the call fails. With no `kind`, any error of the binding will do."""

    def __init__(self, kind: str | None, containing: str = "") -> None:
        super().__init__(kind)
        self.kind = kind
        self.containing = containing


class UnspecifiedError(Exception):
    """The rules do not specify this call's result.

    The model is unchanged, and the call is skipped.
    """


class InconclusiveError(Exception):
    """What follows depends on rounding, so the sequence ends here."""


FRONT_END = "MXNet's front end"
"""Among a target's unfixed rules, it stands for the clauses that are marked `in_front_end`."""


class Trace:
    def __init__(self, unfixed: Collection[str] = ()) -> None:
        self.rules: dict[str, None] = {}
        """The rules applied since the last comparison, in order."""
        self._unfixed = unfixed

    def applies(self, *rules: str) -> None:
        self.rules.update(dict.fromkeys(rules))

    def refusal(self, rule: str, kind: str | None, containing: str = "") -> RefusedError:
        self.applies(rule)
        return RefusedError(kind, containing)

    def unfixed(self, rule: str) -> bool:
        """Whether the target keeps MXNet's behaviour for this rule. Does not count as coverage."""
        return rule in self._unfixed

    def fixes(self, rule: str, *, in_front_end: bool = False) -> bool:
        """Applies a rule that differs from MXNet. False if the target behaves as MXNet does.

        `in_front_end` marks a clause that MXNet's Python package breaks with any library.
        """
        self.applies(rule)
        return not self.unfixed(rule) and not (in_front_end and self.unfixed(FRONT_END))

    def relies_on_fix(self, rule: str, *, in_front_end: bool = False) -> None:
        """Skips the call on a target with MXNet's behaviour, which the model does not predict."""
        if not self.fixes(rule, in_front_end=in_front_end):
            raise UnspecifiedError
