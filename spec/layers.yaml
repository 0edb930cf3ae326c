namespace: gluon.nn
namespaces:
  gluon.nn:
    doc: The usual layers. An input size of 0 is found in the first forward pass.
    reexports: [Block, HybridBlock, SymbolBlock]

objects:
  Sequential:
    doc: Blocks that run one after another.
    runtime: gluon.layers.Sequential
    extends: Block
    constructor: {inherits: true}
    methods: &container
      add: {doc: Appends blocks., params: {blocks: {type: list<Block>, variadic: true}}, mutates: true}
      layers: {doc: The blocks in order., returns: list<Block>}
  HybridSequential:
    doc: Hybrid blocks that run one after another.
    runtime: gluon.layers.HybridSequential
    extends: HybridBlock
    constructor: {inherits: true}
    methods: *container
  Dense:
    doc: A fully connected layer, with an activation if one is named.
    runtime: gluon.layers.Dense
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        units: {type: int, min: 1}
        activation: ActivationType?
        use_bias: bool = true
        flatten: {type: bool, default: true, doc: "If false, acts on the last axis alone."}
        dtype: DType = float32
        weight_initializer: InitializerLike?
        bias_initializer: InitializerLike? = zeros
        in_units: {type: int, default: 0, min: 0}
    properties: &weight_and_bias
      weight: {type: Parameter, doc: The weight.}
      bias: {type: "Parameter?", doc: The bias.}
  Activation:
    doc: An activation function as a layer.
    runtime: gluon.layers.Activation
    extends: HybridBlock
    constructor: {inherits: true, params: {activation: ActivationType}}
  Dropout:
    doc: In training mode, zeroes this share of the elements and scales up the rest.
    runtime: gluon.layers.Dropout
    extends: HybridBlock
    constructor: {inherits: true, params: {rate: {type: float, min: 0, max: 1}, axes: "many<axis> = []"}}
  Flatten:
    doc: Turns each sample into a vector.
    runtime: gluon.layers.Flatten
    extends: HybridBlock
    constructor: {inherits: true}
  Embedding:
    doc: Looks up a row of its weight for each index.
    runtime: gluon.layers.Embedding
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        input_dim: {type: int, min: 1}
        output_dim: {type: int, min: 1}
        dtype: DType = float32
        weight_initializer: InitializerLike?
        sparse_grad: {type: bool, default: false, doc: Makes the gradient row_sparse.}
    properties:
      weight: {type: Parameter, doc: The table.}
  BatchNorm:
    doc: Normalizes each channel, over the batch in training mode and else by running statistics.
    runtime: gluon.layers.BatchNorm
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        axis: axis = 1
        momentum: float = 0.9
        epsilon: float = 1e-5
        center: {type: bool, default: true, doc: Whether beta is trained.}
        scale: {type: bool, default: true, doc: Whether gamma is used and trained.}
        use_global_stats: bool = false
        beta_initializer: InitializerLike? = zeros
        gamma_initializer: InitializerLike? = ones
        running_mean_initializer: InitializerLike? = zeros
        running_variance_initializer: InitializerLike? = ones
        in_channels: {type: int, default: 0, min: 0}
    properties:
      gamma: {type: Parameter, doc: The scale.}
      beta: {type: Parameter, doc: The shift.}
      running_mean: {type: Parameter, doc: The running mean.}
      running_var: {type: Parameter, doc: The running variance.}
  Conv1D:
    doc: A convolution over one axis. One number stands for every axis.
    runtime: gluon.spatial.Conv1D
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
        layout: &layout {type: "string?", doc: "Only the default, with channels before the spatial axes, is accepted."}
        activation: ActivationType?
        use_bias: bool = true
        weight_initializer: InitializerLike?
        bias_initializer: InitializerLike? = zeros
        in_channels: {type: int, default: 0, min: 0}
    properties: *weight_and_bias
  Conv2D:
    doc: A convolution over two axes. One number stands for every axis.
    runtime: gluon.spatial.Conv2D
    extends: HybridBlock
    constructor: *convolution
    properties: *weight_and_bias
  Conv3D:
    doc: A convolution over three axes. One number stands for every axis.
    runtime: gluon.spatial.Conv3D
    extends: HybridBlock
    constructor: *convolution
    properties: *weight_and_bias
  MaxPool1D:
    doc: The largest of each window over one axis. By default the windows do not overlap.
    runtime: gluon.spatial.MaxPool1D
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
    doc: The largest of each window over two axes. By default the windows do not overlap.
    runtime: gluon.spatial.MaxPool2D
    extends: HybridBlock
    constructor: *max_pooling
  MaxPool3D:
    doc: The largest of each window over three axes. By default the windows do not overlap.
    runtime: gluon.spatial.MaxPool3D
    extends: HybridBlock
    constructor: *max_pooling
  AvgPool1D:
    doc: The mean of each window over one axis. By default the windows do not overlap.
    runtime: gluon.spatial.AvgPool1D
    extends: HybridBlock
    constructor: &avg_pooling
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
    runtime: gluon.spatial.AvgPool2D
    extends: HybridBlock
    constructor: *avg_pooling
  AvgPool3D:
    doc: The mean of each window over three axes. By default the windows do not overlap.
    runtime: gluon.spatial.AvgPool3D
    extends: HybridBlock
    constructor: *avg_pooling
  GlobalMaxPool1D:
    doc: The largest of each channel over one axis.
    runtime: gluon.spatial.GlobalMaxPool1D
    extends: HybridBlock
    constructor: &global_pooling {inherits: true, params: {layout: *layout}}
  GlobalMaxPool2D:
    doc: The largest of each channel over two axes.
    runtime: gluon.spatial.GlobalMaxPool2D
    extends: HybridBlock
    constructor: *global_pooling
  GlobalMaxPool3D:
    doc: The largest of each channel over three axes.
    runtime: gluon.spatial.GlobalMaxPool3D
    extends: HybridBlock
    constructor: *global_pooling
  GlobalAvgPool1D:
    doc: The mean of each channel over one axis.
    runtime: gluon.spatial.GlobalAvgPool1D
    extends: HybridBlock
    constructor: *global_pooling
  GlobalAvgPool2D:
    doc: The mean of each channel over two axes.
    runtime: gluon.spatial.GlobalAvgPool2D
    extends: HybridBlock
    constructor: *global_pooling
  GlobalAvgPool3D:
    doc: The mean of each channel over three axes.
    runtime: gluon.spatial.GlobalAvgPool3D
    extends: HybridBlock
    constructor: *global_pooling
