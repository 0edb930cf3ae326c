primitives:
  activate:
    doc: Applies an activation to each element.
    args: {output: out, data: in, count: int, activation: activation}
    launch: {tiles: count}
  activate_backward:
    doc: The gradient of `activate`, computed from its output.
    args: {result: out, gradient: in, output: in, count: int, activation: activation}
    launch: {tiles: count}
  leak:
    doc: GELU, or else the ReLU that has this slope below zero.
    args: {output: out, data: in, count: int, is_gelu: bool, slope: float}
  leak_backward:
    doc: The gradient of `leak`.
    args: {result: out, gradient: in, data: in, count: int, is_gelu: bool, slope: float}
  bend:
    doc: "`scale` times the ELU that tends to `-alpha`."
    args: {output: out, data: in, count: int, alpha: float, scale: float}
  bend_backward:
    doc: The gradient of `bend`.
    args: {result: out, gradient: in, data: in, count: int, alpha: float, scale: float}
  leak_channels:
    doc: The ReLU that has a slope below zero for each channel.
    args: {output: out, data: in, slopes: in, layout: layout}
  leak_channels_backward:
    doc: The gradient of `leak_channels`. `of_rows` gets the slope's gradient from each row of the data.
    args: {result: out?, of_rows: out, gradient: in, data: in, slopes: in, layout: layout}
  sum_arrays:
    doc: Adds up arrays. The total may be the first term.
    args: {total: out, terms: in list, count: int}
    launch: {tiles: count}
  copy_to_all:
    doc: Copies an array into several others.
    args: {source: in, targets: out list, count: int}
    launch: {tiles: count}
  draw_uniform:
    doc: Random numbers from 0 up to but not including 1.
    args: {output: out, count: int, seed: int}
    launch: {threads: count}
