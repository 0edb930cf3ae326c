namespace: nd.sparse
namespaces:
  nd.sparse:
    doc: Arrays that store only some of their elements.
    python_includes: [sparse_functions]
    reexports: [nd.abs, nd.adam_update, nd.add_n, nd.arccos, nd.arccosh, nd.arcsin, nd.arcsinh, nd.arctan,
      nd.arctanh, nd.broadcast_add, nd.broadcast_div, nd.broadcast_mul, nd.broadcast_sub, nd.cast_storage,
      nd.cbrt, nd.ceil, nd.clip, nd.Concat, nd.cos, nd.cosh, nd.degrees, nd.dot, nd.elemwise_add,
      nd.elemwise_div, nd.elemwise_mul, nd.elemwise_sub, nd.Embedding, nd.exp, nd.expm1, nd.fix, nd.floor,
      nd.ftrl_update, nd.FullyConnected, nd.gamma, nd.gammaln, nd.LinearRegressionOutput, nd.log, nd.log10,
      nd.log1p, nd.log2, nd.LogisticRegressionOutput, nd.MAERegressionOutput, nd.MakeLoss, nd.mean,
      nd.negative, nd.norm, nd.radians, nd.relu, nd.rint, nd.round, nd.rsqrt, nd.sgd_mom_update,
      nd.sgd_update, nd.sigmoid, nd.sign, nd.sin, nd.sinh, nd.slice, nd.sqrt, nd.square, nd.BlockGrad, nd.sum,
      nd.tan, nd.tanh, nd.trunc, nd.where, nd.zeros_like,
      nd.add, nd.subtract, nd.multiply, nd.divide]

objects:
  RowSparseNDArray:
    doc: An array that stores only some of its rows. The others are zero.
    runtime: array.sparse.RowSparseNDArray
    extends: NDArray
    properties:
      data: {type: NDArray, runtime: stored_values, doc: A copy of the stored rows.}
      indices: {type: NDArray, runtime: stored_indices, doc: "Their row numbers, ascending."}
    methods:
      retain:
        doc: A copy with only these rows.
        params: {indices: NDArray}
        returns: RowSparseNDArray
      check_format: &check_format
        doc: >-
          Fails if the array was made from invalid indices, as any read of it does. A full check
          also fails for columns that were unsorted or repeated.
        params: {full_check: bool = true}
        typing: dynamic
  CSRNDArray:
    doc: A matrix that stores, row by row, the columns and values of some of its elements.
    runtime: array.sparse.CSRNDArray
    extends: NDArray
    properties:
      data: {type: NDArray, runtime: stored_values, doc: A copy of the stored values.}
      indices: {type: NDArray, runtime: stored_indices, doc: The column of each.}
      indptr: {type: NDArray, runtime: stored_indptr, doc: Where each row starts among them.}
    methods:
      check_format: *check_format

functions:
  from_rows:
    doc: A row_sparse array from some rows and their ascending row numbers.
    params: {data: ArrayLike, indices: ArrayLike, shape: "shape?", ctx: "Context?", dtype: "DType?"}
    returns: RowSparseNDArray
    runtime: array.sparse_creation.from_rows
  from_csr:
    doc: A csr matrix from its values, their columns, and the start of each row.
    params: {data: ArrayLike, indices: ArrayLike, indptr: ArrayLike, shape: "shape?", ctx: "Context?", dtype: "DType?"}
    returns: CSRNDArray
    runtime: array.sparse_creation.from_csr
  row_sparse_array:
    doc: A row_sparse array from a tuple of data and indices, a shape, or a whole array.
    params: &source {arg1: any, shape: "shape?", ctx: "Context?", dtype: "DType?"}
    returns: RowSparseNDArray
    typing: dynamic
    runtime: array.sparse_creation.row_sparse_array
  csr_matrix:
    doc: A csr matrix from a tuple of data, indices and indptr, data and a tuple of rows and columns, a shape, or a whole matrix.
    params: *source
    returns: CSRNDArray
    typing: dynamic
    runtime: array.sparse_creation.csr_matrix
  zeros:
    doc: An array of this storage type that stores nothing yet.
    params: {stype: StorageType, shape: shape, ctx: "Context?", dtype: "DType?"}
    returns: NDArray
    runtime: array.creation.zeros
  retain:
    doc: A copy of a row_sparse array with only these rows.
    params: {data: NDArray, indices: NDArray}
    returns: RowSparseNDArray
    runtime: array.sparse.retain
