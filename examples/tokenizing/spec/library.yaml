library:
  name: tokens
  doc: Turns text into token ids and back, with Hugging Face's tokenizers.
  version: 1.0.0
  license: Apache-2.0
  wraps: tokenizers
  requires: tokenizers>=1.0,<2

enums:
  Side: {doc: An end of a sequence., values: [left, right]}
  Splitting:
    doc: What becomes of a separator.
    values: [removed, isolated, merged_with_previous, merged_with_next, contiguous]

unions:
  NewToken: {doc: "A token's text, or a token with settings.", of: [string, AddedToken]}
  Ids: {doc: An encoding or its ids., of: [Encoding, list<int>]}

objects:
  Tokenizer:
    doc: The stages from text to ids. It is set up here, and then compiled.
    runtime: tokenizers.Tokenizer
    constructor: {params: {model: Model}}
    properties:
      model: {type: Model, settable: true, doc: Splits a word into tokens.}
      normalizer: {type: "Normalizer?", settable: true, doc: Cleans the text first.}
      pre_tokenizer: {type: "PreTokenizer?", settable: true, doc: Splits the text into words.}
      decoder: {type: "TokenDecoder?", settable: true, doc: Joins tokens into text again.}
      padding: {type: "Padding?", settable: true, doc: How short sequences are filled.}
      truncation: {type: "Truncation?", settable: true, doc: How long sequences are cut.}
    methods:
      add_tokens: {doc: "Adds tokens that are never split, and counts the new ones.", params: &new {tokens: list<NewToken>}, returns: int, mutates: true}
      add_special_tokens: {doc: Adds such tokens that decoding can skip., params: *new, returns: int, mutates: true}
      compile: {doc: A form of it that encodes and decodes., returns: CompiledTokenizer}
      to_json: {doc: Its whole set-up., runtime: to_str, params: {pretty: bool = false}, returns: string}
      from_json: {doc: Reads such a text., runtime: from_str, static: true, params: {json: string}, returns: Tokenizer}
      save: {doc: Writes its set-up., params: {path: path, pretty: bool = true}, writes_file: true}
      from_file: {doc: Reads a tokenizer.json., static: true, params: {path: {type: path, examples: [tiny.json]}}, returns: Tokenizer, reads_file: true}

  CompiledTokenizer:
    doc: Encodes and decodes. It never changes.
    runtime: tokenizers.CompiledTokenizer
    methods:
      encode: {doc: The ids of a text., params: &text {input: string, add_special_tokens: bool = true}, returns: Encoding}
      encode_batch: {doc: The ids of several texts., params: {inputs: list<string>}, returns: list<Encoding>}
      tokenize: {doc: The tokens of a text., params: *text, returns: list<string>}
      decode: {doc: The text of some ids., params: {ids: Ids, skip_special_tokens: bool = true}, returns: string}
      token_to_id: {doc: "A token's id, if it has one.", params: {token: string}, returns: "int?"}
      id_to_token: {doc: "An id's token, if it has one.", params: {id: int}, returns: "string?"}
      get_vocab: {doc: Every token's id., params: &added {with_added_tokens: bool = true}, returns: "map<string, int>"}
      get_vocab_size: {doc: The number of tokens., params: *added, returns: int}

  Encoding:
    doc: What a model is given for one text.
    runtime: tokenizers.Encoding
    properties:
      ids: {type: list<int>, doc: One for each token.}
      attention_mask: {type: list<int>, doc: "0 for padding, and otherwise 1."}
  AddedToken:
    doc: A token that is matched before the text is split.
    runtime: tokenizers.AddedToken
    constructor: {params: {content: string, single_word: bool = false, special: bool = false}}
    properties:
      content: {type: string, doc: Its text.}
  Padding:
    doc: Fills sequences to one length.
    runtime: tokenizers.Padding
    constructor:
      params: {direction: Side = right, pad_id: int = 0, pad_token: "string = '[PAD]'", length: {type: "int?", max: 100000}}
    properties:
      direction: {type: Side, doc: Where the filling goes.}
      length: {type: "int?", doc: "The length, if not that of a batch's longest."}
  Truncation:
    doc: Cuts sequences to one length.
    runtime: tokenizers.Truncation
    constructor: {params: {max_length: int, direction: Side = right}}
    properties:
      max_length: {type: int, doc: The most tokens that remain.}

  Model: {doc: A vocabulary and a way to split words., runtime: tokenizers.models.Model}
  WordPiece:
    doc: Takes the longest known prefix again and again.
    runtime: tokenizers.models.WordPiece
    extends: Model
    constructor:
      params:
        vocab: &vocab {type: "map<string, int>", examples: [{"[UNK]": 0, the: 1, cat: 2, "##s": 3, a: 4, b: 5, é: 6}]}
        unk_token: string = "[UNK]"
  WordLevel:
    doc: Has a token for each whole word.
    runtime: tokenizers.models.WordLevel
    extends: Model
    constructor: {params: {vocab: *vocab, unk_token: "string = '[UNK]'"}}
  BPE:
    doc: Merges pairs of tokens in a learnt order.
    runtime: tokenizers.models.BPE
    extends: Model
    constructor:
      params:
        vocab: {type: "map<string, int>", examples: [{c: 0, a: 1, t: 2, ca: 3, cat: 4}]}
        merges: {type: "list<tuple<string, string>>", examples: [[[c, a], [ca, t]]]}
        unk_token: string?
  Unigram:
    doc: Takes the likeliest split.
    runtime: tokenizers.models.Unigram
    extends: Model
    constructor: {params: {vocab: "list<tuple<string, float>>", unk_id: "int?"}}

  Normalizer: {doc: Cleans text., runtime: tokenizers.normalizers.Normalizer}
  Lowercase: {doc: Removes capitals., runtime: tokenizers.normalizers.Lowercase, extends: Normalizer, constructor: {}}
  NFKC: {doc: Unicode's compatibility composition., runtime: tokenizers.normalizers.NFKC, extends: Normalizer, constructor: {}}
  BertNormalizer:
    doc: The cleaning that BERT was trained with.
    runtime: tokenizers.normalizers.BertNormalizer
    extends: Normalizer
    constructor: {params: {strip_accents: "bool?", lowercase: bool = true}}
    attributes: [lowercase]
  Normalizers:
    doc: Several in turn.
    runtime: tokenizers.normalizers.Sequence
    extends: Normalizer
    constructor: {params: {items: list<Normalizer>}}

  PreTokenizer: {doc: Splits text into words., runtime: tokenizers.pre_tokenizers.PreTokenizer}
  Whitespace: {doc: Splits at spaces and around signs., runtime: tokenizers.pre_tokenizers.Whitespace, extends: PreTokenizer, constructor: {}}
  Punctuation:
    doc: Splits at signs.
    runtime: tokenizers.pre_tokenizers.Punctuation
    extends: PreTokenizer
    constructor: {params: {behavior: Splitting = isolated}}
    attributes: [behavior]

  TokenDecoder: {doc: Joins tokens., runtime: tokenizers.decoders.Decoder}
  Fuse: {doc: Joins them as they are., runtime: tokenizers.decoders.Fuse, extends: TokenDecoder, constructor: {}}
  WordPieceDecoder:
    doc: Joins a token that has the prefix to the one before it.
    runtime: tokenizers.decoders.WordPiece
    extends: TokenDecoder
    constructor: {params: {prefix: "string = '##'"}}
