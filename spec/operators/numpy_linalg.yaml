# NumPy mode's products, linear systems and decompositions.
operators:
  _np_dot:
    doc: The sum of products over the last axis of a and the second-last, or only, axis of b.
    inputs: [a, b]
    kernel: numpy.products.Dot
    onnx: numpy_mode.tensordot
    example: {a: [[1, 2], [3, 4]], b: [1, 1], result: [3, 7]}

  _npi_matmul:
    doc: The matrix product, with broadcasting over all axes but the last two.
    inputs: [a, b]
    kernel: numpy.products.MatMul
    onnx: numpy_mode.matmul
    example: {a: [[1, 2], [3, 4]], b: [1, 1], result: [3, 7]}

  _npi_tensordot:
    doc: The sum of products over pairs of axes.
    inputs: [a, b]
    params:
      a_axes_summed: many<axis>
      b_axes_summed: many<axis>
    kernel: numpy.products.TensorDot
    onnx: numpy_mode.tensordot
    example: {a: [[1, 2], [3, 4]], b: [1, 1], a_axes_summed: [0], b_axes_summed: [0], result: [4, 6]}

  _npi_tensordot_int_axes:
    doc: The sum of products over the last axes of a and the first ones of b.
    inputs: [a, b]
    params:
      axes: {type: int, min: 0}
    kernel: numpy.products.TensorDot
    onnx: numpy_mode.tensordot
    example: {a: [[1, 2], [3, 4]], b: [1, 1], axes: 1, result: [3, 7]}

  _npi_einsum:
    doc: A sum of products in Einstein's notation.
    inputs: [{name: data, variadic: true}]
    params:
      subscripts: string
      optimize: {type: int, default: 0, doc: "Accepted for saved graphs, and ignored."}
    count_param: num_args
    kernel: numpy.products.Einsum
    onnx: numpy_mode.einsum
    through_host: true
    example: {data: [[[1, 2], [3, 4]]], subscripts: "ij->j", result: [4, 6]}

  _npi_solve:
    doc: The solution x of A x = B.
    inputs: [A, B]
    kernel: numpy.linalg.Solve
    through_host: true
    example: {A: [[2, 0], [0, 4]], B: [2, 2], result: [1, 0.5]}

  _npi_tensorinv:
    doc: The inverse of the matrix whose rows are the first ind axes.
    inputs: [a]
    params:
      ind: {type: int, default: 2, min: 1}
    kernel: numpy.linalg.TensorInverse
    through_host: true
    example: {a: [[2, 0], [0, 4]], ind: 1, result: [[0.5, 0], [0, 0.25]]}

  _npi_tensorsolve:
    doc: The x whose sum of products with the last axes of a is b.
    inputs: [a, b]
    params:
      a_axes: {type: "many<axis>?", doc: The axes of a to move to the end first.}
    kernel: numpy.linalg.TensorSolve
    through_host: true
    example: {a: [[2, 0], [0, 4]], b: [2, 2], result: [1, 0.5]}

  _npi_pinv:
    doc: The pseudo-inverse, without the singular values below rcond times the largest.
    inputs: [A, rcond]
    params:
      hermitian: bool = false
    kernel: numpy.linalg.PseudoInverse
    through_host: true
    example: {A: [[[2, 0], [0, 4]]], rcond: [0.1], result: [[[0.5, 0], [0, 0.25]]]}

  _npi_pinv_scalar_rcond:
    doc: The pseudo-inverse, with one rcond for all matrices.
    inputs: [A]
    params:
      rcond: float = 1e-15
      hermitian: bool = false
    kernel: numpy.linalg.PseudoInverse
    through_host: true
    example: {A: [[2, 0], [0, 4]], result: [[0.5, 0], [0, 0.25]]}

  _npi_svd:
    doc: The singular value decomposition of matrices that have no more rows than columns.
    inputs: [A]
    outputs: [left, values, right]
    kernel: numpy.linalg.SingularValues
    through_host: true
    example: {A: [[3, 4]], result: [[[1]], [5], [[0.6, 0.8]]]}

  _npi_eigvals:
    doc: The eigenvalues, which must be real.
    inputs: [A]
    kernel: numpy.linalg.Eigenvalues
    through_host: true
    example: {A: [[2, 0], [0, 4]], result: [2, 4]}

  _npi_eig:
    doc: The eigenvalues, which must be real, and the eigenvectors as columns.
    inputs: [A]
    outputs: [values, vectors]
    kernel: numpy.linalg.Eigenvectors
    through_host: true
    example: {A: [[2, 0], [0, 4]], result: [[2, 4], [[1, 0], [0, 1]]]}

  _npi_eigvalsh:
    doc: The eigenvalues of symmetric matrices, ascending.
    inputs: [A]
    params: &triangle
      UPLO: {type: string, default: L, doc: "The triangle that is read: L or U."}
    kernel: numpy.linalg.Eigenvalues
    through_host: true
    example: {A: [[2, 0], [0, 4]], result: [2, 4]}

  _npi_eigh:
    doc: The eigenvalues of symmetric matrices, ascending, and the eigenvectors as columns.
    inputs: [A]
    params: *triangle
    outputs: [values, vectors]
    kernel: numpy.linalg.Eigenvectors
    through_host: true
    example: {A: [[2, 0], [0, 4]], result: [[2, 4], [[1, 0], [0, 1]]]}
