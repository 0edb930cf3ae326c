namespace: nd.sparse
namespaces:
  nd.sparse: {doc: Arrays that store only some of their elements.}

objects:
  RowSparseNDArray:
    doc: An array that stores only some of its rows. The others are zero.
    runtime: ndarray.sparse.RowSparseNDArray
    extends: NDArray
    properties:
      data: {type: NDArray, runtime: stored_values, doc: A copy of the stored rows.}
      indices: {type: NDArray, runtime: stored_indices, doc: "Their row numbers, ascending."}
    methods:
      retain:
        doc: A copy with only these rows.
        params: {indices: NDArray}
        returns: RowSparseNDArray
  CSRNDArray:
    doc: A matrix that stores, row by row, the columns and values of some of its elements.
    runtime: ndarray.sparse.CSRNDArray
    extends: NDArray
    properties:
      data: {type: NDArray, runtime: stored_values, doc: A copy of the stored values.}
      indices: {type: NDArray, runtime: stored_indices, doc: The column of each.}
      indptr: {type: NDArray, runtime: stored_indptr, doc: Where each row starts among them.}

functions:
  from_rows:
    doc: A row_sparse array from some rows and their ascending row numbers.
    params: {data: ArrayLike, indices: ArrayLike, shape: "shape?", ctx: "Context?", dtype: "DType?"}
    returns: RowSparseNDArray
    runtime: ndarray.sparse_creation.from_rows
  from_csr:
    doc: A csr matrix from its values, their columns, and the start of each row.
    params: {data: ArrayLike, indices: ArrayLike, indptr: ArrayLike, shape: "shape?", ctx: "Context?", dtype: "DType?"}
    returns: CSRNDArray
    runtime: ndarray.sparse_creation.from_csr
  row_sparse_array:
    doc: A row_sparse array from a tuple of data and indices, a shape, or a whole array.
    params: &source {arg1: any, shape: "shape?", ctx: "Context?", dtype: "DType?"}
    returns: RowSparseNDArray
    typing: dynamic
    runtime: ndarray.sparse_creation.row_sparse_array
  csr_matrix:
    doc: A csr matrix from a tuple of data, indices and indptr, a shape, or a whole matrix.
    params: *source
    returns: CSRNDArray
    typing: dynamic
    runtime: ndarray.sparse_creation.csr_matrix
  zeros:
    doc: An array of this storage type that stores nothing yet.
    params: {stype: StorageType, shape: shape, ctx: "Context?", dtype: "DType?"}
    returns: NDArray
    runtime: ndarray.creation.zeros
  retain:
    doc: A copy of a row_sparse array with only these rows.
    params: {data: NDArray, indices: NDArray}
    returns: RowSparseNDArray
    runtime: ndarray.sparse.retain
