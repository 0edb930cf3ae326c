operators:
  gather_nd:
    doc: >-
      The elements or slices at zero-based coordinates. The outermost axis of indices lists the
      coordinates on the outermost axes of data, in row-major order.
    inputs: [data, indices]
    positional: [data, indices]
    kernel: tensor.scattering.GatherND
    onnx: indexing.gather_nd
    example: {data: [[1, 2], [3, 4]], indices: [[1, 0], [0, 1]], result: [3, 2]}

  scatter_nd:
    doc: An array of zeros, with data at the coordinates where gather_nd would read it.
    inputs: [data, indices]
    params: {shape: shape}
    kernel: tensor.scattering.ScatterND
    onnx: indexing.scatter_nd
    example: {data: [3, 2], indices: [[1, 0], [0, 1]], shape: [2, 2], result: [[0, 2], [3, 0]]}

  batch_take:
    doc: One element from each vector along the innermost axis, at the zero-based position that indices holds.
    inputs: [a, indices]
    kernel: tensor.scattering.BatchTake
    onnx: indexing.batch_take
    example: {a: [[1, 2], [3, 4]], indices: [1, 0], result: [2, 3]}

  fill_element_0index:
    doc: lhs with one element of mhs in each row, at the zero-based position that rhs holds.
    inputs: [lhs, mhs, rhs]
    kernel: tensor.scattering.FillElements
    example: {lhs: [[1, 2]], mhs: [9], rhs: [1], result: [[1, 9]]}

  _contrib_index_copy:
    doc: old_tensor with the rows of new_tensor at the zero-based positions in index_vector.
    inputs: [old_tensor, index_vector, new_tensor]
    kernel: tensor.scattering.IndexCopy
    onnx: indexing.index_copy
    example: {old_tensor: [1, 2], index_vector: [1], new_tensor: [9], result: [1, 9]}

  _ravel_multi_index:
    doc: The zero-based flat position in a shape of each column of row-major coordinates.
    aliases: [ravel_multi_index]
    inputs: [data]
    params: {shape: shape}
    kernel: tensor.scattering.RavelMultiIndex
    onnx: indexing.ravel_multi_index
    example: {data: [[1], [2]], shape: [2, 3], result: [5]}

  _unravel_index:
    doc: The row-major coordinates in a shape of each zero-based flat position.
    aliases: [unravel_index]
    inputs: [data]
    params: {shape: shape}
    kernel: tensor.scattering.UnravelIndex
    onnx: indexing.unravel_index
    example: {data: [5], shape: [2, 3], result: [[1], [2]]}

  _scatter_set_nd:
    doc: lhs, with rhs at the coordinates where gather_nd would read it.
    inputs: [lhs, rhs, indices]
    params: {shape: shape}
    kernel: tensor.scattering.OverwriteND
    example: {lhs: [1, 2], rhs: [9], indices: [[1]], shape: [2], result: [1, 9]}

  _contrib_boolean_mask:
    doc: The samples of data for which index is not 0.
    inputs: [data, index]
    params: {axis: {type: int, default: 0, doc: Must be 0.}}
    kernel: tensor.masking.BooleanMask
    through_host: true
    example: {data: [[1], [2], [3]], index: [1, 0, 1], result: [[1], [3]]}
