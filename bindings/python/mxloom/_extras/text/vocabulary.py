"""Numbers for tokens."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

__all__ = ["Vocabulary"]


class Vocabulary:
    """Numbers the unknown token 0, then the reserved tokens, then the others by falling frequency.

    Of the counter's tokens it takes at most `most_freq_count`, each seen at least `min_freq` times.
    """

    def __init__(
        self,
        counter: Counter[Any] | None = None,
        most_freq_count: int | None = None,
        min_freq: int = 1,
        unknown_token: Hashable = "<unk>",
        reserved_tokens: Sequence[Hashable] | None = None,
    ) -> None:
        special = [unknown_token, *(reserved_tokens or ())]
        if min_freq < 1:
            raise AssertionError(f"min_freq must be at least 1, not {min_freq}")
        if len(set(special)) < len(special):
            raise AssertionError(
                "the reserved tokens must differ from each other and the unknown one"
            )
        if not isinstance(counter, Counter | None):
            raise AssertionError(f"counter must be a Counter, not a {type(counter).__name__}")
        counts = {t: n for t, n in (counter or {}).items() if n >= min_freq and t not in special}
        frequent = sorted(counts, key=lambda token: (-counts[token], token))[:most_freq_count]
        self._unknown_token = unknown_token
        self._reserved_tokens = None if reserved_tokens is None else list(reserved_tokens)
        self._set_tokens(special + frequent)

    def _set_tokens(self, tokens: list[Any]) -> None:
        self._idx_to_token = tokens
        self._token_to_idx = {token: index for index, token in enumerate(tokens)}

    def __len__(self) -> int:
        return len(self._idx_to_token)

    @property
    def token_to_idx(self) -> dict[Any, int]:
        return self._token_to_idx

    @property
    def idx_to_token(self) -> list[Any]:
        return self._idx_to_token

    @property
    def unknown_token(self) -> Any:
        return self._unknown_token

    @property
    def reserved_tokens(self) -> list[Any] | None:
        return self._reserved_tokens

    def to_indices(self, tokens: Any) -> Any:
        """The number of a token, or those of a list of tokens."""
        if isinstance(tokens, list):
            return [self._token_to_idx.get(token, 0) for token in tokens]
        return self._token_to_idx.get(tokens, 0)

    def to_tokens(self, indices: Any) -> Any:
        """The token of a number, or those of a list of numbers."""
        if isinstance(indices, list):
            return list(map(self.to_tokens, indices))
        if not isinstance(indices, int) or not -len(self) <= indices < len(self):
            raise ValueError(f"a vocabulary of {len(self)} tokens has no number {indices!r}")
        return self._idx_to_token[indices]
