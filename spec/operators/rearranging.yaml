enums:
  PadMode:
    doc: Whether padding is one value, copies of the edge, or a mirror image without the edge.
    values: [constant, edge, reflect]

operators:
  repeat:
    doc: Each element several times in a row along an axis; by default in the flattened data.
    inputs: [data]
    params:
      repeats: {type: int, min: 0}
      axis: axis?
    methods: [repeat]
    positional: [repeats, data]
    kernel: tensor.rearranging.Repeat
    onnx: shapes.repeat
    example: {data: [1, 2], repeats: 2, result: [1, 1, 2, 2]}

  reverse:
    doc: The data backwards along some axes.
    aliases: [flip]
    inputs: [data]
    params: {axis: many<axis>}
    methods: [flip]
    positional: [axis, data]
    kernel: tensor.rearranging.Reverse
    onnx: shapes.reverse
    example: {data: [[1, 2], [3, 4]], axis: [1], result: [[2, 1], [4, 3]]}

  Pad:
    doc: The data with a border.
    aliases: [pad]
    inputs: [data]
    params:
      mode: PadMode
      pad_width: {type: list<int>, doc: "The widths before and after each axis, the outermost axis first."}
      constant_value: float = 0
    methods: [pad]
    positional: [mode, pad_width, data]
    kernel: tensor.rearranging.Pad
    onnx: shapes.pad
    example: {data: [[[[1, 2]]]], mode: edge, pad_width: [0, 0, 0, 0, 0, 0, 1, 2], result: [[[[1, 1, 2, 2, 2]]]]}

  depth_to_space:
    doc: Images whose channels are moved into square blocks of pixels.
    inputs: [data]
    params: &block {block_size: {type: int, min: 1}}
    methods: [depth_to_space]
    kernel: tensor.rearranging.DepthToSpace
    onnx: shapes.depth_to_space
    example: {data: [[[[1]], [[2]], [[3]], [[4]]]], block_size: 2, result: [[[[1, 2], [3, 4]]]]}

  space_to_depth:
    doc: Images whose square blocks of pixels are moved into channels.
    inputs: [data]
    params: *block
    methods: [space_to_depth]
    kernel: tensor.rearranging.SpaceToDepth
    onnx: shapes.space_to_depth
    example: {data: [[[[1, 2], [3, 4]]]], block_size: 2, result: [[[[1]], [[2]], [[3]], [[4]]]]}

  diag:
    doc: The diagonal over two axes, as the innermost axis; or the matrix whose diagonal is a vector.
    inputs: [data]
    params:
      k: {type: int, default: 0, doc: How far the diagonal is moved along axis2.}
      axis1: axis = 0
      axis2: axis = 1
    methods: [diag]
    positional: [data]
    kernel: tensor.rearranging.Diag
    onnx: shapes.diag
    example: {data: [[1, 2], [3, 4]], result: [1, 4]}

  broadcast_axis:
    doc: The data with the listed axes, whose size is 1, broadcast to the listed sizes.
    aliases: [broadcast_axes]
    inputs: [data]
    params:
      axis: many<axis> = []
      size: many<int> = []
    methods: [broadcast_axes]
    kernel: tensor.rearranging.BroadcastAxis
    onnx: shapes.broadcast_axis
    example: {data: [[1], [2]], axis: [1], size: [2], result: [[1, 1], [2, 2]]}

  reshape_like:
    doc: >-
      lhs in the shape of rhs. With bounds, a range of the axes of lhs takes the sizes of a range of
      those of rhs. The bounds are zero-based and row-major, and the ends are exclusive.
    inputs: [lhs, rhs]
    params: {lhs_begin: "int?", lhs_end: "int?", rhs_begin: "int?", rhs_end: "int?"}
    methods: [reshape_like]
    positional: [lhs, rhs]
    kernel: tensor.reshaping.ReshapeLike
    onnx: shapes.reshape_like
    example: {lhs: [1, 2], rhs: [[0], [0]], result: [[1], [2]]}

  slice_like:
    doc: The data cropped to the sizes of shape_like on the listed axes; by default on all.
    inputs: [data, shape_like]
    params:
      axes: many<axis> = []
    methods: [slice_like]
    kernel: tensor.slicing.SliceLike
    onnx: slicing.slice_like
    example: {data: [1, 2, 3], shape_like: [0, 0], result: [1, 2]}

  Crop:
    doc: A part of the first input's images, with the sizes h_w or those of a second input.
    inputs: [{name: data, variadic: true}]
    count_param: num_args
    params:
      offset: shape = [0, 0]
      h_w: shape = [0, 0]
      center_crop: {type: bool, default: false, doc: Cut from the middle and not at offset.}
    kernel: tensor.slicing.Crop
    onnx: slicing.crop
    example: {data: [[[[[1, 2], [3, 4]]]]], offset: [1, 0], h_w: [1, 2], result: [[[[3, 4]]]]}

  _slice_assign:
    doc: lhs with rhs in place of the block that slice would take.
    aliases: [_crop_assign]
    inputs: [lhs, rhs]
    params: {begin: "per_axis<index?>", end: "per_axis<int?>", step: "per_axis<int?> = []"}
    kernel: tensor.slicing.SliceAssign
    onnx: slicing.slice_assign
    example: {lhs: [1, 2, 3], rhs: [9], begin: [1], end: [2], result: [1, 9, 3]}

  _slice_assign_scalar:
    doc: The data with scalar in the block that slice would take.
    aliases: [_crop_assign_scalar]
    inputs: [data]
    params: {scalar: float = 0, begin: "per_axis<index?>", end: "per_axis<int?>", step: "per_axis<int?> = []"}
    kernel: tensor.slicing.SliceAssign
    onnx: slicing.slice_assign
    example: {data: [1, 2, 3], begin: [1], end: [2], result: [1, 0, 3]}
