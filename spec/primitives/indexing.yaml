primitives:
  embed:
    doc: The rows of a table that the ids choose. Ids are truncated and clipped, and a NaN is 0.
    args: {output: out, ids: in any, table: in, count: int, rows: int, width: int, id_type: dtype}
    launch: {threads: count * width}
  spread_embedded:
    doc: The gradient of `embed`.
    args: {result: out, gradient: in, ids: in any, count: int, rows: int, width: int, id_type: dtype}
  embed_backward:
    doc: >-
      Adds each row of the gradient to the row of `sums` that its id chooses. `sums` holds doubles
      if `in_double` is set, and else reals.
    args:
      gradient: in
      ids: in any
      sums: out any
      count: int
      rows: int
      width: int
      id_type: dtype
      in_double: bool
    launch: {threads: count * width}
  pick_rows:
    doc: One element of each row. Indices are truncated and clipped, and a NaN is 0.
    args: {output: out, data: in, indices: in, rows: int, length: int}
    launch: {threads: rows}
  pick_rows_backward:
    doc: The gradient of `pick_rows`.
    args: {result: out, gradient: in, indices: in, rows: int, length: int}
    launch: {threads: rows * length}
