primitives:
  pool:
    doc: The maximum or the average of each window. An average may count the padding as zeros.
    args: {output: out, data: in, window: window, planes: int, averages: bool, counts_padding: bool}
    launch: {threads: planes * window.y.steps * window.x.steps}
  pool_backward:
    doc: The gradient of `pool`. Of equal maxima, the first gets it.
    args:
      result: out
      gradient: in
      data: in
      output: in
      window: window
      planes: int
      averages: bool
      counts_padding: bool
    launch: {threads: planes * window.y.size * window.x.size}
