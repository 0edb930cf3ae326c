namespace: gluon.nn

objects:
  BatchNorm:
    doc: Normalizes each channel, over the batch in training mode and else by running statistics.
    runtime: training.gluon.normalization.BatchNorm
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
  BatchNormReLU:
    doc: Batch normalization and then a ReLU.
    runtime: training.gluon.normalization.BatchNormReLU
    extends: BatchNorm
    constructor: {inherits: true}
  InstanceNorm:
    doc: Normalizes each channel of each sample.
    runtime: training.gluon.normalization.InstanceNorm
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        axis: axis = 1
        epsilon: float = 1e-5
        center: {type: bool, default: true, doc: Whether beta is trained.}
        scale: {type: bool, default: false, doc: Whether gamma is trained.}
        beta_initializer: InitializerLike? = zeros
        gamma_initializer: InitializerLike? = ones
        in_channels: {type: int, default: 0, min: 0}
    properties: &affine
      gamma: {type: Parameter, doc: The scale.}
      beta: {type: Parameter, doc: The shift.}
  LayerNorm:
    doc: Normalizes along one axis.
    runtime: training.gluon.normalization.LayerNorm
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        axis: axis = -1
        epsilon: float = 1e-5
        center: {type: bool, default: true, doc: Whether beta is trained.}
        scale: {type: bool, default: true, doc: Whether gamma is trained.}
        beta_initializer: InitializerLike? = zeros
        gamma_initializer: InitializerLike? = ones
        in_channels: {type: int, default: 0, min: 0}
    properties: *affine
  GroupNorm:
    doc: Normalizes each group of channels of each sample, with one scale and shift for a group.
    runtime: training.gluon.normalization.GroupNorm
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        num_groups: {type: int, default: 1, min: 1}
        epsilon: float = 1e-5
        center: {type: bool, default: true, doc: Whether beta is trained.}
        scale: {type: bool, default: true, doc: Whether gamma is trained.}
        beta_initializer: InitializerLike? = zeros
        gamma_initializer: InitializerLike? = ones
    properties: *affine
