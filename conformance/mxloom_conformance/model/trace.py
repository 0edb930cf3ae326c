"""How the model reports the rules that it applies, and the calls that it has no answer for."""

from __future__ import annotations

from collections.abc import Collection


class RefusedError(Exception):
    """The rules say that the call fails. With no `kind`, any error of the binding will do."""

    def __init__(self, kind: str | None, containing: str = "") -> None:
        super().__init__(kind)
        self.kind = kind
        self.containing = containing


class UnspecifiedError(Exception):
    """The rules leave the call's result open. The model is as it was, so the call is left out."""


class InconclusiveError(Exception):
    """Rounding could decide what follows, so the sequence ends here."""


class Trace:
    def __init__(self, unfixed: Collection[str] = ()) -> None:
        self.rules: dict[str, None] = {}
        """Those applied since the last comparison, in order."""
        self._unfixed = unfixed

    def applies(self, *rules: str) -> None:
        self.rules.update(dict.fromkeys(rules))

    def refusal(self, rule: str, kind: str | None, containing: str = "") -> RefusedError:
        self.applies(rule)
        return RefusedError(kind, containing)

    def unfixed(self, rule: str) -> bool:
        """Whether the target sides with MXNet. Asking does not count as applying the rule."""
        return rule in self._unfixed

    def fixes(self, rule: str) -> bool:
        """The switch for a deliberate difference: false if the target behaves as MXNet does."""
        self.applies(rule)
        return not self.unfixed(rule)

    def relies_on_fix(self, rule: str) -> None:
        """For a difference whose MXNet side the model does not predict."""
        if not self.fixes(rule):
            raise UnspecifiedError
