library:
  name: mxloom
  title: MXLoom
  doc: Arrays, graphs and training that behave as MXNet 1.9.1's do.
  version: 0.1.0
  license: Apache-2.0
  idioms: mxnet
  c_prefix: mxl
  shorthand: mx
  runtime: mxloom_runtime
  packages: {python: mxloom, perl: "AI::MXLoom", csharp: MXLoom, haskell: MXLoom, julia: MXLoom}

operator_surfaces:
  nd:
    class: NDArray
    several: OneOrMore
    ctx: Context?
    runtime: array.imperative.call_operator
    params:
      out: {type: "OneOrMore?", doc: Where to write the result.}
      name: {type: "string?", doc: "Ignored, so that the same code works on arrays and symbols."}
  sym:
    class: Symbol
    several: Symbol
    runtime: graph.symbol.building.call_operator
    optional_inputs: true
    located: true
    params:
      name: {type: "string?", doc: The node's name; by default the operator's with a counter.}
      attr: {type: "map<string, string>?", mismatch: value, doc: Attributes for the node.}

namespaces:
  "":
    doc: Arrays, graphs and training that behave as MXNet 1.9.1's do.
    python_includes: [devices, numpy.modes]
