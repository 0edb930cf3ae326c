namespace: gluon.contrib.nn
namespaces:
  gluon.contrib: {doc: Gluon's contrib modules.}
  gluon.contrib.nn: {doc: Less common layers., python_submodules: [basic_layers]}
  gluon.contrib.cnn: {doc: Convolutions that learn where to look., python_submodules: [conv_layers]}

objects:
  Concurrent:
    doc: Blocks that get the same input. Their outputs are concatenated along an axis.
    runtime: training.gluon.containers.Concurrent
    extends: Sequential
    constructor: {inherits: true, params: {axis: axis = -1}}
    properties:
      axis: {type: axis, support: true, doc: The axis along which the outputs are concatenated.}
  HybridConcurrent:
    doc: Hybrid blocks that get the same input. Their outputs are concatenated along an axis.
    runtime: training.gluon.containers.HybridConcurrent
    extends: HybridSequential
    constructor: {inherits: true, params: {axis: axis = -1}}
  Identity:
    doc: Returns its input.
    runtime: training.gluon.layers.Identity
    extends: HybridBlock
    constructor: {inherits: true}
  SparseEmbedding:
    doc: An embedding whose weight is row_sparse, and whose rows come from its trainer's store.
    runtime: training.gluon.contrib_layers.SparseEmbedding
    extends: Block
    constructor:
      inherits: true
      params:
        input_dim: {type: int, min: 1}
        output_dim: {type: int, min: 1}
        dtype: DType = float32
        weight_initializer: InitializerLike?
    properties:
      weight: {type: Parameter, doc: The table.}
  SyncBatchNorm:
    doc: BatchNorm for networks that were trained on several devices. Training needs `num_devices` to be 1.
    runtime: training.gluon.normalization.SyncBatchNorm
    extends: BatchNorm
    constructor:
      inherits: true
      params:
        in_channels: {type: int, default: 0, min: 0}
        num_devices: {type: "int?", min: 1, doc: "By default the number of GPUs, or else 1."}
        momentum: float = 0.9
        epsilon: float = 1e-5
        center: bool = true
        scale: bool = true
        use_global_stats: bool = false
        beta_initializer: InitializerLike? = zeros
        gamma_initializer: InitializerLike? = ones
        running_mean_initializer: InitializerLike? = zeros
        running_variance_initializer: InitializerLike? = ones
  PixelShuffle1D:
    doc: Enlarges one axis by a factor, with elements from the channels.
    runtime: training.gluon.contrib_layers.PixelShuffle1D
    extends: HybridBlock
    constructor: &shuffle {inherits: true, params: {factor: {type: shape, min: 1}}}
  PixelShuffle2D:
    doc: Enlarges two axes by a factor, with elements from the channels.
    runtime: training.gluon.contrib_layers.PixelShuffle2D
    extends: HybridBlock
    constructor: *shuffle
  PixelShuffle3D:
    doc: Enlarges three axes by a factor, with elements from the channels.
    runtime: training.gluon.contrib_layers.PixelShuffle3D
    extends: HybridBlock
    constructor: *shuffle
  DeformableConvolution:
    namespace: gluon.contrib.cnn
    doc: A convolution over two axes whose taps are displaced by offsets, which another convolution computes.
    runtime: training.gluon.contrib_layers.DeformableConvolution
    extends: HybridBlock
    constructor: &deformable
      inherits: true
      params:
        channels: {type: int, min: 1}
        kernel_size: shape = [1]
        strides: shape = [1]
        padding: shape = [0]
        dilation: shape = [1]
        groups: {type: int, default: 1, min: 1}
        num_deformable_group: {type: int, default: 1, min: 1, doc: The groups of channels with offsets of their own.}
        layout: {type: "string?", doc: Only NCHW is accepted.}
        use_bias: bool = true
        in_channels: {type: int, default: 0, min: 0}
        activation: ActivationType?
        weight_initializer: InitializerLike?
        bias_initializer: InitializerLike? = zeros
        offset_weight_initializer: InitializerLike? = zeros
        offset_bias_initializer: InitializerLike? = zeros
        offset_use_bias: bool = true
  ModulatedDeformableConvolution:
    namespace: gluon.contrib.cnn
    doc: A deformable convolution that also learns a weight from 0 to 2 for each tap.
    runtime: training.gluon.contrib_layers.ModulatedDeformableConvolution
    extends: HybridBlock
    constructor: *deformable
