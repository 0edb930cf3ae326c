namespaces:
  nd.linalg: {doc: "Linear algebra on arrays. Matrices are row-major, in the two innermost axes."}
  sym.linalg: {doc: "Linear algebra in graphs. Matrices are row-major, in the two innermost axes."}

operators:
  _linalg_gemm:
    doc: alpha times the matrix product of A and B, plus beta times C.
    aliases: [linalg_gemm]
    inputs: [A, B, C]
    params:
      transpose_a: bool = false
      transpose_b: bool = false
      alpha: float = 1
      beta: float = 1
      axis: &rows {type: axis, default: -2, doc: The axis of the rows.}
    kernel: linalg.matrices.Gemm
    onnx: products.gemm
    example: {A: [[1, 2]], B: [[3], [4]], C: [[1]], result: [[12]]}

  _linalg_gemm2:
    doc: alpha times the matrix product of A and B.
    aliases: [linalg_gemm2]
    inputs: [A, B]
    params: {transpose_a: bool = false, transpose_b: bool = false, alpha: float = 1, axis: *rows}
    kernel: linalg.matrices.Gemm
    onnx: products.gemm
    example: {A: [[1, 2]], B: [[3], [4]], result: [[11]]}

  _linalg_syrk:
    doc: alpha times the matrix product of A and its transpose, or of the transpose and A.
    aliases: [linalg_syrk]
    inputs: [A]
    params: {transpose: bool = false, alpha: float = 1}
    kernel: linalg.matrices.Syrk
    onnx: products.syrk
    example: {A: [[1, 2]], result: [[5]]}

  _linalg_trmm:
    doc: alpha times the matrix product of the triangular A and B.
    aliases: [linalg_trmm]
    inputs: [A, B]
    params: &triangular
      transpose: {type: bool, default: false, doc: Transpose A first.}
      rightside: {type: bool, default: false, doc: Multiply by A on the right of B.}
      lower: {type: bool, default: true, doc: Which triangle of A is read.}
      alpha: float = 1
    kernel: linalg.matrices.Trmm
    onnx: products.trmm
    example: {A: [[1, 0], [2, 4]], B: [[1], [1]], result: [[1], [6]]}

  _linalg_trsm:
    doc: Solves for the matrix whose product with the triangular A is alpha times B.
    aliases: [linalg_trsm]
    inputs: [A, B]
    params: *triangular
    kernel: linalg.matrices.Trsm
    through_host: true
    example: {A: [[1, 0], [2, 4]], B: [[1], [6]], result: [[1], [1]]}

  _linalg_sumlogdiag:
    doc: The sum of the logarithms of the diagonal.
    aliases: [linalg_sumlogdiag]
    inputs: [A]
    kernel: linalg.matrices.SumLogDiag
    example: {A: [[1, 2], [3, 4]], result: [1.3862944]}

  _linalg_extractdiag:
    doc: The diagonal, as a vector.
    aliases: [linalg_extractdiag]
    inputs: [A]
    params:
      offset: &offset {type: int, default: 0, doc: How far above the main diagonal.}
    kernel: linalg.matrices.ExtractPart
    example: {A: [[1, 2], [3, 4]], result: [1, 4]}

  _linalg_makediag:
    doc: The square matrix with this diagonal.
    aliases: [linalg_makediag]
    inputs: [A]
    params: {offset: *offset}
    kernel: linalg.matrices.MakeFromPart
    example: {A: [1, 2], result: [[1, 0], [0, 2]]}

  _linalg_extracttrian:
    doc: A triangle as a vector; a lower one row by row, and an upper one column by column.
    aliases: [linalg_extracttrian]
    inputs: [A]
    params: &triangle
      offset: *offset
      lower: {type: bool, default: true, doc: "Which triangle, if offset is 0."}
    kernel: linalg.matrices.ExtractPart
    example: {A: [[1, 2], [3, 4]], result: [1, 3, 4]}

  _linalg_maketrian:
    doc: The square matrix with this triangle, which is listed as extracttrian does.
    aliases: [linalg_maketrian]
    inputs: [A]
    params: *triangle
    kernel: linalg.matrices.MakeFromPart
    example: {A: [1, 2, 4], result: [[1, 0], [2, 4]]}

  _linalg_potrf:
    doc: The lower Cholesky factor of a positive definite matrix.
    aliases: [linalg_potrf, _npi_cholesky]
    inputs: [A]
    params: &triangle
      lower: {type: bool, default: true, doc: The factor is lower triangular; else it is the transpose of that.}
    kernel: linalg.factorizations.Cholesky
    through_host: true
    example: {A: [[1, 2], [2, 20]], result: [[1, 0], [2, 4]]}

  _linalg_potri:
    doc: The inverse of the matrix whose lower Cholesky factor is A.
    aliases: [linalg_potri]
    inputs: [A]
    params: *triangle
    kernel: linalg.factorizations.CholeskyInverse
    through_host: true
    example: {A: [[2]], result: [[0.25]]}

  _linalg_inverse:
    doc: The inverse.
    aliases: [linalg_inverse]
    inputs: [A]
    kernel: linalg.factorizations.Inverse
    through_host: true
    example: {A: [[1, 2], [3, 4]], result: [[-2, 1], [1.5, -0.5]]}

  _linalg_det:
    doc: The determinant.
    aliases: [linalg_det]
    inputs: [A]
    kernel: linalg.factorizations.Determinant
    through_host: true
    example: {A: [[1, 2], [3, 4]], result: [-2]}

  _linalg_slogdet:
    doc: The sign of the determinant, and the logarithm of its absolute value.
    aliases: [linalg_slogdet]
    inputs: [A]
    outputs: [sign, logarithm]
    kernel: linalg.factorizations.LogDeterminant
    through_host: true
    example: {A: [[1, 2], [3, 4]], result: [[-1], [0.6931472]]}

  _linalg_gelqf:
    doc: Q with orthonormal rows and a lower triangular L, such that A is L times Q.
    aliases: [linalg_gelqf]
    inputs: [A]
    outputs: [q, l]
    kernel: linalg.factorizations.LQ
    through_host: true
    example: {A: [[3, 4]], result: [[[-0.6, -0.8]], [[-5]]]}

  _linalg_syevd:
    doc: The eigenvectors of a symmetric matrix as rows, and its eigenvalues in ascending order.
    inputs: [A]
    outputs: [vectors, values]
    kernel: linalg.factorizations.SymmetricEigen
    through_host: true
    example: {A: [[3, 0], [0, 2]], result: [[[0, 1], [1, 0]], [2, 3]]}
