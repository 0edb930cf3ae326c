from hypothesis import strategies as st

from mxloom_conformance.libraries import rule

WORDS = ["[UNK]", "the", "cat", "naïve", "日本"]


@rule(words=st.lists(st.sampled_from(WORDS[1:])))
def decoding_undoes_encoding(api, words):
    """Known words come back as they were."""
    tokenizer = api.Tokenizer(api.WordPiece({word: id_ for id_, word in enumerate(WORDS)}))
    tokenizer.pre_tokenizer = api.Whitespace()
    tokenizer.decoder = api.WordPieceDecoder()
    compiled = tokenizer.compile()
    encoding = compiled.encode(" ".join(words))
    assert encoding.ids == [WORDS.index(word) for word in words]
    assert compiled.decode(encoding) == " ".join(words)
