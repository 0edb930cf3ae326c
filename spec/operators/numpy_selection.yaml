# NumPy mode's operators that choose or count elements by their values.
operators:
  _npi_where:
    doc: x where the condition is not zero, and elsewhere y, with broadcasting.
    inputs: [condition, x, y]
    kernel: numpy.selection.Where
    onnx: indexing.numpy_where
    example: {condition: [1, 0], x: [1, 2], y: [7], result: [1, 7]}

  _npi_where_lscalar:
    doc: The scalar where the condition is not zero, and elsewhere x.
    inputs: [condition, x]
    params:
      scalar: float = 0
    kernel: numpy.selection.WhereNumber
    onnx: indexing.where_number
    example: {condition: [1, 0], x: [1, 2], scalar: 7, result: [7, 2]}

  _npi_where_rscalar:
    doc: y where the condition is not zero, and elsewhere the scalar.
    inputs: [condition, y]
    params:
      scalar: float = 0
    kernel: numpy.selection.WhereElseNumber
    onnx: indexing.where_else_number
    example: {condition: [1, 0], y: [1, 2], scalar: 7, result: [1, 7]}

  _npi_where_scalar2:
    doc: The number x where the condition is not zero, and elsewhere y, as float32.
    inputs: [condition]
    params:
      x: float = 0
      y: float = 0
    kernel: numpy.selection.Where
    onnx: indexing.where_numbers
    example: {condition: [1, 0], x: 1, y: 7, result: [1, 7]}

  _npi_boolean_mask_assign_scalar:
    doc: The data with a number where the mask is not zero.
    inputs: [data, mask]
    params:
      value: float
      start_axis: {type: int, default: 0, min: 0, doc: The first axis that the mask covers.}
    kernel: numpy.selection.MaskedAssignment
    through_host: true
    example: {data: [1, 2], mask: [0, 1], value: 7, result: [1, 7]}

  _npi_boolean_mask_assign_tensor:
    doc: The data with the values where the mask is not zero.
    inputs: [data, mask, value]
    params:
      start_axis: {type: int, default: 0, min: 0, doc: The first axis that the mask covers.}
    kernel: numpy.selection.MaskedAssignment
    through_host: true
    example: {data: [1, 2], mask: [0, 1], value: [7], result: [1, 7]}

  _npi_share_memory:
    doc: Whether the inputs overlap in memory, as a scalar.
    inputs: [a, b]
    kernel: numpy.selection.SharesMemory
    example: {a: [1], b: [1], result: 0}

  _npx_nonzero:
    doc: A row with the position of each element that is not zero.
    inputs: [x]
    aliases: [_npi_nonzero]
    kernel: numpy.selection.NonZero
    through_host: true
    example: {x: [0, 5, 6], result: [[1], [2]]}

  _npi_unique:
    doc: The distinct elements or slices in order, and if asked their first positions, the inverse mapping and their counts.
    inputs: [data]
    params:
      return_index: bool = false
      return_inverse: bool = false
      return_counts: bool = false
      axis: axis?
    variable_outputs: true
    kernel: numpy.selection.Unique
    through_host: true
    example: {data: [3, 1, 3], result: [1, 3]}

  _npi_bincount:
    doc: How often each integer from 0 occurs, or the sum of its weights.
    inputs: [data, {name: weights, when: {has_weights: true}}]
    params:
      minlength: {type: int, default: 0, min: 0}
      has_weights: bool = false
    kernel: numpy.selection.BinCount
    through_host: true
    example: {data: [0, 2, 2], dtypes: [int32], result: [1, 0, 2]}
