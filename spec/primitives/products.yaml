primitives:
  multiply_matrices:
    doc: >-
      The activation of `left @ right + bias`. The bias has one value for each column. Strides are
      in elements, and each factor is contiguous along one of its axes.
    args:
      product: out
      left: in
      right: in
      bias: in?
      rows: int
      columns: int
      depth: int
      left_row_stride: int
      left_column_stride: int
      right_row_stride: int
      right_column_stride: int
      activation: activation
  multiply_batches:
    doc: The products of two stacks of matrices, of which either may be stored transposed.
    args:
      products: out
      left: in
      right: in
      batch: int
      rows: int
      columns: int
      depth: int
      left_is_transposed: bool
      right_is_transposed: bool
  multiply_views:
    doc: >-
      `scale` times the products of two stacks of matrices. Each stack is a view whose last three
      axes are the batch, the rows and the columns. The rows or the columns of a factor are
      contiguous, and so are a product's rows.
    args:
      products: out
      left: in
      right: in
      products_view: view
      left_view: view
      right_view: view
      scale: float
  finish_product:
    doc: Adds a bias to each row of a matrix and applies an activation, in place.
    args: {product: out, bias: "in?", rows: int, columns: int, activation: activation}
    launch: {threads: rows * columns}
