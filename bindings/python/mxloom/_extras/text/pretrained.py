"""Published embeddings, by name. Their files are kept where MXNet keeps them."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from mxloom import nd
from mxloom._extras.text import checksums
from mxloom._extras.text.embeddings import Filler, TokenEmbedding
from mxloom._extras.text.vocabulary import Vocabulary
from mxloom.gluon import utils

__all__ = [
    "FastText",
    "GloVe",
    "_TokenEmbedding",
    "create",
    "get_pretrained_file_names",
    "register",
]

Registered = TypeVar("Registered", bound=type)
_by_name: dict[str, Any] = {}


def register(embedding_cls: Registered) -> Registered:
    """Lets `create` make a subclass of `_TokenEmbedding` by its name."""
    if not issubclass(embedding_cls, _TokenEmbedding):
        raise AssertionError(f"{embedding_cls.__name__} is no subclass of _TokenEmbedding")
    _by_name[embedding_cls.__name__.lower()] = embedding_cls
    return embedding_cls


def create(embedding_name: str, **kwargs: Any) -> Any:
    """An embedding such as `glove` or `fasttext`."""
    if embedding_name.lower() not in _by_name:
        raise AssertionError(f"'{embedding_name}' is none of {', '.join(_by_name)}")
    return _by_name[embedding_name.lower()](**kwargs)


def get_pretrained_file_names(embedding_name: str | None = None) -> Any:
    """The files of an embedding, or those of each by its name."""
    files = {name: list(cls.pretrained_file_name_sha1) for name, cls in _by_name.items()}
    return files if embedding_name is None else files[embedding_name.lower()]


class _TokenEmbedding(TokenEmbedding):
    pretrained_file_name_sha1: ClassVar[Mapping[str, str]] = {}

    @classmethod
    def _check_pretrained_file_names(cls, pretrained_file_name: str) -> None:
        if pretrained_file_name not in cls.pretrained_file_name_sha1:
            raise KeyError(
                f"{cls.__name__} has no '{pretrained_file_name}'; see get_pretrained_file_names"
            )

    @classmethod
    def _get_download_file_name(cls, pretrained_file_name: str) -> str:
        return pretrained_file_name

    @classmethod
    def _get_pretrained_file(cls, embedding_root: Any, pretrained_file_name: str) -> str:
        home = Path(os.environ.get("MXNET_HOME") or "~/.mxnet", "embeddings")
        kind, remote = cls.__name__.lower(), cls._get_download_file_name(pretrained_file_name)
        folder = Path(embedding_root or home, kind).expanduser()
        path = folder / pretrained_file_name
        if not path.exists():
            url = utils._get_repo_file_url(f"gluon/embeddings/{kind}", remote)
            utils.download(url, folder / remote, sha1_hash=cls._archive_checksum(remote))
            if remote != pretrained_file_name:
                with zipfile.ZipFile(folder / remote) as archive:
                    archive.extract(pretrained_file_name, folder)
        if not utils.check_sha1(path, cls.pretrained_file_name_sha1[pretrained_file_name]):
            raise ValueError(f"{path} has the wrong checksum; move it away to download it again")
        return str(path)

    @classmethod
    def _archive_checksum(cls, name: str) -> str | None:
        known = {
            **cls.pretrained_file_name_sha1,
            **getattr(cls, "pretrained_archive_name_sha1", {}),
        }
        return known.get(name)


class _Published(_TokenEmbedding):
    def _load(
        self, name: str, root: Any, init_unknown_vec: Filler, vocabulary: Vocabulary | None
    ) -> None:
        self._check_pretrained_file_names(name)
        self._load_embedding(self._get_pretrained_file(root, name), " ", init_unknown_vec)
        self._build_embedding_for_vocabulary(vocabulary)


@register
class GloVe(_Published):
    """The vectors of Pennington, Socher and Manning (2014)."""

    pretrained_archive_name_sha1 = checksums.GLOVE_ARCHIVES
    pretrained_file_name_sha1 = checksums.GLOVE_FILES

    def __init__(
        self,
        pretrained_file_name: str = "glove.840B.300d.txt",
        embedding_root: Any = None,
        init_unknown_vec: Filler = nd.zeros,
        vocabulary: Vocabulary | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._load(pretrained_file_name, embedding_root, init_unknown_vec, vocabulary)

    @classmethod
    def _get_download_file_name(cls, pretrained_file_name: str) -> str:
        archives = cls.pretrained_archive_name_sha1
        return next(name for name in archives if pretrained_file_name.startswith(name[:-3]))


@register
class FastText(_Published):
    """The vectors of Bojanowski, Grave, Joulin and Mikolov (2016)."""

    pretrained_archive_name_sha1 = checksums.FASTTEXT_ARCHIVES
    pretrained_file_name_sha1 = checksums.FASTTEXT_FILES

    def __init__(
        self,
        pretrained_file_name: str = "wiki.simple.vec",
        embedding_root: Any = None,
        init_unknown_vec: Filler = nd.zeros,
        vocabulary: Vocabulary | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._load(pretrained_file_name, embedding_root, init_unknown_vec, vocabulary)

    @classmethod
    def _get_download_file_name(cls, pretrained_file_name: str) -> str:
        return f"{pretrained_file_name.removesuffix('.vec')}.zip"
