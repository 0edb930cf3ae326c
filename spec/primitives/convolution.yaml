primitives:
  convolve:
    doc: >-
      The activation of `convolution * scale + shift + added`, with a scale and a shift for each
      filter.
    args:
      output: out
      data: in
      weight: in
      scale: in?
      shift: in?
      added: in?
      sizes: convolution
      activation: activation
  convolve_separable:
    doc: >-
      Up to three calls of `convolve`: an optional expansion to the middle channels, a depthwise one
      over the window, and an optional 1 x 1 projection by `weight`. A blocked array is in the
      kernel's own layout, and `added` has that of the output. Only a 1 x 1 expansion can read one.
    args:
      output: out
      data: in
      expansion: in?
      expansion_scale: in?
      expansion_shift: in?
      depthwise: in
      depthwise_scale: in?
      depthwise_shift: in?
      weight: in?
      scale: in?
      shift: in?
      added: in?
      expansion_window: window
      window: window
      samples: int
      channels: int
      middle: int
      filters: int
      expansion_activation: activation
      depthwise_activation: activation
      activation: activation
      data_is_blocked: bool
      output_is_blocked: bool
  convolve_backward_data:
    doc: The gradient of a convolution's data.
    args: {result: out, gradient: in, weight: in, sizes: convolution}
  convolve_backward_weight:
    doc: The gradient of a convolution's weight.
    args: {result: out, gradient: in, data: in, sizes: convolution}
  unfold:
    doc: >-
      im2col: a matrix with a row for each channel and kernel element, and a column for each sample
      and output position.
    args: {unfolded: out, data: in, window: window, samples: int, channels: int}
    launch: {threads: samples * channels * window.y.steps * window.x.steps}
  fold:
    doc: "col2im: each element of the data gets the sum of its copies in the unfolded matrix."
    args: {data: out, unfolded: in, window: window, samples: int, channels: int}
    launch: {threads: samples * channels * window.y.size * window.x.size}
  exchange_axes:
    doc: >-
      Swaps the two outer axes of the data, and then gives the activation of
      `data * scale + shift + added`. The layout is the output's.
    args:
      output: out
      data: in
      scale: in?
      shift: in?
      added: in?
      layout: layout
      activation: activation
    launch: {threads: layout.size}
  finish_convolution:
    doc: The activation of `output * scale + shift + added`, in place.
    args: {output: out, scale: "in?", shift: "in?", added: "in?", layout: layout, activation: activation}
    launch: {blocks: layout.outer * layout.channels, threads: layout.inner}
