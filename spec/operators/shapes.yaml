operators:
  Reshape:
    doc: >-
      The same elements in another shape. Besides sizes, the shape may hold special values, which
      consume the dimensions of data in order: 0 copies one, -1 is whatever is left over, -2 copies
      all the rest, -3 merges two, and -4 splits one into the next two entries.
    aliases: [reshape]
    methods: [reshape]
    inputs: [data]
    params:
      shape: shape = []
      reverse: {type: bool, default: false, doc: Match special values and dimensions from the other end.}
      target_shape: {type: shape, default: [], doc: The shape in old graphs. 0 is inferred.}
      keep_highest: {type: bool, default: false, doc: With target_shape keep the batch size.}
    positional: [shape, data]
    kernel: tensor.reshaping.Reshape
    onnx: shapes.reshape
    example: {data: [1, 2, 3, 4], shape: [2, -1], result: [[1, 2], [3, 4]]}

  Flatten:
    doc: Each sample as one vector.
    aliases: [flatten]
    inputs: [data]
    methods: [flatten]
    positional: [data]
    kernel: tensor.reshaping.Flatten
    onnx: shapes.flatten
    example: {data: [[[1, 2], [3, 4]]], result: [[1, 2, 3, 4]]}

  expand_dims:
    doc: The data with a new axis of size 1. The axis counts among those of the result.
    inputs: [data]
    params: {axis: axis}
    methods: [expand_dims]
    positional: [axis, data]
    kernel: tensor.reshaping.ExpandDims
    onnx: shapes.expand_dims
    example: {data: [1, 2], axis: 1, result: [[1], [2]]}

  squeeze:
    doc: The data without the listed axes, whose size is 1; by default without all such axes.
    inputs: [data]
    params: {axis: "many<axis>?"}
    methods: [squeeze]
    positional: [data]
    kernel: tensor.reshaping.Squeeze
    onnx: shapes.squeeze
    example: {data: [[1], [2]], result: [1, 2]}

  transpose:
    doc: The data with its axes in the listed order; by default in reverse.
    inputs: [data]
    params:
      axes: per_axis<axis> = []
    methods: [transpose]
    positional: [data]
    kernel: tensor.arrangement.Transpose
    onnx: shapes.transpose
    example: {data: [[1, 2], [3, 4]], result: [[1, 3], [2, 4]]}

  SwapAxis:
    doc: The data with the axes dim1 and dim2 exchanged.
    aliases: [swapaxes]
    inputs: [data]
    params: {dim1: axis = 0, dim2: axis = 0}
    methods: [swapaxes]
    positional: [dim1, dim2, data]
    kernel: tensor.arrangement.SwapAxis
    onnx: shapes.transpose
    example: {data: [[1, 2]], dim1: 0, dim2: 1, result: [[1], [2]]}

  broadcast_to:
    doc: The data with its axes of size 1 broadcast to a shape, in which 0 keeps a size.
    inputs: [data]
    params:
      shape: shape = []
    methods: [broadcast_to]
    positional: [shape, data]
    kernel: tensor.arrangement.BroadcastTo
    onnx: shapes.broadcast_to
    example: {data: [[1], [2]], shape: [0, 2], result: [[1, 1], [2, 2]]}

  tile:
    doc: The whole data, repeated along each axis as often as reps says.
    inputs: [data]
    params: {reps: shape}
    methods: [tile]
    positional: [reps, data]
    kernel: tensor.arrangement.Tile
    onnx: shapes.tile
    example: {data: [1, 2], reps: [2], result: [1, 2, 1, 2]}

  Concat:
    doc: The arrays joined along the axis dim, on which alone their sizes may differ.
    aliases: [concat]
    inputs: [{name: data, variadic: true}]
    count_param: num_args
    params: {dim: axis = 1}
    positional: [dim, data]
    kernel: tensor.joining.Concat
    onnx: slicing.concat
    example: {data: [[[1]], [[2, 3]]], dim: 1, result: [[1, 2, 3]]}

  stack:
    doc: Arrays of the same shape joined along a new axis.
    aliases: [_npi_stack]
    inputs: [{name: data, variadic: true}]
    count_param: num_args
    params: {axis: axis = 0}
    positional: [axis, data]
    kernel: tensor.joining.Stack
    onnx: slicing.stack
    example: {data: [[1, 2], [3, 4]], axis: 1, result: [[1, 3], [2, 4]]}

  SliceChannel:
    doc: The data cut along an axis into num_outputs equal parts.
    aliases: [split]
    inputs: [data]
    params:
      num_outputs: {type: int, min: 1}
      axis: axis = 1
      squeeze_axis: {type: bool, default: false, doc: Drop the axis. The parts must be 1 wide.}
    variable_outputs: true
    methods: [split]
    kernel: tensor.joining.SliceChannel
    onnx: slicing.split_evenly
    example: {data: [[1, 2, 3, 4]], num_outputs: 2, axis: 1, result: [[[1, 2]], [[3, 4]]]}

  broadcast_like:
    doc: lhs with its axes of size 1 broadcast to those of rhs; all of them, or the listed pairs.
    inputs: [lhs, rhs]
    params: {lhs_axes: "many<axis>?", rhs_axes: "many<axis>?"}
    methods: [broadcast_like]
    positional: [lhs, rhs]
    kernel: tensor.arrangement.BroadcastLike
    onnx: shapes.broadcast_like
    example: {lhs: [1], rhs: [0, 0], result: [1, 1]}

  _split_v2:
    doc: The data cut along an axis, into nearly equal sections or into parts that start at indices.
    inputs: [data]
    params:
      indices: list<int>
      axis: axis = 1
      squeeze_axis: bool = false
      sections: {type: int, default: 0, min: 0}
    variable_outputs: true
    kernel: tensor.joining.Split
    onnx: slicing.split
    example: {data: [1, 2, 3], indices: [0, 1], axis: 0, result: [[1], [2, 3]]}
