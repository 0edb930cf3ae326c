"""Vectors for tokens, read from text files."""

from __future__ import annotations

import codecs
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mxloom import nd
from mxloom._extras.text.vocabulary import Vocabulary

Filler = Callable[..., Any]


def _rows(path: Any, delimiter: str, encoding: str) -> Iterator[tuple[int, str, Any]]:
    """The line number, the token and the vector of each line."""
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    with open(path, encoding=encoding) as file:  # noqa: PTH123
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            token, *fields = line.rstrip().split(delimiter)
            if not fields:
                raise AssertionError(f"{path}:{number}: no vector follows the token")
            if number == 1 and len(fields) == 1 and (token + fields[0]).isdigit():
                continue  # fastText's and word2vec's files begin with the sizes of their table.
            try:
                yield number, token, np.array(fields, np.float32)
            except ValueError as error:
                raise ValueError(f"{path}:{number}: {error}") from None


class TokenEmbedding(Vocabulary):
    """A vocabulary with a vector for each token."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._idx_to_vec: Any = None

    @property
    def idx_to_vec(self) -> Any:
        return self._idx_to_vec

    @property
    def vec_len(self) -> int:
        return self._idx_to_vec.shape[1]

    def _load_embedding(
        self,
        pretrained_file_path: Any,
        elem_delim: str,
        init_unknown_vec: Filler,
        encoding: str = "utf8",
    ) -> None:
        path = os.path.expanduser(pretrained_file_path)  # noqa: PTH111
        if not os.path.isfile(path):  # noqa: PTH113
            raise ValueError(f"there is no file of embeddings at {path}")
        vectors: dict[Any, Any] = {}
        length = 0
        for number, token, vector in _rows(path, elem_delim, encoding):
            length = length or len(vector)
            if len(vector) != length:
                raise AssertionError(f"{path}:{number}: {len(vector)} numbers, but {length} before")
            if vectors.setdefault(token, vector) is not vector:
                warnings.warn(f"{path}:{number}: '{token}' keeps its earlier vector", stacklevel=2)
        if not vectors:
            raise ValueError(f"{path} has no vectors")
        self._set_tokens(list(dict.fromkeys([*self._idx_to_token, *vectors])))
        table = np.zeros((len(self), length), np.float32)
        for token, vector in vectors.items():
            table[self._token_to_idx[token]] = vector
        if self.unknown_token not in vectors:
            table[0] = init_unknown_vec(shape=length).asnumpy()
        self._idx_to_vec = nd.array(table)

    def _adopt(self, vocabulary: Vocabulary, sources: Sequence[TokenEmbedding]) -> None:
        """Takes a vocabulary's tokens, with their vectors from each source side by side."""
        if not isinstance(vocabulary, Vocabulary):
            raise AssertionError(f"vocabulary must be a Vocabulary, not {vocabulary!r:.60}")
        tokens = list(vocabulary.idx_to_token)
        parts = [each._vectors([0, *each.to_indices(tokens[1:])]) for each in sources]
        self._idx_to_vec = nd.concat(*parts, dim=1)
        self._unknown_token = vocabulary.unknown_token
        self._reserved_tokens = vocabulary.reserved_tokens and list(vocabulary.reserved_tokens)
        self._set_tokens(tokens)

    def _build_embedding_for_vocabulary(self, vocabulary: Vocabulary | None) -> None:
        if vocabulary is not None:
            self._adopt(vocabulary, [self])

    def _vectors(self, indices: list[int]) -> Any:
        return nd.take(self._idx_to_vec, nd.array(indices, dtype="int64"))

    def get_vecs_by_tokens(self, tokens: Any, lower_case_backup: bool = False) -> Any:
        """The vector of a token, or a row for each in a list.

        With `lower_case_backup`, an unknown token is looked up again in lower case.
        """
        if not isinstance(tokens, list):
            return self.get_vecs_by_tokens([tokens], lower_case_backup)[0]
        if lower_case_backup:
            tokens = [token if token in self.token_to_idx else token.lower() for token in tokens]
        return self._vectors(self.to_indices(tokens))

    def update_token_vectors(self, tokens: Any, new_vectors: Any) -> None:
        """Replaces the vector of a token, or those of a list of tokens."""
        tokens = tokens if isinstance(tokens, list) else [tokens]
        for token in tokens:
            if token not in self.token_to_idx:
                raise ValueError(
                    f"'{token}' is unknown; update '{self.unknown_token}' for all such"
                )
        shape = (len(tokens), self.vec_len)
        given = getattr(new_vectors, "shape", None)
        if not isinstance(new_vectors, nd.NDArray) or shape not in (given, (1, *new_vectors.shape)):
            raise AssertionError(f"new_vectors must be an NDArray of shape {shape}, not {given}")
        self._idx_to_vec[nd.array(self.to_indices(tokens), dtype="int64")] = new_vectors.reshape(
            shape
        )


class CustomEmbedding(TokenEmbedding):
    """The vectors of a file in which each line has a token and then its numbers."""

    def __init__(
        self,
        pretrained_file_path: Any,
        elem_delim: str = " ",
        encoding: str = "utf8",
        init_unknown_vec: Filler = nd.zeros,
        vocabulary: Vocabulary | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._load_embedding(pretrained_file_path, elem_delim, init_unknown_vec, encoding)
        self._build_embedding_for_vocabulary(vocabulary)


class CompositeEmbedding(TokenEmbedding):
    """For each token of a vocabulary, its vectors from several embeddings side by side."""

    def __init__(self, vocabulary: Vocabulary, token_embeddings: Any) -> None:
        super().__init__()
        sources = token_embeddings if isinstance(token_embeddings, list) else [token_embeddings]
        if not sources or not all(isinstance(each, TokenEmbedding) for each in sources):
            raise AssertionError("token_embeddings must be one or more embeddings")
        self._adopt(vocabulary, sources)


__all__ = ["CompositeEmbedding", "CustomEmbedding"]
