# Names, texts and nestings that are hard on some language.
library: {name: odd_ones, doc: "Odd $(Foo) 100% <x> 'q' \"d\" \\ */ -- é.\n\nSecond: line.", version: 0.0.1, authors: "O'Neil & Zoë"}
namespaces: {deep: {doc: D.}, deep.er: {doc: E., aliases: [r]}, empty: {doc: Nothing.}}
enums:
  Mode: {doc: "- list? [a](b) 'x' __y__", values: ["true", "null", 'a"b', "x\\y", "1st", "$v", "🍮 z", "do"]}
records:
  Outer: {doc: O., fields: {inner: Inner, list: list<Inner>, int: int, type: "Mode?", str: string = "a$b", data: "bytes?", xs: "list<int> = [1, 2]"}}
  Inner: {doc: I., fields: {begin: float = .inf, in: any, arr: "array?", sh: shape}}
  Hold: {doc: H., fields: {f: Cb}}
unions:
  Mix: {doc: M., of: [bool, bytes, float, Mode, "map<string, int>", list<string>, Block]}
callbacks:
  Cb: {doc: C., params: {self: Inner, class: "map<int, Inner>"}, returns: "Outer?"}
  Bare: {doc: B.}
functions:
  list: {doc: L., params: {int: int, named: string = x, a: any}, returns: "list<Outer?>", runtime: c.f}
  if: {doc: I., params: {self: "any = 3", this: float = .nan, m: Mode = 'a"b', call: "Cb?", args: "Bare?"}, returns: "map<Mode, list<Mix>>", runtime: c.f}
  within: {doc: W., params: {a: Mix, h: "Hold?"}, returns: scope, runtime: c.f}
  inner: {doc: "Ends in a backslash \\", namespace: deep.er, params: {x: Mix = true, y: "list<list<float>> = [[1.5]]", z: "many<string> = [a]", p: path = "/x", s: "shape = [1, 2]"}, returns: "Mix?", runtime: c.f, located: true}
objects:
  Block:
    doc: 'Ends in a quote"'
    runtime: c.A
    constructor: {params: {new: bool = false}}
    properties: {type: {type: Mode, settable: true, doc: T.}, end: {type: "Inner?", doc: E.}}
    methods:
      values: {doc: V., params: {rest: {type: list<int>, variadic: true}, more: {type: "map<string, any>", keywords: true}}, returns: list<bytes>}
      dict: {doc: D., returns: "map<string, int>"}
      length: {doc: L., returns: int}
      for: {doc: F., params: {do: Bare}}
      print: {doc: P., static: true, returns: Block}
  Third: {doc: T., runtime: c.C, extends: Second, namespace: deep}
  Context: {doc: N., runtime: c.D, namespace: deep}
