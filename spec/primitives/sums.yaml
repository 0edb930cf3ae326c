primitives:
  sum_axes:
    doc: >-
      For each batch and channel, the sum over the layout's outer and inner axes, divided by the
      divisor. It is computed in double precision.
    args: {sums: out, data: in, batches: int, layout: layout, divisor: int}
