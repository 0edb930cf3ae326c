# What MXNet offers beside its operators, in terms of those.
namespace: sym

functions:
  split_v2:
    doc: The symbol cut along an axis.
    params: {ary: Symbol, indices_or_sections: SplitPoints, axis: axis = 0, squeeze_axis: bool = false}
    returns: Symbol
    located: true
    runtime: graph.symbol.functions.split_symbol
  arange:
    doc: Evenly spaced values below `stop`, each `repeat` times. Without `stop`, they run from 0 to `start`.
    params:
      start: float
      stop: float?
      step: float = 1
      repeat: {type: int, default: 1, min: 1}
      infer_range: {type: bool, default: false, doc: "Without `stop`, the length is inferred from the consumers."}
      name: string?
      dtype: DType = float32
    returns: Symbol
    located: true
    runtime: graph.symbol.functions.arange_symbol
  full:
    doc: A constant with one value everywhere. A 0 in the shape is inferred from its consumer.
    params: {shape: shape, val: float, dtype: DType = float32, name: "string?"}
    returns: Symbol
    located: true
    runtime: graph.symbol.functions.full_symbol
