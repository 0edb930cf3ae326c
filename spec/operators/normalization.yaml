enums:
  L2Mode:
    doc: "What is normalized to length 1: each sample, the channels at each position, or each channel's map."
    values: [instance, channel, spatial]

operators:
  LayerNorm:
    doc: The data with mean 0 and variance 1 along an axis, then scaled by gamma and shifted by beta.
    inputs: [data, gamma, beta]
    params:
      axis: axis = -1
      eps: &eps {type: float, default: 1.0e-5, doc: Added to the variance.}
      output_mean_var: &statistics {type: bool, default: false, doc: Also return the mean and the standard deviation.}
    variable_outputs: true
    positional: [data]
    kernel: nn.standardization.LayerNorm
    onnx: normalization.layer_norm
    example: {data: [[1, 3]], gamma: [2, 2], beta: [0, 1], eps: 0, result: [[-2, 3]]}

  InstanceNorm:
    doc: Each channel of each sample with mean 0 and variance 1, then scaled by gamma and shifted by beta.
    inputs: [data, gamma, beta]
    params:
      eps: {type: float, default: 0.001, doc: Added to the variance.}
    kernel: nn.standardization.InstanceNorm
    onnx: normalization.instance_norm
    example: {data: [[[1, 3]]], gamma: [2], beta: [1], eps: 0, result: [[[-1, 3]]]}

  GroupNorm:
    doc: >-
      Each group of channels of each sample with mean 0 and variance 1, then scaled by gamma and
      shifted by beta, which have one entry for each group.
    inputs: [data, gamma, beta]
    params:
      num_groups: {type: int, default: 1, min: 1}
      eps: *eps
      output_mean_var: *statistics
    variable_outputs: true
    kernel: nn.standardization.GroupNorm
    onnx: normalization.group_norm
    example: {data: [[[1], [3]]], gamma: [2], beta: [1], eps: 0, result: [[[-1], [3]]]}

  L2Normalization:
    doc: The data divided by its Euclidean norm.
    inputs: [data]
    params:
      eps: {type: float, default: 1.0e-10, doc: Added to the sum of squares.}
      mode: L2Mode = instance
    positional: [data]
    kernel: nn.standardization.L2Normalization
    onnx: normalization.l2_normalization
    example: {data: [[3, 4]], result: [[0.6, 0.8]]}

  LRN:
    doc: >-
      Local response normalization. Each element is divided by (knorm + alpha m) to the power of
      beta, where m is the mean square of nsize nearby channels.
    inputs: [data]
    params:
      alpha: float = 0.0001
      beta: float = 0.75
      knorm: float = 2
      nsize: {type: int, min: 1, doc: An odd number.}
    kernel: nn.standardization.LocalResponseNorm
    onnx: normalization.local_response
    example: {data: [[[[2]]]], alpha: 0.5, beta: 1, nsize: 1, result: [[[[0.5]]]]}
