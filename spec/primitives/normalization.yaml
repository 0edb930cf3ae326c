primitives:
  sum_channels:
    doc: The sum of each channel.
    args: {sums: out, data: in, layout: layout}
  average_rows:
    doc: The mean of each row.
    args: {means: out, data: in, rows: int, length: int}
  batch_statistics:
    doc: Each channel's mean and inverse standard deviation. It also updates the moving statistics.
    args:
      data: in
      mean: out real
      inverse: out real
      moving_mean: out real
      moving_variance: out real
      layout: layout
      momentum: float
      eps: float
  fold_normalization:
    doc: >-
      The scale and shift that normalize data to which `bias` has not been added yet. The inverse
      standard deviation is computed from `variance` or, without one, is an input.
    args:
      scale: out real
      shift: out real
      inverse: out real
      mean: in real
      variance: in real?
      gamma: in real?
      beta: in real
      bias: in real?
      channels: int
      eps: float
    launch: {threads: channels}
  scale_channels:
    doc: The activation of `(data - mean) * scale + beta`.
    args:
      output: out
      data: in
      mean: in real
      scale: in real
      beta: in real
      layout: layout
      activation: activation
    launch: {threads: layout.size}
  batch_norm_backward:
    doc: The gradients of batch normalization. `uses_batch` says whether it used the batch's statistics.
    args:
      gradient: in
      data: in
      mean: in real
      inverse: in real
      scale: in real
      of_data: out?
      of_gamma: out real?
      of_beta: out real?
      layout: layout
      uses_batch: bool
      fix_gamma: bool
  layer_norm:
    doc: Normalizes each row, and keeps its mean and inverse standard deviation.
    args:
      output: out
      data: in
      gamma: in
      beta: in
      means: out real
      inverses: out real
      rows: int
      length: int
      eps: float
  layer_norm_backward:
    doc: The gradients of `layer_norm`, but for beta's, which is a plain sum.
    args:
      gradient: in
      data: in
      gamma: in
      means: in real
      inverses: in real
      of_data: out?
      of_gamma: out?
      rows: int
      length: int
  instance_norm:
    doc: Like `layer_norm` over the inner axis, but with a gamma and a beta for each channel.
    args:
      output: out
      data: in
      gamma: in
      beta: in
      means: out
      inverses: out
      layout: layout
      eps: float
      activation: activation
  instance_norm_backward:
    doc: The gradients of `instance_norm`. Gamma's and beta's have a row for each sample, to be summed.
    args:
      gradient: in
      data: in
      gamma: in
      means: in
      inverses: in
      of_data: out?
      of_gammas: out
      of_betas: out
      layout: layout

  # A GPU sums a channel in two passes: several blocks each leave two partial sums ("moments"), and
  # a second kernel adds those up in a fixed order.
  channel_moments:
    doc: >-
      The partial sums of `x - c` and of `(x - c) * (y - y_means)`. `c` is 0 or, if `shifted` is
      set, the channel's first element, which avoids cancellation in a variance. Without `y_means`,
      `c` takes its place.
    args:
      x: in
      y: in?
      y_means: in real?
      moments: out double
      layout: layout
      parts: int
      shifted: bool
    launch: {blocks: layout.channels * parts, threads: layout.outer * layout.inner}
  total_channels:
    doc: Finishes `sum_channels` or `average_rows`.
    args: {sums: out, moments: in double, channels: int, parts: int, divisor: float}
    launch: {threads: channels}
  total_statistics:
    doc: Finishes `batch_statistics`.
    args:
      data: in
      moments: in double
      mean: out real
      inverse: out real
      moving_mean: out real
      moving_variance: out real
      layout: layout
      parts: int
      momentum: float
      eps: float
    launch: {threads: layout.channels}
  total_gradients:
    doc: The gradients of gamma and beta, and in `means` each of the two divided by the channel's size.
    args:
      means: out real
      moments: in double
      inverse: in real
      of_gamma: out real?
      of_beta: out real?
      layout: layout
      parts: int
      fix_gamma: bool
    launch: {threads: layout.channels}
  scale_channels_backward:
    doc: The gradient of the data. `means` is given if the statistics were the batch's.
    args:
      result: out
      gradient: in
      data: in
      mean: in real
      inverse: in real
      scale: in real
      means: in real?
      layout: layout
    launch: {threads: layout.size}
  move_statistics:
    doc: Updates the moving statistics from a batch's mean and inverse standard deviation.
    args:
      moving_mean: out real
      moving_variance: out real
      mean: in real
      inverse: in real
      channels: int
      momentum: float
      eps: float
    launch: {threads: channels}
  damp_responses:
    doc: Divides by the power 3/4 of `bias` plus `alpha` times the mean square of `size` nearby channels.
    args: {output: out, data: in, layout: layout, size: int, alpha: float, bias: float}
  damp_responses_backward:
    doc: The gradient of `damp_responses`.
    args: {result: out, gradient: in, data: in, layout: layout, size: int, alpha: float, bias: float}
