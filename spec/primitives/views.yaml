# Both copy `count` elements, from the one at `start` on, in the order of the view's axes.
primitives:
  gather_view:
    doc: Copies a view of the data into a contiguous array.
    args: {data: in, output: out, count: int, start: int, view: view}
  scatter_view:
    doc: Copies a contiguous array into a view of the output.
    args: {output: out, data: in, count: int, start: int, view: view}
