# What MXNet offers beside its operators, in terms of those.
namespace: nd

unions:
  SplitPoints: {doc: "A number of nearly equal parts, or the zero-based positions of the cuts.", of: [int, list<int>]}

functions:
  split_v2:
    doc: The array cut along an axis.
    params: {ary: NDArray, indices_or_sections: SplitPoints, axis: axis = 0, squeeze_axis: bool = false}
    returns: OneOrMore
    runtime: operators.functions.split_array
  reset_arrays:
    doc: Fills each array with zeros.
    params:
      data: {type: list<NDArray>, variadic: true}
      num_arrays: {type: "int?", doc: The number of arrays.}
    runtime: operators.functions.reset_arrays
