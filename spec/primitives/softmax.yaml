primitives:
  softmax_rows:
    doc: The softmax of each row, or its logarithm.
    args: {output: out, data: in, rows: int, length: int, logarithmic: bool}
    launch: {blocks: rows, threads: length}
  softmax_rows_backward:
    doc: The gradient of `softmax_rows`.
    args: {result: out, gradient: in, output: in, rows: int, length: int, logarithmic: bool}
    launch: {blocks: rows, threads: length}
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
