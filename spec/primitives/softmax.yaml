primitives:
  softmax_rows:
    doc: The softmax of each row, or its logarithm.
    args: {output: out, data: in, rows: int, length: int, logarithmic: bool}
    launch: {blocks: rows, threads: length}
  softmax_rows_backward:
    doc: The gradient of `softmax_rows`.
    args: {result: out, gradient: in, output: in, rows: int, length: int, logarithmic: bool}
    launch: {blocks: rows, threads: length}
  softmax_axis:
    doc: >-
      The softmax of `data / temperature` over the channels, or its logarithm. With no inner axis,
      `lengths` may give the number of channels that count in each row. The others get zeros.
    args:
      output: out
      data: in
      lengths: in any?
      layout: layout
      length_type: dtype
      temperature: float
      logarithmic: bool
  softmax_axis_backward:
    doc: The gradient of `softmax_axis`.
    args: {result: out, gradient: in, output: in, layout: layout, temperature: float, logarithmic: bool}
  softmax_loss_backward:
    doc: The gradient of the cross-entropy, `(probabilities - one_hot(labels)) / divisor * scale`.
    args:
      result: out
      probabilities: in
      labels: in
      rows: int
      classes: int
      divisor: float
      scale: float
    launch: {threads: rows * classes}
