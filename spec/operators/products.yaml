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
    positional: [lhs, rhs]
    kernel: linalg.dense.Dot
    onnx: products.dot
    example: {lhs: [[1, 2]], rhs: [[3], [4]], result: [[11]]}

  batch_dot:
    doc: >-
      One matrix product for each entry of the leading axes. transpose_a and transpose_b
      transpose the matrices of lhs and of rhs first.
    inputs: [lhs, rhs]
    params: *product
    positional: [lhs, rhs]
    kernel: linalg.dense.BatchDot
    onnx: products.batch_dot
    example: {lhs: [[[1, 2]], [[0, 1]]], rhs: [[[3], [4]], [[5], [6]]], result: [[[11]], [[6]]]}

  khatri_rao:
    doc: The Kronecker product of the columns of row-major matrices, column by column.
    inputs: [{name: args, variadic: true}]
    count_param: num_args
    kernel: linalg.matrices.KhatriRao
    onnx: products.khatri_rao
    example: {args: [[[1], [2]], [[3], [4]]], result: [[3], [4], [6], [8]]}

  _contrib_fft:
    doc: The Fourier transform of each vector along the innermost axis, with real and imaginary parts in turn.
    inputs: [data]
    params: &batching
      compute_size: {type: int, default: 128, doc: A hint to MXNet's back ends. No result depends on it.}
    kernel: math.transforms.FFT
    through_host: true
    example: {data: [[1, 2]], result: [[3, 0, -1, 0]]}

  _contrib_ifft:
    doc: The real part of the inverse of fft, times the length of the result.
    inputs: [data]
    params: *batching
    kernel: math.transforms.InverseFFT
    through_host: true
    example: {data: [[3, 0, -1, 0]], result: [[2, 4]]}

  _contrib_count_sketch:
    doc: Adds each element along the innermost axis, times its sign in s, at its zero-based position in h.
    inputs: [data, h, s]
    params:
      out_dim: {type: int, min: 1}
      processing_batch_size: {type: int, default: 32, doc: A hint to MXNet's back ends. No result depends on it.}
    kernel: math.transforms.CountSketch
    through_host: true
    example: {data: [[1, 2, 3]], h: [[0, 1, 0]], s: [[1, 1, -1]], out_dim: 2, result: [[-2, 2]]}
