using Tokens

tokenizer = Tokenizer(WordPiece(Dict("[UNK]" => 0, "the" => 1, "café" => 2, "##s" => 3)))
tokenizer.normalizer = Lowercase()
tokenizer.pre_tokenizer = Whitespace()
tokenizer.decoder = WordPieceDecoder()
compiled = compile(tokenizer)
encoding = encode(compiled, "The CAFÉS closed")
println(join(encoding.ids, " "))
println(decode(compiled, encoding))
