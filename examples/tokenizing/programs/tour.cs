using Tokens;

var vocabulary = new Dictionary<string, long> { ["[UNK]"] = 0, ["the"] = 1, ["café"] = 2, ["##s"] = 3 };
using var tokenizer = new Tokenizer(new WordPiece(vocabulary))
{
    Normalizer = new Lowercase(),
    PreTokenizer = new Whitespace(),
    Decoder = new WordPieceDecoder(),
};
using CompiledTokenizer compiled = tokenizer.Compile();
using Encoding encoding = compiled.Encode("The CAFÉS closed");
Console.WriteLine(string.Join(" ", encoding.Ids));
Console.WriteLine(compiled.Decode(encoding));
