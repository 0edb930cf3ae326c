"""Sentences as numbers, in batches of similar length."""

from __future__ import annotations

import bisect
import itertools
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from mxloom import gluon, io, nd

__all__ = ["BucketSentenceIter", "encode_sentences"]


def encode_sentences(
    sentences: Iterable[Iterable[Hashable]],
    vocab: dict[Any, int] | None = None,
    invalid_label: int = -1,
    invalid_key: Hashable = "\n",
    start_label: int = 0,
    unknown_token: Hashable | None = None,
) -> tuple[list[list[int]], dict[Any, int]]:
    """The words as numbers, and the vocabulary, which is built if none is given.

    Words that a given vocabulary lacks become `unknown_token`, which gets the first free number.
    """
    known = {invalid_key: invalid_label} if vocab is None else vocab
    taken = {invalid_label, *known.values()}
    free = (number for number in itertools.count(start_label) if number not in taken)

    def number_of(word: Hashable) -> int:
        if word not in known and vocab is not None:
            if not unknown_token:
                raise AssertionError(f"the vocabulary lacks {word!r}; give an unknown_token")
            word = unknown_token
        if word not in known:
            known[word] = next(free)
        return known[word]

    return [list(map(number_of, sentence)) for sentence in sentences], known


def _shuffled(count: int) -> list[int]:
    return gluon.data.RandomSampler(count).indices()


class BucketSentenceIter(io.DataIter):
    """Pads each sentence to the next bucket's length. A word's label is the word after it.

    By default there is a bucket for each length that fills a batch. The layout is `NT` or `TN`.
    """

    def __init__(
        self,
        sentences: Sequence[Sequence[int]],
        batch_size: int,
        buckets: Sequence[int] | None = None,
        invalid_label: int = -1,
        data_name: str = "data",
        label_name: str = "softmax_label",
        dtype: Any = "float32",
        layout: str = "NT",
    ) -> None:
        super().__init__(batch_size)
        if layout not in ("NT", "TN"):
            raise ValueError(f"the layout must be NT or TN, not '{layout}'")
        counts = Counter(map(len, sentences))
        lengths = sorted(buckets or (n for n, count in counts.items() if n and count >= batch_size))
        groups: dict[int, list[Sequence[int]]] = {length: [] for length in lengths}
        for sentence in sentences:
            if (position := bisect.bisect_left(lengths, len(sentence))) < len(lengths):
                groups[lengths[position]].append(sentence)
        if dropped := len(sentences) - sum(map(len, groups.values())):
            warnings.warn(f"{dropped} sentences are longer than every bucket", stacklevel=2)
        if not (filled := [length for length in groups if groups[length]]):
            raise ValueError("no sentence fits a bucket")
        self.buckets, self.default_bucket_key = filled, filled[-1]
        self.data = [np.full((len(groups[n]), n), invalid_label, dtype) for n in filled]
        for rows, length in zip(self.data, filled, strict=True):
            for row, sentence in zip(rows, groups[length], strict=True):
                row[: len(sentence)] = sentence
        self.data_name, self.label_name, self.dtype = data_name, label_name, dtype
        self.invalid_label, self.layout = invalid_label, layout
        self.provide_data, self.provide_label = self._described(self.default_bucket_key)
        self.idx = [
            (bucket, start)
            for bucket, rows in enumerate(self.data)
            for start in range(0, len(rows) - batch_size + 1, batch_size)
        ]
        self.reset()

    def _described(self, length: int) -> tuple[list[io.DataDesc], list[io.DataDesc]]:
        shape = (self.batch_size, length) if self.layout == "NT" else (length, self.batch_size)
        data, label = (
            [io.DataDesc(name, shape, self.dtype, self.layout)]
            for name in (self.data_name, self.label_name)
        )
        return data, label

    def reset(self) -> None:
        self.curr_idx = 0
        self.idx = [self.idx[position] for position in _shuffled(len(self.idx))]
        self.data = [rows[_shuffled(len(rows))] for rows in self.data]

    def next(self) -> io.DataBatch:
        if self.curr_idx == len(self.idx):
            raise StopIteration
        bucket, start = self.idx[self.curr_idx]
        self.curr_idx += 1
        words = self.data[bucket][start : start + self.batch_size]
        following = np.full_like(words, self.invalid_label)
        following[:, :-1] = words[:, 1:]
        data, label = (
            [nd.array(each if self.layout == "NT" else each.T, dtype=self.dtype)]
            for each in (words, following)
        )
        key = self.buckets[bucket]
        return io.DataBatch(data, label, 0, None, key, *self._described(key))
