enums:
  LossNormalization:
    doc: "What a loss's gradient is divided by: nothing, the batch size, or the number of valid entries."
    values: ["null", batch, valid]

operators:
  SoftmaxOutput:
    doc: >-
      Softmax, whose gradient is that of the cross-entropy with label. The label holds zero-based
      class numbers, or probabilities in the shape of data.
    aliases: [Softmax]
    inputs: [data, label]
    params:
      grad_scale: &grad_scale {type: float, default: 1, doc: Multiplies the gradient.}
      ignore_label: {type: float, default: -1, doc: The label to ignore.}
      multi_output: {type: bool, default: false, doc: Classify each position by its channels.}
      use_ignore: {type: bool, default: false, doc: Give no gradient where the label is ignore_label.}
      preserve_shape: {type: bool, default: false, doc: The classes are on the last axis alone.}
      normalization: &normalization {type: LossNormalization, default: "null"}
      out_grad: {type: bool, default: false, doc: Multiply by the head gradient.}
      smooth_alpha: {type: float, default: 0, min: 0, max: 1, doc: "Label smoothing, as the probability that is spread over the other classes."}
    positional: [data]
    kernel: nn.losses.SoftmaxOutput
    onnx: activation.softmax_output
    example: {data: [[1, 1]], label: [0], result: [[0.5, 0.5]]}

  softmax_cross_entropy:
    doc: The cross-entropy of softmax with zero-based class numbers, summed over the batch.
    inputs: [data, label]
    positional: [data, label]
    kernel: nn.losses.SoftmaxCrossEntropy
    onnx: activation.softmax_cross_entropy
    example: {data: [[1, 1]], label: [0], result: [0.6931472]}

  LinearRegressionOutput:
    doc: The data, unchanged. Its gradient is its difference from label, divided by the number of outputs per sample.
    inputs: [data, label]
    params: {grad_scale: *grad_scale}
    positional: [data]
    kernel: nn.losses.LinearRegressionOutput
    onnx: activation.first
    example: {data: [[1, 2]], label: [[0, 0]], result: [[1, 2]]}

  LogisticRegressionOutput:
    doc: The sigmoid of data, whose gradient is that of the binary cross-entropy with label.
    inputs: [data, label]
    params: {grad_scale: *grad_scale}
    positional: [data]
    kernel: nn.losses.LogisticRegressionOutput
    onnx: activation.logistic_output
    example: {data: [[0]], label: [1], result: [[0.5]]}

  MAERegressionOutput:
    doc: The data, unchanged. Its gradient is that of each sample's mean absolute difference from label.
    inputs: [data, label]
    params: {grad_scale: *grad_scale}
    kernel: nn.losses.MAERegressionOutput
    onnx: activation.first
    example: {data: [[1, 2]], label: [[0, 0]], result: [[1, 2]]}

  MakeLoss:
    doc: >-
      The data, marked as a loss to minimize. Its gradient is grad_scale everywhere.
      Normalizing by batch divides it by the sizes of all axes but the innermost.
    aliases: [make_loss]
    inputs: [data]
    params:
      grad_scale: *grad_scale
      valid_thresh: {type: float, default: 0, doc: The elements above it are the valid ones.}
      normalization: *normalization
    kernel: nn.losses.MakeLoss
    onnx: activation.first
    example: {data: [1, 2], result: [1, 2]}

  SVMOutput:
    doc: The data, unchanged. Its gradient is that of the hinge loss of each class against the others.
    inputs: [data, label]
    params:
      margin: float = 1
      regularization_coefficient: *grad_scale
      use_linear: {type: bool, default: false, doc: Do not square the loss.}
    kernel: nn.losses.SVMOutput
    onnx: activation.first
    example: {data: [[1, 2]], label: [0], result: [[1, 2]]}

  IdentityAttachKLSparseReg:
    doc: The data, unchanged. Its gradient gains a KL sparsity penalty, which pulls each unit's moving average towards a target.
    inputs: [data, {name: moving_avg, auxiliary: true}]
    params: {sparseness_target: float = 0.1, penalty: float = 0.001, momentum: float = 0.9}
    kernel: nn.losses.SparsenessPenalty
    onnx: activation.first
    example: {data: [[0.5]], moving_avg: [0.5], result: [[0.5]]}
