operators:
  dot:
    doc: >-
      The tensor product that contracts the last axis of lhs with the first of rhs. transpose_a and
      transpose_b choose the opposite end of lhs and of rhs.
    inputs: [lhs, rhs]
    params: &product
      transpose_a: bool = false
      transpose_b: bool = false
      forward_stype: {type: "StorageType?", doc: The storage of the result.}
    kernel: linalg.dense.Dot
    example: {lhs: [[1, 2]], rhs: [[3], [4]], result: [[11]]}

  batch_dot:
    doc: >-
      One matrix product for each entry of the leading axes. transpose_a and transpose_b
      transpose the matrices of lhs and of rhs first.
    inputs: [lhs, rhs]
    params: *product
    kernel: linalg.dense.BatchDot
    example: {lhs: [[[1, 2]], [[0, 1]]], rhs: [[[3], [4]], [[5], [6]]], result: [[[11]], [[6]]]}

  khatri_rao:
    doc: The Kronecker product of the columns of row-major matrices, column by column.
    inputs: [{name: args, variadic: true}]
    count_param: num_args
    kernel: linalg.matrices.KhatriRao
    example: {args: [[[1], [2]], [[3], [4]]], result: [[3], [4], [6], [8]]}
