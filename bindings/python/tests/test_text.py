"""Corpora and embeddings from files, which come from a stand-in for MXNet's site."""

import hashlib
import io
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx
from mxloom.contrib.text import embedding, utils, vocab
from mxloom.gluon.contrib.data import WikiText2

VECTORS = b"a 1 2\nb 3 4\n"
CHECKSUM = hashlib.sha1(VECTORS).hexdigest()


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Gives its files to every download, in an archive if one is asked for."""

    def download(url, path, sha1_hash):
        asked.append((url.removeprefix("file:///site/"), sha1_hash))
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(packed.getvalue() if url.endswith(".zip") else VECTORS)
        return str(path)

    files, asked = {}, []
    monkeypatch.setattr(mx.gluon.utils, "download", download)
    monkeypatch.setenv("MXNET_GLUON_REPO", "file:///site/")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MXNET_HOME", "~/home")
    monkeypatch.chdir(tmp_path)
    return files, asked


@pytest.mark.parametrize(
    ("kind", "file", "archive"),
    [
        (embedding.GloVe, "glove.840B.300d.txt", "glove.840B.300d.zip"),
        (embedding.FastText, "wiki.simple.vec", "wiki.simple.zip"),
    ],
)
def test_a_published_embedding_is_fetched_once_and_checked(site, monkeypatch, kind, file, archive):
    files, asked = site
    files[file], name = VECTORS, kind.__name__.lower()
    with pytest.raises(ValueError, match="wrong checksum"):
        kind()
    monkeypatch.setitem(kind.pretrained_file_name_sha1, file, CHECKSUM)
    words = vocab.Vocabulary(Counter("bz"))
    made = embedding.create(kind.__name__, init_unknown_vec=mx.nd.ones, vocabulary=words)
    assert made.idx_to_vec.asnumpy().tolist() == [[1, 1], [3, 4], [1, 1]]
    assert asked == [
        (f"gluon/embeddings/{name}/{archive}", kind.pretrained_archive_name_sha1[archive])
    ]
    assert Path("home/embeddings", name, file).exists()
    assert kind(file, "own", unknown_token="?").idx_to_token == ["?", "a", "b"]
    assert Path("own", name, file).exists()
    assert file in embedding.get_pretrained_file_names(kind.__name__)


def test_a_programs_own_embedding_needs_no_archive(site, monkeypatch):
    class Own(embedding._TokenEmbedding):
        pretrained_file_name_sha1 = {"own.txt": CHECKSUM}  # noqa: RUF012

    monkeypatch.delenv("MXNET_HOME")
    path = Own._get_pretrained_file(None, "own.txt")
    assert path == str(Path.home() / ".mxnet/embeddings/own/own.txt")
    assert site[1] == [("gluon/embeddings/own/own.txt", CHECKSUM)] and Own().idx_to_vec is None


def from_text(text, **settings):
    Path("vectors").write_text(text)
    return embedding.CustomEmbedding("vectors", **settings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "tokens"),
    [("2 1\n7 5\n", ["7"]), ("a 1\n7 5\n", ["a", "7"]), ("2 1 1\n7 5 5\n", ["2", "7"])],
)
def test_only_a_first_line_of_two_integers_is_a_header(site, text, tokens):
    assert from_text(text).idx_to_token[1:] == tokens


def test_a_wrong_line_is_named(site):
    with pytest.raises(AssertionError, match="vectors:1: no vector"):
        from_text("a\n")
    with pytest.warns(UserWarning, match="vectors:2: 'a' keeps") as caught:
        from_text("a 1\na 2\n")
    assert len(caught) == 1


def test_an_embedding_keeps_its_own_lists_and_takes_one_vector(site):
    words = vocab.Vocabulary(Counter("a"), reserved_tokens=("r",))
    made = embedding.CompositeEmbedding(words, from_text("a 1 2\n"))
    words.idx_to_token.clear(), words.reserved_tokens.clear()
    made.update_token_vectors("r", mx.nd.ones(2))
    assert (made.to_tokens([-3, 1]), made.reserved_tokens) == (["<unk>", "r"], ["r"])
    assert made.idx_to_vec.asnumpy().tolist() == [[0, 0], [1, 1], [1, 2]]
    assert utils.count_tokens_from_str(" a  a\n") == {"a": 2}


@pytest.mark.parametrize("home", ["home", ".mxnet"])
def test_wikitext_is_fetched_once(site, monkeypatch, home):
    files, asked = site
    files["wikitext-2/wiki.test.tokens"] = ""
    files["wikitext-2/wiki.train.tokens"] = "\N{BYTE ORDER MARK}aa bb zz bb bb\n" + "zz " * 63
    if home == ".mxnet":
        monkeypatch.delenv("MXNET_HOME")
    corpus = WikiText2()
    words = corpus.vocabulary
    assert Path(home, "datasets/wikitext-2/wiki.train.tokens").exists()
    assert words.idx_to_token == ["<unk>", "<eos>", "zz", "bb", "aa"] and len(words) == 5
    assert [words.to_indices(each) for each in ("bb", "q", ["q"])] == [3, 0, [0]]
    # The last of the 70 words has none after it, so the second sequence is incomplete.
    assert len(corpus) == 1 and corpus[0][0].shape == (35,) and corpus[0][0].dtype == np.int32
    assert len(WikiText2(f"~/{home}/datasets/wikitext-2", seq_len=1)) == 69
    assert asked == [("gluon/dataset/wikitext-2/wikitext-2-v1.zip", WikiText2._sha1)]
    assert len(WikiText2(segment="test", seq_len=1)) == len(WikiText2(segment="test")) == 0
