library: {name: combined, version: 1.0.0, doc: The types of existing libraries in every place that allows them.}
namespaces:
  mixed: {doc: Types inside types.}
namespace: mixed
constants:
  EPOCH: {type: timestamp, doc: A time., runtime: mixed.EPOCH}
  origin: {type: "tuple<int, Chain?>", doc: A tuple., runtime: mixed.ORIGIN}
errors:
  tangled: {name: TangledError, doc: It has fields of many types., fields: {line: int, when: "timestamp?", cells: "array<bool, 2>", by: "map<string, Chain>"}}
  knotted: {name: KnottedError, parent: tangled, doc: It inherits them.}
unions:
  Piece: {doc: One of three., of: [string, "tuple<int, string>", "array<float32, 2>"]}
  Branch: {doc: A leaf or more., of: [int, Chain]}
records:
  Chain:
    doc: It holds itself in four ways.
    fields: {rest: "Chain?", pair: "tuple<int, Chain>?", named: "map<string, Chain>", branches: list<Branch>}
  Sample:
    doc: It holds the others.
    fields: {pairs: "list<tuple<float, bool>>", cells: "array<int8, 1>", times: list<timestamp>, piece: Piece, span: {type: "tuple<int, int>", default: [1, 2]}}
callbacks:
  Visitor: {doc: It takes a tuple., params: {entry: "tuple<Sample, timestamp>", cells: array<float16>}, returns: "tuple<int, timestamp>"}
interfaces:
  Sized: {doc: It has a size., properties: {size: {type: int, doc: The size., settable: true}, tags: {type: list<string>, doc: A live list., live: true}}}
  Counting: {doc: It can be looped over., methods: {numbers: {doc: Its items., returns: "iterator<int?>", runtime: __iter__}}}
objects:
  Bag:
    doc: It has two interfaces.
    runtime: mixed.Bag
    implements: [Sized, Counting]
    extensible: true
    constructor: {deprecated: 'Use a "sack" \ $instead.'}
    properties:
      old: {type: int, doc: A number., settable: true, deprecated: Do not.}
    methods:
      stamp: {doc: A time., params: {at: timestamp}, returns: timestamp, overridable: true, deprecated: Nor this.}
      again: {doc: Itself., returns: context<Bag>, runtime: __enter__}
  Sack: {doc: It inherits them., runtime: mixed.Sack, extends: Bag, constructor: {}}
functions:
  echo_sample: {doc: The same., params: {value: Sample}, returns: Sample, runtime: mixed.echo}
  echo_chain: {doc: The same., params: {value: "Chain?"}, returns: "Chain?", runtime: mixed.echo}
  echo_grids: {doc: The same., params: {value: "map<string, list<array<int64, 2>>>"}, returns: "map<string, list<array<int64, 2>>>", runtime: mixed.echo}
  echo_nested: {doc: The same., params: {value: "tuple<tuple<int, string?>, list<bytes>, timestamp?>"}, returns: "tuple<tuple<int, string?>, list<bytes>, timestamp?>", runtime: mixed.echo}
  echo_sized: {doc: The same., params: {value: "Sized?"}, returns: "Sized?", runtime: mixed.echo}
  entries: {doc: The same items., params: {value: "list<tuple<string, Piece>>"}, returns: "iterator<tuple<string, Piece>>", runtime: mixed.echo}
  visit: {doc: Calls it., params: {visitor: Visitor, sample: Sample}, returns: "tuple<int, timestamp>", runtime: mixed.visit}
  knot: {doc: Fails., runtime: mixed.knot}
