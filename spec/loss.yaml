namespace: gluon.loss
namespaces:
  gluon.loss:
    doc: Blocks that compare a prediction with a label. A further input weights the samples.
    python_includes: [loss_helpers]

enums:
  LabelFormat: {doc: "Whether labels are -1 and 1, or 0 and 1.", values: [signed, binary]}
  LabelLayout: {doc: The row-major order of the samples and the time steps., values: [NT, TN]}

objects:
  LossBlock:
    doc: The base of losses. Most give one value for each sample, the mean over its other axes.
    runtime: training.gluon.losses.Loss
    aliases: [Loss]
    extends: HybridBlock
    constructor: {inherits: true, params: {weight: "float?", batch_axis: axis = 0}}
    properties:
      weight: {type: "float?", aliases: [_weight], settable: true, doc: A factor for the whole loss.}
      batch_axis: {type: int, aliases: [_batch_axis], typing: dynamic, settable: true, doc: The axis of the samples.}
    methods:
      measure:
        doc: The loss of a prediction.
        params:
          pred: NDArray
          label: NDArray
          more: {type: list<NDArray>, default: [], doc: "Further inputs, such as the samples' weights."}
        returns: NDArray
        typing: static
  L2Loss:
    doc: Half the squared difference.
    runtime: training.gluon.losses.L2Loss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        weight: float? = 1
        batch_axis: axis = 0
  L1Loss:
    doc: The absolute difference.
    runtime: training.gluon.losses.L1Loss
    extends: LossBlock
    constructor: {inherits: true}
  HuberLoss:
    doc: The absolute difference, which becomes quadratic below `rho`.
    runtime: training.gluon.losses.HuberLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        rho: float = 1
  HingeLoss:
    doc: How far `pred * label` falls short of the margin. Labels are -1 or 1.
    runtime: training.gluon.losses.HingeLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        margin: float = 1
  SquaredHingeLoss:
    doc: The square of the hinge loss.
    runtime: training.gluon.losses.SquaredHingeLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        margin: float = 1
  LogisticLoss:
    doc: Computes `log(1 + exp(-pred * label))`.
    runtime: training.gluon.losses.LogisticLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        weight: float?
        batch_axis: axis = 0
        label_format: LabelFormat = signed
  SigmoidBinaryCrossEntropyLoss:
    doc: The cross-entropy of labels from 0 to 1. A fourth input weights the positive ones.
    runtime: training.gluon.losses.SigmoidBinaryCrossEntropyLoss
    extends: LossBlock
    aliases: [SigmoidBCELoss]
    constructor:
      inherits: true
      params:
        from_sigmoid: bool = false
  SoftmaxCrossEntropyLoss:
    doc: The cross-entropy of a softmax, with classes or whole distributions as labels.
    runtime: training.gluon.losses.SoftmaxCrossEntropyLoss
    extends: LossBlock
    aliases: [SoftmaxCELoss]
    constructor:
      inherits: true
      params:
        axis: axis = -1
        sparse_label: bool = true
        from_logits: {type: bool, default: false, doc: Whether `pred` holds log-probabilities already.}
  KLDivLoss:
    doc: The Kullback-Leibler divergence of `pred` from the distribution `label`, as a sum and not a mean.
    runtime: training.gluon.losses.KLDivLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        from_logits: {type: bool, default: true, doc: Whether `pred` holds log-probabilities already.}
        axis: axis = -1
  CTCLoss:
    doc: >
      Connectionist temporal classification. The blank is the last class, and -1 pads a label.
      Further inputs are the lengths of the predictions and of the labels.
    runtime: training.gluon.losses.CTCLoss
    extends: LossBlock
    constructor:
      params:
        layout: SequenceLayout = NTC
        label_layout: LabelLayout = NT
        weight: float?
        prefix: string?
        params: ParameterDict?
  TripletLoss:
    doc: The triplet loss, which wants `pred` nearer to its second input than to its third, by a margin.
    runtime: training.gluon.losses.TripletLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        margin: float = 1
  PoissonNLLLoss:
    doc: The negative log-likelihood of counts, as one mean over everything.
    runtime: training.gluon.losses.PoissonNLLLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        weight: float?
        from_logits: bool = true
        batch_axis: axis = 0
        compute_full: {type: bool, default: false, doc: Adds the term that depends only on the count.}
  CosineEmbeddingLoss:
    doc: Pulls two inputs together where a third is 1, and pushes them apart where it is -1.
    runtime: training.gluon.losses.CosineEmbeddingLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        weight: float?
        batch_axis: axis = 0
        margin: float = 0
  SDMLLoss:
    doc: Pulls each row of one input towards the same row of another, and away from the rest.
    runtime: training.gluon.losses.SDMLLoss
    extends: LossBlock
    constructor:
      inherits: true
      params:
        smoothing_parameter: float = 0.3
        weight: {type: "float?", default: 1, doc: "Accepted for compatibility, and has no effect."}
        batch_axis: axis = 0
