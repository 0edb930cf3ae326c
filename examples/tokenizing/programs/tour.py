import tokens_bindings as tokens

tokenizer = tokens.Tokenizer(tokens.WordPiece({"[UNK]": 0, "the": 1, "café": 2, "##s": 3}))
tokenizer.normalizer = tokens.Lowercase()
tokenizer.pre_tokenizer = tokens.Whitespace()
tokenizer.decoder = tokens.WordPieceDecoder()
compiled = tokenizer.compile()
encoding = compiled.encode("The CAFÉS closed")
print(*encoding.ids)
print(compiled.decode(encoding))
