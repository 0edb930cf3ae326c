# NumPy mode's reductions. No axis means all of them, and an empty list none.
operators:
  _np_sum:
    doc: The sum over some axes. That of booleans is int64.
    inputs: [a]
    params: &typed
      axis: many<axis>?
      dtype: DType?
      keepdims: bool = false
      initial: {type: "float?", doc: Must be none.}
    kernel: numpy.reductions.Sum
    onnx: reductions.total
    example: {a: [[1, 2], [3, 6]], axis: [1], result: [3, 9]}

  _np_prod:
    doc: The product over some axes.
    inputs: [a]
    params: *typed
    aliases: [_np_product]
    kernel: numpy.reductions.Prod
    onnx: reductions.prod
    through_host: true
    example: {a: [[1, 2], [3, 6]], axis: [1], result: [2, 18]}

  _npi_mean:
    doc: The mean over some axes. That of integers is float32.
    inputs: [a]
    params: *typed
    kernel: numpy.reductions.Mean
    onnx: reductions.mean
    example: {a: [[1, 2], [3, 6]], axis: [1], result: [1.5, 4.5]}

  _np_max:
    doc: The largest element over some axes. Every element that equals it gets the gradient.
    inputs: [a]
    params: &extreme
      axis: many<axis>?
      keepdims: bool = false
      initial: {type: "float?", doc: Must be none.}
    aliases: [_np_amax]
    kernel: numpy.reductions.Max
    onnx: reductions.maximum
    example: {a: [[1, 2], [3, 6]], axis: [1], result: [2, 6]}

  _np_min:
    doc: The smallest element over some axes. Every element that equals it gets the gradient.
    inputs: [a]
    params: *extreme
    aliases: [_np_amin]
    kernel: numpy.reductions.Min
    onnx: reductions.minimum
    example: {a: [[1, 2], [3, 6]], axis: [1], result: [1, 3]}

  _npi_argmax:
    doc: The position of the first largest element, as int64.
    inputs: [data]
    params: &search
      axis: axis?
      keepdims: bool = false
    kernel: numpy.reductions.ArgMax
    onnx: reductions.argmax
    example: {data: [[1, 2], [3, 6]], axis: 1, result: [1, 1]}

  _npi_argmin:
    doc: The position of the first smallest element, as int64.
    inputs: [data]
    params: *search
    kernel: numpy.reductions.ArgMin
    onnx: reductions.argmin
    example: {data: [[1, 2], [3, 6]], axis: 1, result: [0, 0]}

  _np_all:
    doc: Whether every element over some axes is not zero.
    inputs: [data]
    params: &truth
      axis: many<axis>?
      keepdims: bool = false
    kernel: numpy.reductions.AllTrue
    onnx: reductions.all_true
    example: {data: [[0, 2], [3, 6]], axis: [1], result: [0, 1]}

  _np_any:
    doc: Whether any element over some axes is not zero.
    inputs: [data]
    params: *truth
    aliases: [_np_sometrue]
    kernel: numpy.reductions.AnyTrue
    onnx: reductions.any_true
    example: {data: [[0, 2], [0, 0]], axis: [1], result: [1, 0]}

  _npi_var:
    doc: The variance over some axes.
    inputs: [a]
    params: &moment
      axis: many<axis>?
      dtype: DType?
      ddof: {type: int, default: 0, doc: What is subtracted from the number of terms.}
      keepdims: bool = false
    kernel: numpy.reductions.Variance
    onnx: reductions.variance
    example: {a: [[1, 2], [3, 6]], axis: [1], result: [0.25, 2.25]}

  _npi_std:
    doc: The standard deviation over some axes.
    inputs: [a]
    params: *moment
    kernel: numpy.reductions.Deviation
    onnx: reductions.deviation
    example: {a: [[1, 2], [3, 6]], axis: [1], result: [0.5, 1.5]}

  _npi_average:
    doc: The weighted mean over some axes, and with `returned` the sum of the weights too.
    inputs: [a, {name: weights, when: {weighted: true}}]
    params:
      axis: many<axis>?
      returned: bool = false
      weighted: bool = true
    variable_outputs: true
    kernel: numpy.reductions.Average
    through_host: true
    example: {a: [[1, 5]], weights: [3, 1], axis: [1], result: [2]}

  _npi_percentile:
    doc: The percentiles over some axes. Their axes come first.
    inputs: [a, {name: q, when: {q_scalar: null}}]
    params:
      axis: many<axis>?
      interpolation: {type: string, default: linear, doc: "linear, lower, higher, midpoint or nearest."}
      keepdims: bool = false
      q_scalar: float?
    kernel: numpy.reductions.Percentile
    through_host: true
    example: {a: [[1, 5]], q_scalar: 50, axis: [1], result: [3]}

  _npi_norm:
    doc: A vector norm over one axis, or a matrix norm over two.
    inputs: [data]
    params:
      ord: float = 2
      axis: many<axis>?
      keepdims: bool = false
      flag: {type: int, default: -1, min: -2, max: 2, doc: "-2 and 1 are the Euclidean norm of the elements, and 2 the nuclear norm."}
    kernel: numpy.norms.Norm
    through_host: true
    example: {data: [[3, 4]], axis: [1], result: [5]}

  _npi_diff:
    doc: The differences of neighbours along an axis, taken n times.
    inputs: [a]
    params:
      n: {type: int, default: 1, min: 0}
      axis: axis = -1
    kernel: numpy.differences.Difference
    onnx: numpy_mode.diff
    through_host: true
    example: {a: [1, 4, 9], result: [3, 5]}

  _npi_ediff1d:
    doc: The differences of neighbours in the flattened data, with other values before and after them.
    inputs: [input1, {name: input2, when: {to_begin_arr_given: true}}, {name: input3, when: {to_end_arr_given: true}}]
    params:
      to_begin_arr_given: bool = false
      to_end_arr_given: bool = false
      to_begin_scalar: float?
      to_end_scalar: float?
    kernel: numpy.differences.FlatDifference
    through_host: true
    example: {input1: [1, 4, 9], to_end_scalar: 7, result: [3, 5, 7]}

  _npi_polyval:
    doc: The polynomial with the coefficients p, the highest first, at each x.
    inputs: [p, x]
    kernel: numpy.differences.Polynomial
    through_host: true
    example: {p: [2, 1], x: [0, 3], result: [1, 7]}
