operators:
  add_n:
    doc: The sum of any number of arrays of the same shape.
    aliases: [ElementWiseSum]
    inputs: [{name: args, variadic: true}]
    count_param: num_args
    positional: [args]
    kernel: math.elementwise.AddN
    onnx: reductions.add_n
    example: {args: [[1, 2], [3, 4], [5, 6]], result: [9, 12]}

  Cast:
    doc: The data in another dtype. A float that becomes an integer is rounded towards zero.
    aliases: [cast]
    inputs: [data]
    params: {dtype: DType}
    positional: [dtype, data]
    kernel: math.elementwise.Cast
    onnx: activation.first
    example: {data: [1.7, -1.7], dtype: int32, result: [1, -1]}

  where:
    doc: >-
      The elements of x where condition is not zero, and those of y elsewhere. The condition has
      the shape of x, or is a vector that chooses whole samples.
    inputs: [condition, x, y]
    positional: [condition, x, y]
    kernel: math.elementwise.Where
    onnx: indexing.where
    example: {condition: [1, 0], x: [1, 2], y: [3, 4], result: [1, 4]}

  amp_cast:
    doc: The cast of mixed-precision graphs, which leaves integers as they are.
    inputs: [data]
    params: {dtype: DType}
    kernel: math.elementwise.AmpCast
    onnx: activation.first
    example: {data: [1, 2], dtype: float16, result: [1, 2]}

  amp_multicast:
    doc: The arrays in the widest of their dtypes, or in the narrowest.
    inputs: [{name: data, variadic: true}]
    params:
      num_outputs: {type: int, min: 1, doc: The number of inputs.}
      cast_narrow: bool = false
    variable_outputs: true
    kernel: math.elementwise.MultiCast
    onnx: activation.each
    example: {data: [[1], [2, 3]], num_outputs: 2, result: [[1], [2, 3]]}

  _identity_with_attr_like_rhs:
    doc: lhs, whose shape a graph may infer from rhs.
    inputs: [lhs, rhs]
    kernel: math.elementwise.First
    onnx: activation.first
    example: {lhs: [1, 2], rhs: [0, 0], result: [1, 2]}
