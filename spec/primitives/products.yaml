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
  finish_product:
    doc: Adds a bias to each row of a matrix and applies an activation, in place.
    args: {product: out, bias: "in?", rows: int, columns: int, activation: activation}
    launch: {threads: rows * columns}
