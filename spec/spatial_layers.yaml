namespace: gluon.nn

objects:
  Conv1D:
    doc: A convolution over one axis. A single number applies to every axis.
    runtime: training.gluon.spatial.Conv1D
    extends: HybridBlock
    constructor: &convolution
      inherits: true
      params:
        channels: {type: int, min: 1}
        kernel_size: shape
        strides: shape = [1]
        padding: shape = [0]
        dilation: shape = [1]
        groups: {type: int, default: 1, min: 1}
        layout: &layout {type: "string?", doc: "The row-major order of the axes, such as NCHW or NHWC. By default the channels follow the batch."}
        activation: ActivationType?
        use_bias: bool = true
        weight_initializer: InitializerLike?
        bias_initializer: InitializerLike? = zeros
        in_channels: {type: int, default: 0, min: 0}
    properties: &weight_and_bias
      weight: {type: Parameter, doc: The weight.}
      bias: {type: "Parameter?", doc: The bias.}
  Conv2D:
    doc: A convolution over two axes. A single number applies to every axis.
    runtime: training.gluon.spatial.Conv2D
    extends: HybridBlock
    constructor: *convolution
    properties: *weight_and_bias
  Conv3D:
    doc: A convolution over three axes. A single number applies to every axis.
    runtime: training.gluon.spatial.Conv3D
    extends: HybridBlock
    constructor: *convolution
    properties: *weight_and_bias
  Conv1DTranspose:
    doc: A transposed convolution over one axis. A single number applies to every axis.
    runtime: training.gluon.spatial.Conv1DTranspose
    extends: HybridBlock
    constructor: &transposed
      inherits: true
      params:
        channels: {type: int, min: 1}
        kernel_size: shape
        strides: shape = [1]
        padding: shape = [0]
        output_padding: {type: shape, default: [0], doc: Added to the end of each axis of the output.}
        dilation: shape = [1]
        groups: {type: int, default: 1, min: 1}
        layout: *layout
        activation: ActivationType?
        use_bias: bool = true
        weight_initializer: InitializerLike?
        bias_initializer: InitializerLike? = zeros
        in_channels: {type: int, default: 0, min: 0}
    properties: *weight_and_bias
  Conv2DTranspose:
    doc: A transposed convolution over two axes. A single number applies to every axis.
    runtime: training.gluon.spatial.Conv2DTranspose
    extends: HybridBlock
    constructor: *transposed
    properties: *weight_and_bias
  Conv3DTranspose:
    doc: A transposed convolution over three axes. A single number applies to every axis.
    runtime: training.gluon.spatial.Conv3DTranspose
    extends: HybridBlock
    constructor: *transposed
    properties: *weight_and_bias
  ReflectionPad2D:
    doc: Pads the two spatial axes with their mirror images.
    runtime: training.gluon.spatial.ReflectionPad2D
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        padding: {type: many<int>, default: [0], min: 0, doc: "One width, or two for each of the four axes in row-major order."}
  MaxPool1D:
    doc: The maximum of each window over one axis. By default the windows do not overlap.
    runtime: training.gluon.spatial.MaxPool1D
    extends: HybridBlock
    constructor: &max_pooling
      inherits: true
      params:
        pool_size: shape = [2]
        strides: shape?
        padding: shape = [0]
        layout: *layout
        ceil_mode: bool = false
  MaxPool2D:
    doc: The maximum of each window over two axes. By default the windows do not overlap.
    runtime: training.gluon.spatial.MaxPool2D
    extends: HybridBlock
    constructor: *max_pooling
  MaxPool3D:
    doc: The maximum of each window over three axes. By default the windows do not overlap.
    runtime: training.gluon.spatial.MaxPool3D
    extends: HybridBlock
    # MXNet's pooling layers differ in whether `ceil_mode` or `layout` comes first.
    constructor:
      inherits: true
      params:
        pool_size: shape = [2]
        strides: shape?
        padding: shape = [0]
        ceil_mode: bool = false
        layout: *layout
  AvgPool1D:
    doc: The mean of each window over one axis. By default the windows do not overlap.
    runtime: training.gluon.spatial.AvgPool1D
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        pool_size: shape = [2]
        strides: shape?
        padding: shape = [0]
        layout: *layout
        ceil_mode: bool = false
        count_include_pad: bool = true
  AvgPool2D:
    doc: The mean of each window over two axes. By default the windows do not overlap.
    runtime: training.gluon.spatial.AvgPool2D
    extends: HybridBlock
    constructor: &avg_pooling
      inherits: true
      params:
        pool_size: shape = [2]
        strides: shape?
        padding: shape = [0]
        ceil_mode: bool = false
        layout: *layout
        count_include_pad: bool = true
  AvgPool3D:
    doc: The mean of each window over three axes. By default the windows do not overlap.
    runtime: training.gluon.spatial.AvgPool3D
    extends: HybridBlock
    constructor: *avg_pooling
  GlobalMaxPool1D:
    doc: The maximum of each channel over one axis.
    runtime: training.gluon.spatial.GlobalMaxPool1D
    extends: HybridBlock
    constructor: &global_pooling {inherits: true, params: {layout: *layout}}
  GlobalMaxPool2D:
    doc: The maximum of each channel over two axes.
    runtime: training.gluon.spatial.GlobalMaxPool2D
    extends: HybridBlock
    constructor: *global_pooling
  GlobalMaxPool3D:
    doc: The maximum of each channel over three axes.
    runtime: training.gluon.spatial.GlobalMaxPool3D
    extends: HybridBlock
    constructor: *global_pooling
  GlobalAvgPool1D:
    doc: The mean of each channel over one axis.
    runtime: training.gluon.spatial.GlobalAvgPool1D
    extends: HybridBlock
    constructor: *global_pooling
  GlobalAvgPool2D:
    doc: The mean of each channel over two axes.
    runtime: training.gluon.spatial.GlobalAvgPool2D
    extends: HybridBlock
    constructor: *global_pooling
  GlobalAvgPool3D:
    doc: The mean of each channel over three axes.
    runtime: training.gluon.spatial.GlobalAvgPool3D
    extends: HybridBlock
    constructor: *global_pooling
