# What MXNet offers beside its operators, in terms of those.
namespace: nd

unions:
  SplitPoints: {doc: "A number of nearly equal parts, or the zero-based positions of the cuts.", of: [int, list<int>]}

functions:
  split_v2:
    doc: The array cut along an axis.
    params: {ary: NDArray, indices_or_sections: SplitPoints, axis: axis = 0, squeeze_axis: bool = false}
    returns: OneOrMore
    runtime: array.functions.split_array
  reset_arrays:
    doc: Fills each array with zeros.
    params:
      data: {type: list<NDArray>, variadic: true}
      num_arrays: {type: "int?", doc: The number of arrays.}
    runtime: array.functions.reset_arrays
  add:
    doc: The sum of each pair, with broadcasting. One side may be a number.
    params: &operands {lhs: Operand, rhs: Operand}
    returns: NDArray
    typing: dynamic
    runtime: array.functions.add
  subtract:
    doc: The difference of each pair, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.subtract
  multiply:
    doc: The product of each pair, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.multiply
  divide:
    doc: The quotient of each pair, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.divide
  modulo:
    doc: The remainder of each pair, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.modulo
  equal:
    doc: 1 where lhs equals rhs and 0 elsewhere, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.equal
  not_equal:
    doc: 1 where lhs differs from rhs and 0 elsewhere, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.not_equal
  greater:
    doc: 1 where lhs is above rhs and 0 elsewhere, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.greater
  greater_equal:
    doc: 1 where lhs is at least rhs and 0 elsewhere, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.greater_equal
  lesser:
    doc: 1 where lhs is below rhs and 0 elsewhere, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.lesser
  lesser_equal:
    doc: 1 where lhs is at most rhs and 0 elsewhere, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    typing: dynamic
    runtime: array.functions.lesser_equal
