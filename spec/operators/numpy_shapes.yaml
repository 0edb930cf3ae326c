# NumPy mode's operators that move elements.
operators:
  _np_reshape:
    doc: The data in another shape, in which one length may be -1.
    inputs: [a]
    params:
      newshape: shape
      order: {type: string, default: C, doc: Must be C.}
    kernel: numpy.shapes.Reshape
    onnx: shapes.numpy_reshape
    example: {a: [1, 2], newshape: [-1, 1], result: [[1], [2]]}

  _npx_reshape:
    doc: The data in another shape. -1 is inferred, -2 copies a length, -3 drops a 1, -4 copies the rest, -5 merges two and -6 splits one.
    inputs: [a]
    params:
      newshape: shape
      reverse: {type: bool, default: false, doc: Match the codes from the last axis.}
      order: {type: string, default: C, doc: Must be C.}
    aliases: [_npi_reshape]
    kernel: numpy.shapes.ReshapeByCodes
    onnx: shapes.numpy_reshape_by_codes
    example: {a: [[1, 2]], newshape: [-3, -4], result: [1, 2]}

  _np_squeeze:
    doc: The data without the listed axes of length 1; by default without all of them.
    inputs: [a]
    params:
      axis: many<axis>?
    kernel: numpy.shapes.Squeeze
    onnx: shapes.squeeze
    example: {a: [[1, 2]], result: [1, 2]}

  _np_atleast_1d:
    doc: Each input with at least 1 axis.
    inputs: [{name: arys, variadic: true}]
    params: &count
      num_args: {type: int, min: 1, doc: The number of inputs.}
    variable_outputs: true
    kernel: numpy.shapes.AtLeast1D
    example: {arys: [[1, 2]], num_args: 1, result: [1, 2]}

  _np_atleast_2d:
    doc: Each input with at least 2 axes.
    inputs: [{name: arys, variadic: true}]
    params: *count
    variable_outputs: true
    kernel: numpy.shapes.AtLeast2D
    example: {arys: [[1, 2]], num_args: 1, result: [[1, 2]]}

  _np_atleast_3d:
    doc: Each input with at least 3 axes.
    inputs: [{name: arys, variadic: true}]
    params: *count
    variable_outputs: true
    kernel: numpy.shapes.AtLeast3D
    example: {arys: [[1, 2]], num_args: 1, result: [[[1], [2]]]}

  _np_transpose:
    doc: The data with its axes in the listed order; by default in reverse.
    inputs: [a]
    params:
      axes: many<axis>?
    kernel: numpy.shapes.Transpose
    onnx: shapes.transpose
    example: {a: [[1, 2]], result: [[1], [2]]}

  _np_moveaxis:
    doc: The data with some axes moved, and the others in their order.
    inputs: [a]
    params:
      source: many<axis>
      destination: many<axis>
    kernel: numpy.shapes.MoveAxis
    onnx: shapes.transpose
    example: {a: [[1, 2]], source: [0], destination: [1], result: [[1], [2]]}

  _npi_broadcast_to:
    doc: The data broadcast to a shape, in which -2 keeps a length.
    inputs: [array]
    params:
      shape: shape = []
    kernel: numpy.shapes.BroadcastTo
    onnx: shapes.broadcast_to
    example: {array: [1, 2], shape: [2, -2], result: [[1, 2], [1, 2]]}

  _npi_flip:
    doc: The data reversed along some axes; by default along all.
    inputs: [data]
    params:
      axis: many<axis>?
    kernel: numpy.rearranging.Flip
    onnx: shapes.reverse
    through_host: true
    example: {data: [1, 2], result: [2, 1]}

  _npi_rot90:
    doc: The data turned k times by 90 degrees, from the first axis towards the second.
    inputs: [data]
    params:
      k: int = 1
      axes: many<axis> = [0, 1]
    kernel: numpy.rearranging.Rot90
    through_host: true
    example: {data: [[1, 2], [3, 4]], result: [[2, 4], [1, 3]]}

  _np_roll:
    doc: The data shifted cyclically along some axes; by default as if it were flat.
    inputs: [data]
    params:
      shift: many<int>
      axis: many<axis>?
    kernel: numpy.rearranging.Roll
    onnx: numpy_mode.roll
    through_host: true
    example: {data: [1, 2, 3], shift: [1], result: [3, 1, 2]}

  _np_diagonal:
    doc: A diagonal of two axes, as the last axis.
    inputs: [data]
    params: &diagonal
      offset: int = 0
      axis1: axis = 0
      axis2: axis = 1
    kernel: numpy.rearranging.Diagonal
    onnx: numpy_mode.diagonal
    through_host: true
    example: {data: [[1, 2], [3, 4]], result: [1, 4]}

  _np_trace:
    doc: The sum of a diagonal of two axes.
    inputs: [data]
    params: *diagonal
    kernel: numpy.rearranging.Trace
    onnx: numpy_mode.trace
    through_host: true
    example: {data: [[[1], [2]], [[3], [4]]], result: [5]}

  _np_diag:
    doc: A matrix with a vector on a diagonal, or a diagonal of a matrix.
    inputs: [data]
    params: &offset
      k: {type: int, default: 0, doc: How far above the main diagonal.}
    kernel: numpy.rearranging.Diag
    onnx: numpy_mode.diag
    through_host: true
    example: {data: [[1, 2], [3, 4]], result: [1, 4]}

  _np_diagflat:
    doc: A matrix with the flattened data on a diagonal.
    inputs: [data]
    params: *offset
    kernel: numpy.rearranging.DiagFlat
    through_host: true
    example: {data: [[1, 2]], result: [[1, 0], [0, 2]]}

  _npi_tril:
    doc: The data with zeros above a diagonal of its last two axes.
    inputs: [data]
    params: *offset
    kernel: numpy.rearranging.LowerTriangle
    onnx: numpy_mode.tril
    through_host: true
    example: {data: [[1, 2], [3, 4]], result: [[1, 0], [3, 4]]}

  _npi_pad:
    doc: The data with further elements before and after it on each axis.
    inputs: [data]
    params:
      pad_width: {type: string, doc: "A pair of widths for each axis, as in ((1, 0), (2, 2))."}
      mode: {type: string, default: constant, doc: "constant, edge, reflect, symmetric, minimum or maximum."}
      constant_value: float = 0
      reflect_type: {type: string, default: even, doc: Must be even.}
    kernel: numpy.rearranging.Pad
    onnx: numpy_mode.pad
    through_host: true
    example: {data: [1, 2], pad_width: "((1, 0),)", result: [0, 1, 2]}

  _npi_diag_indices_from:
    doc: For each axis of a cube, the positions of its main diagonal.
    inputs: [data]
    kernel: numpy.rearranging.DiagonalIndices
    through_host: true
    example: {data: [[1, 2], [3, 4]], result: [[0, 1], [0, 1]]}

  _npi_resize_fallback:
    doc: The data repeated or cut to fill a shape.
    inputs: [a]
    params:
      new_shape: shape
    kernel: numpy.rearranging.Resize
    through_host: true
    example: {a: [1, 2], new_shape: [3], result: [1, 2, 1]}

  _npi_unravel_index_fallback:
    doc: For each axis of a shape, the positions of some flat indices.
    inputs: [indices]
    params:
      shape: shape
    kernel: numpy.rearranging.UnravelIndex
    through_host: true
    example: {indices: [1, 5], shape: [2, 3], result: [[0, 1], [1, 2]]}

  _npi_concatenate:
    doc: The inputs joined along an axis. With none they are flattened first.
    inputs: [{name: data, variadic: true}]
    params:
      axis: axis? = 0
    count_param: num_args
    kernel: numpy.joining.Concatenate
    onnx: slicing.numpy_concatenate
    example: {data: [[1, 2], [3, 4]], result: [1, 2, 3, 4]}

  _npi_vstack:
    doc: The inputs joined along the first axis, with vectors as rows.
    inputs: [{name: data, variadic: true}]
    count_param: num_args
    kernel: numpy.joining.VStack
    onnx: numpy_mode.vstack
    example: {data: [[1, 2], [3, 4]], result: [[1, 2], [3, 4]]}

  _npi_hstack:
    doc: The inputs joined along the second axis, or vectors along their only one.
    inputs: [{name: data, variadic: true}]
    count_param: num_args
    kernel: numpy.joining.HStack
    onnx: numpy_mode.hstack
    example: {data: [[1, 2], [3, 4]], result: [1, 2, 3, 4]}

  _npi_dstack:
    doc: The inputs joined along the third axis.
    inputs: [{name: data, variadic: true}]
    count_param: num_args
    kernel: numpy.joining.DStack
    onnx: numpy_mode.dstack
    example: {data: [[1, 2], [3, 4]], result: [[[1, 3], [2, 4]]]}

  _npi_column_stack:
    doc: The inputs joined along the second axis, with vectors as columns.
    inputs: [{name: data, variadic: true}]
    count_param: num_args
    kernel: numpy.joining.ColumnStack
    onnx: numpy_mode.column_stack
    example: {data: [[1, 2], [3, 4]], result: [[1, 3], [2, 4]]}

  _npi_hsplit:
    doc: The data cut along its second axis, or a vector along its only one.
    inputs: [data]
    params: &split
      indices: {type: list<int>, default: [], doc: Where each part starts.}
      axis: {type: int, default: 1, doc: "Accepted for saved graphs, and ignored."}
      squeeze_axis: bool = false
      sections: {type: int, default: 0, min: 0, doc: A number of equal parts.}
    variable_outputs: true
    kernel: numpy.joining.HSplit
    onnx: slicing.split
    example: {data: [1, 2], sections: 2, result: [[1], [2]]}

  _npi_dsplit:
    doc: The data cut along its third axis.
    inputs: [data]
    params: *split
    variable_outputs: true
    kernel: numpy.joining.DSplit
    onnx: slicing.split
    example: {data: [[[1, 2]]], sections: 2, result: [[[[1]]], [[[2]]]]}

  _npi_delete:
    doc: The first input without one position, a range of them, or those that a second input lists.
    inputs: [{name: data, variadic: true}]
    params:
      start: int?
      stop: int?
      step: int?
      int_ind: {type: "int?", doc: "One position, in place of the range."}
      axis: axis?
    kernel: numpy.joining.Delete
    through_host: true
    example: {data: [[1, 2, 3]], int_ind: 1, result: [1, 3]}

  _npi_insert_scalar:
    doc: The array with values inserted before one position.
    inputs: [arr, {name: values, when: {val: null}}]
    params: &insertion
      val: {type: "float?", doc: "A number, in place of the values."}
      start: int?
      stop: int?
      step: int?
      int_ind: {type: "int?", doc: "One position, in place of the range."}
      axis: axis?
    kernel: numpy.joining.Insert
    through_host: true
    example: {arr: [1, 2], val: 7, int_ind: 1, result: [1, 7, 2]}

  _npi_insert_slice:
    doc: The array with values inserted before each position of a range.
    inputs: [arr, {name: values, when: {val: null}}]
    params: *insertion
    kernel: numpy.joining.Insert
    through_host: true
    example: {arr: [1, 2], val: 7, step: 1, result: [7, 1, 7, 2]}

  _npi_insert_tensor:
    doc: The array with values inserted before the positions in obj.
    inputs: [arr, {name: values, when: {val: null}}, obj]
    params: *insertion
    kernel: numpy.joining.InsertAtPositions
    through_host: true
    example: {arr: [1, 2], obj: [0, 2], val: 7, result: [7, 1, 2, 7]}
