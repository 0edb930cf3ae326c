"""WikiText, as sequences of word numbers for a language model."""

from __future__ import annotations

import os
import shutil
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from mxloom import nd
from mxloom._api.gluon_data import Dataset
from mxloom.gluon import utils

__all__ = ["WikiText2", "WikiText103"]

EOS_TOKEN = "<eos>"
_FILES = {
    "train": "wiki.train.tokens",
    "validation": "wiki.valid.tokens",
    "test": "wiki.test.tokens",
}


class _Vocabulary:
    """The unknown word, the end of a line, and then the words by falling count."""

    unknown_token, reserved_tokens = "<unk>", (EOS_TOKEN,)

    def __init__(self, counts: Counter[str]) -> None:
        words = sorted(counts, key=lambda word: (-counts[word], word))
        self.idx_to_token = list(dict.fromkeys([self.unknown_token, EOS_TOKEN, *words]))
        self.token_to_idx = {word: number for number, word in enumerate(self.idx_to_token)}

    def __len__(self) -> int:
        return len(self.idx_to_token)

    def to_indices(self, tokens: str | list[str]) -> Any:
        if isinstance(tokens, str):
            return self.token_to_idx.get(tokens, 0)
        return [self.token_to_idx.get(token, 0) for token in tokens]

    def to_tokens(self, indices: int | list[int]) -> Any:
        if isinstance(indices, list):
            return [self.idx_to_token[index] for index in indices]
        return self.idx_to_token[indices]


class _WikiText(Dataset):
    _name: ClassVar[str]
    _sha1: ClassVar[str]

    def __init__(
        self, root: str | None = None, segment: str = "train", vocab: Any = None, seq_len: int = 35
    ) -> None:
        super().__init__()
        home = os.environ.get("MXNET_HOME") or "~/.mxnet"
        folder = (Path(root) if root else Path(home, "datasets", self._name)).expanduser()
        if not (file := folder / _FILES[segment]).exists():
            self._fetch(file)
        with file.open(encoding="utf-8-sig") as text:
            self._counts = Counter(word for line in text for word in line.split())
            self._vocab = _Vocabulary(self._counts) if vocab is None else vocab
            text.seek(0)
            lines = ([*words, EOS_TOKEN] for line in text if (words := line.split()))
            numbers = np.fromiter((n for w in lines for n in self._vocab.to_indices(w)), np.int32)
        length = max(len(numbers) - 1, 0) // seq_len * seq_len
        self._data, self._label = (
            nd.array(numbers[first : first + length].reshape(-1, seq_len), dtype="int32")
            for first in (0, 1)
        )

    def _fetch(self, file: Path) -> None:
        name = f"{self._name}-v1.zip"
        url = utils.repository_file_url(f"gluon/dataset/{self._name}", name)
        archive = utils.download(url, file.with_name(name), sha1_hash=self._sha1)
        with zipfile.ZipFile(archive) as packed, tempfile.TemporaryDirectory(dir=file.parent) as to:
            member = next(each for each in packed.namelist() if Path(each).name == file.name)
            with packed.open(member) as source, Path(to, "draft").open("wb") as draft:
                shutil.copyfileobj(source, draft)
            Path(to, "draft").replace(file)

    @property
    def vocabulary(self) -> Any:
        return self._vocab

    @property
    def frequencies(self) -> Counter[str]:
        return self._counts

    def __len__(self) -> int:
        return len(self._label)

    def __getitem__(self, idx: Any) -> Any:
        return self._data[idx], self._label[idx]


class WikiText2(_WikiText):
    """Two million words from Wikipedia. A sample is `seq_len` words, and the word after each."""

    _name, _sha1 = "wikitext-2", "3c914d17d80b1459be871a5039ac23e752a53cbe"


class WikiText103(_WikiText):
    """Like WikiText2, with a hundred million words."""

    _name, _sha1 = "wikitext-103", "0aec09a7537b58d4bb65362fee27650eeaba625a"
