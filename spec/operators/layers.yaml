enums:
  ActivationType:
    doc: A function that is applied to each element.
    values: [relu, sigmoid, tanh, softrelu, softsign]
  LeakyType:
    doc: >-
      How to handle negative elements: a fixed slope (leaky), a learned one (prelu), a random one in
      training (rrelu), an exponential (elu, selu), or weighting by the normal distribution (gelu).
    values: [leaky, prelu, rrelu, elu, selu, gelu]
  PoolType:
    doc: How the elements of a window are combined.
    values: [max, avg, sum, lp]
  PoolingConvention:
    doc: >-
      How to handle a last window that does not fit: valid drops it, full keeps it, and same keeps
      every window that starts inside the data.
    values: [valid, full, same]
  Layout:
    doc: The order of the batch (N), channel (C) and spatial (D, H, W) axes, row-major.
    values: [NCW, NCHW, NCDHW, NWC, NHWC, NDHWC]
  CudnnTune:
    doc: A hint to MXNet's back ends. No result depends on it.
    values: ["off", limited_workspace, fastest]
  DropoutMode:
    doc: When dropout is applied.
    values: [training, always]
  SoftmaxMode:
    doc: Whether softmax is over the innermost axis, or over the channels at each position.
    values: [instance, channel]

operators:
  FullyConnected:
    doc: A dense layer. Each sample is multiplied by the transposed weight, and the bias is added.
    inputs: [data, weight, {name: bias, unless: no_bias}]
    params:
      num_hidden: {type: int, min: 1, doc: The number of outputs for each sample.}
      no_bias: &no_bias {type: bool, default: false, doc: Leave out the bias.}
      flatten: {type: bool, default: true, doc: Flatten each sample; else act on the last axis.}
    positional: [num_hidden, data]
    kernel: linalg.dense.FullyConnected
    onnx: products.fully_connected
    example: {data: [[1, 2]], weight: [[3, 4]], bias: [1], num_hidden: 1, result: [[12]]}

  Activation:
    doc: The function that act_type names, applied to each element.
    inputs: [data]
    params: {act_type: ActivationType}
    positional: [act_type, data]
    kernel: nn.activation.Activation
    onnx: activation.activation
    example: {data: [-1, 2], act_type: relu, result: [0, 2]}

  LeakyReLU:
    doc: A ReLU variant that does not set negative elements to zero.
    inputs: [data, {name: gamma, when: {act_type: prelu}, doc: The slope of each channel.}]
    params:
      act_type: LeakyType = leaky
      slope: {type: float, default: 0.25, doc: For leaky and elu.}
      lower_bound: {type: float, default: 0.125, doc: The minimum slope of rrelu.}
      upper_bound: {type: float, default: 0.334, doc: The maximum slope of rrelu.}
    positional: [data]
    random: true
    kernel: nn.leaky.LeakyReLU
    onnx: activation.leaky_relu
    example: {data: [-4, 2], result: [-1, 2]}

  Convolution:
    doc: A convolution over one to three spatial axes. The filters are not flipped, so it is a cross-correlation.
    inputs: [data, weight, {name: bias, unless: no_bias}]
    params: &convolution
      kernel: {type: shape, doc: The size of a filter on each spatial axis.}
      stride: &stride {type: shape, default: [], doc: The step between windows; by default 1.}
      dilate: {type: shape, default: [], doc: The step within a window; by default 1.}
      pad: &pad {type: shape, default: [], doc: The padding on both sides; by default 0.}
      num_filter: {type: int, min: 1, doc: The number of output channels.}
      num_group: {type: int, default: 1, min: 1, doc: Splits the channels into separate groups.}
      workspace: {type: int, default: 1024, min: 0, doc: A hint to MXNet's back ends. No result depends on it.}
      no_bias: *no_bias
      cudnn_tune: {type: "CudnnTune?", doc: A hint to MXNet's back ends. No result depends on it.}
      cudnn_off: &cudnn_off {type: bool, default: false, doc: 'On a GPU, do not use cuDNN.'}
      layout: {type: "Layout?", doc: The layout of the data and of the weight. By default the channels follow the batch.}
    positional: [kernel, num_filter, data]
    kernel: nn.convolution.Convolution
    onnx: windows.convolution
    example:
      data: [[[1, 2, 3]]]
      weight: [[[1, 10]]]
      bias: [0]
      kernel: [2]
      num_filter: 1
      result: [[[21, 32]]]

  Deconvolution:
    doc: >-
      The transpose of Convolution, which enlarges one to three spatial axes. The weight has one
      entry for each input channel.
    inputs: [data, weight, {name: bias, unless: no_bias}]
    params:
      kernel: {type: shape, doc: The size of a filter on each spatial axis.}
      stride: *stride
      dilate: {type: shape, default: [], doc: The step within a window; by default 1.}
      pad: {type: shape, default: [], doc: What is cut from both sides; by default 0.}
      adj: {type: shape, default: [], doc: What is added to the far side; less than stride.}
      target_shape: {type: shape, default: [], doc: The output's sizes. It replaces pad and adj.}
      num_filter: {type: int, min: 1, doc: The number of output channels.}
      num_group: {type: int, default: 1, min: 1, doc: Splits the channels into separate groups.}
      workspace: {type: int, default: 512, min: 0, doc: A hint to MXNet's back ends. No result depends on it.}
      no_bias: {type: bool, default: true, doc: Leave out the bias.}
      cudnn_tune: {type: "CudnnTune?", doc: A hint to MXNet's back ends. No result depends on it.}
      cudnn_off: *cudnn_off
      layout: {type: "Layout?", doc: Only layouts with the channels after the batch are supported.}
    positional: [kernel, num_filter, data]
    kernel: nn.convolution.Deconvolution
    onnx: windows.deconvolution
    example: {data: [[[1, 2]]], weight: [[[1, 10]]], kernel: [2], num_filter: 1, result: [[[1, 12, 20]]]}

  Pooling:
    doc: One value for each window that slides over one to three spatial axes, in each channel.
    inputs: [data]
    params:
      kernel: {type: shape, default: [], doc: The size of a window on each spatial axis.}
      pool_type: PoolType = max
      global_pool: {type: bool, default: false, doc: Use one window that covers everything.}
      cudnn_off: *cudnn_off
      pooling_convention: PoolingConvention = valid
      stride: *stride
      pad: *pad
      p_value: {type: "int?", min: 1, doc: The power of lp pooling.}
      count_include_pad: {type: "bool?", doc: Averages count the padding unless this is false.}
      layout: {type: "Layout?", doc: By default the channels follow the batch.}
    positional: [pool_type, kernel, stride, data]
    kernel: nn.pooling.Pooling
    onnx: windows.pooling
    example: {data: [[[1, 3, 2, 0]]], kernel: [2], stride: [2], result: [[[3, 2]]]}

  BatchNorm:
    doc: >-
      Each channel shifted to mean 0 and scaled to variance 1, then multiplied by gamma and
      shifted by beta. Training uses the statistics of the batch, and blends them into
      moving_mean and moving_var. Inference uses those two.
    inputs: &batch_norm_inputs
      - data
      - gamma
      - beta
      - {name: moving_mean, auxiliary: true}
      - {name: moving_var, auxiliary: true}
    params: &batch_norm
      eps: {type: float, default: 0.001, doc: Added to the variance.}
      momentum: {type: float, default: 0.9, doc: The decay rate of the moving statistics.}
      fix_gamma: {type: bool, default: true, doc: Act as if gamma were 1.}
      use_global_stats: {type: bool, default: false, doc: Use the moving statistics in training.}
      output_mean_var:
        type: bool
        default: false
        doc: Also return the mean, and one over the standard deviation.
      axis: {type: axis, default: 1, doc: The axis of the channels.}
      cudnn_off: *cudnn_off
      min_calib_range: {type: "float?", doc: A hint to MXNet's back ends. No result depends on it.}
      max_calib_range: {type: "float?", doc: A hint to MXNet's back ends. No result depends on it.}
    variable_outputs: true
    positional: [data]
    kernel: nn.normalization.BatchNorm
    onnx: normalization.batch_norm
    example:
      data: [[3], [5]]
      gamma: [1]
      beta: [10]
      moving_mean: [1]
      moving_var: [3]
      eps: 1
      result: [[11], [12]]

  _contrib_BatchNormWithReLU:
    doc: BatchNorm, followed by relu.
    inputs: *batch_norm_inputs
    params: *batch_norm
    variable_outputs: true
    kernel: nn.normalization.BatchNormWithReLU
    onnx: normalization.batch_norm_with_relu
    example: {data: [[3], [-5]], gamma: [1], beta: [0], moving_mean: [1], moving_var: [3], eps: 1, result: [[1], [0]]}

  _contrib_SyncBatchNorm:
    doc: >-
      BatchNorm, for graphs that were trained on several devices.
    inputs: *batch_norm_inputs
    params:
      eps: float = 0.001
      momentum: float = 0.9
      fix_gamma: bool = true
      use_global_stats: bool = false
      output_mean_var: bool = false
      ndev: {type: int, default: 1, doc: "The devices that share a batch's statistics. In training, more than 1 is an error."}
      key: {type: string, doc: The name that identifies the layer across those devices.}
    variable_outputs: true
    kernel: nn.normalization.SyncBatchNorm
    onnx: normalization.batch_norm
    example: {data: [[3], [-5]], gamma: [1], beta: [0], moving_mean: [1], moving_var: [3], eps: 1, key: first, result: [[1], [-3]]}

  Dropout:
    doc: In training, sets each element to zero with probability p and divides the rest by 1 - p.
    inputs: [data]
    params:
      p: {type: float, default: 0.5, min: 0, max: 1}
      mode: DropoutMode = training
      axes: {type: many<axis>, default: [], doc: The axes along which the mask is shared.}
      cudnn_off: {type: "bool?", default: false, doc: A hint to MXNet's back ends. No result depends on it.}
    positional: [p, data]
    random: true
    kernel: nn.activation.Dropout
    onnx: activation.dropout
    example: {data: [1, 2], result: [1, 2]}

  softmax:
    doc: Exponentials that are scaled to sum to 1 along an axis.
    inputs: [data, {name: length, when: {use_length: true}}]
    params: &softmax
      axis: axis = -1
      temperature: {type: "float?", doc: Divides the data first.}
      dtype: {type: "DType?", doc: The dtype of the result; by default that of data.}
      use_length: {type: "bool?", default: false, doc: Only softmax supports it. Positions at or beyond length get 0.}
    methods: [softmax]
    positional: [data]
    kernel: nn.softmax.Softmax
    onnx: activation.softmax
    example: {data: [[1, 1], [0, 1]], result: [[0.5, 0.5], [0.2689414, 0.7310586]]}

  log_softmax:
    doc: The logarithm of softmax, computed without underflow.
    inputs: [data]
    params: *softmax
    methods: [log_softmax]
    positional: [data]
    kernel: nn.softmax.LogSoftmax
    onnx: activation.log_softmax
    example: {data: [0, 200], result: [-200, 0]}

  softmin:
    doc: Softmax of the negated data.
    inputs: [data]
    params: *softmax
    methods: [softmin]
    kernel: nn.softmax.Softmin
    onnx: activation.softmax
    example: {data: [0, 1], result: [0.7310586, 0.2689414]}

  SoftmaxActivation:
    doc: Softmax over the innermost axis, or over the channels.
    inputs: [data]
    params: {mode: SoftmaxMode = instance}
    kernel: nn.softmax.SoftmaxActivation
    onnx: activation.softmax
    example: {data: [[[1, 1], [1, 1]]], result: [[[0.5, 0.5], [0.5, 0.5]]]}

  Convolution_v1:
    doc: Convolution, under its name in old graphs.
    inputs: [data, weight, {name: bias, unless: no_bias}]
    params: *convolution
    kernel: nn.convolution.Convolution
    onnx: windows.convolution
    example: {data: [[[[1, 2]]]], weight: [[[[3]]]], bias: [1], kernel: [1, 1], num_filter: 1, result: [[[[4, 7]]]]}

  Pooling_v1:
    doc: The Pooling of old graphs. Its padding is 0, and a mean is always over a whole window.
    inputs: [data]
    params:
      kernel: shape = []
      pool_type: PoolType = max
      global_pool: bool = false
      pooling_convention: PoolingConvention = valid
      stride: *stride
      pad: *pad
    kernel: nn.pooling.OldPooling
    onnx: windows.old_pooling
    example: {data: [[[[-1, 2]]]], kernel: [1, 2], pad: [0, 1], result: [[[[0, 2, 2]]]]}

  BatchNorm_v1:
    doc: BatchNorm, under its name in old graphs.
    inputs: *batch_norm_inputs
    params:
      eps: float = 0.001
      momentum: float = 0.9
      fix_gamma: bool = true
      use_global_stats: bool = false
      output_mean_var: bool = false
    variable_outputs: true
    kernel: nn.normalization.ChannelsFirstBatchNorm
    onnx: normalization.batch_norm
    example: {data: [[3]], gamma: [1], beta: [0], moving_mean: [1], moving_var: [3], eps: 1, result: [[1]]}
