namespace: metric
namespaces:
  metric: {doc: Measures of how good predictions are., python_includes: [training.metrics]}

records:
  NamedValue: {doc: A metric's name and value., fields: {name: string, value: float}}

callbacks:
  MetricFunction: {doc: Scores one batch., params: {label: array, pred: array}, returns: float}
  MetricFactory: {doc: Makes a metric from its settings., params: {settings: "map<string, any>"}, returns: EvalMetric}

unions:
  MetricLike:
    doc: A metric, its name (such as `acc`, `ce` or `mse`), or a function that scores a batch.
    of: [EvalMetric, string, MetricFunction]

objects:
  EvalMetric:
    doc: The base of all metrics. A subclass overrides `update` to add to `sum_metric` and `num_inst`.
    runtime: training.metric.base.EvalMetric
    options: true
    copyable: true
    extensible: true
    constructor:
      params:
        name: string
        output_names: &outputs {type: "list<string>?", doc: The outputs of a module to look at; by default all.}
        label_names: &labels {type: "list<string>?", doc: The labels to look at; by default all.}
        settings: {type: "map<string, any>", keywords: true, doc: "What `get_config` records of a subclass. With `has_global_stats`, it adds to the global sum and count too."}
    attributes: [output_names, label_names]
    properties:
      name: {type: string, settable: true, doc: The name under which it is reported.}
      current_value: {type: float, doc: "The mean since the last reset, or NaN. Of several metrics, the first's."}
      sum_metric: {type: float, settable: true, doc: The sum of the scores so far.}
      num_inst: {type: int, settable: true, doc: The number of scores so far.}
      global_sum_metric: {type: float, settable: true, doc: "Like `sum_metric`, but `reset_local` keeps it."}
      global_num_inst: {type: int, settable: true, doc: "Like `num_inst`, but `reset_local` keeps it."}
    methods:
      update:
        doc: Adds one batch to the metric.
        params: {labels: "many<NDArray>?", preds: many<NDArray>}
        overridable: true
        mutates: true
      reset: {doc: Clears the accumulated scores., overridable: true, mutates: true}
      reset_local: {doc: Clears the scores but keeps the global ones., overridable: true, mutates: true}
      update_dict:
        doc: Adds one batch, of which it takes the arrays that `label_names` and `output_names` name.
        params: {label: "map<string, NDArray>", pred: "map<string, NDArray>"}
        overridable: true
        mutates: true
      get_global: {doc: "Like `get`, since the last full `reset`.", returns: any, typing: dynamic, overridable: true}
      get_global_name_value: {doc: "Like `get_name_value`, since the last full `reset`.", returns: list<NamedValue>, overridable: true}
      get_config: {doc: "Its class and settings, from whose JSON `create` makes it again.", returns: "map<string, any>", typing: dynamic, overridable: true}
      get:
        doc: The name and the value; for several metrics, a list of each.
        returns: any
        typing: dynamic
        overridable: true
      get_name_value: {doc: The name and value of each metric., returns: list<NamedValue>, overridable: true}
  Accuracy:
    doc: The fraction of samples whose largest prediction, the first on a tie, is at the label.
    runtime: training.metric.builtin.Accuracy
    extends: EvalMetric
    constructor: {params: {axis: axis = 1, name: string = accuracy, output_names: *outputs, label_names: *labels}}
    attributes: [axis]
  TopKAccuracy:
    doc: The fraction of samples whose label is among the `top_k` largest predictions.
    runtime: training.metric.builtin.TopKAccuracy
    extends: EvalMetric
    constructor: {params: {top_k: {type: int, default: 1, min: 1}, name: string = top_k_accuracy, output_names: *outputs, label_names: *labels}}
    attributes: [top_k]
  F1:
    doc: The F1 score of two classes; the mean over batches if `average` is `macro`, of all samples if `micro`.
    runtime: training.metric.pooled.F1
    extends: EvalMetric
    constructor: {params: {name: string = f1, output_names: "list<string>?", label_names: "list<string>?", average: string = macro}}
    attributes: [average]
  MCC:
    doc: Matthews's correlation of two classes, averaged as F1 is.
    runtime: training.metric.pooled.MCC
    extends: EvalMetric
    constructor: {params: {name: string = mcc, output_names: *outputs, label_names: *labels, average: string = macro}}
    attributes: [average]
  PCC:
    doc: Matthews's correlation of any number of classes, over all samples.
    runtime: training.metric.pooled.PCC
    extends: EvalMetric
    constructor: {params: {name: string = pcc, output_names: *outputs, label_names: *labels, has_global_stats: bool = true}}
  PearsonCorrelation:
    doc: The correlation of labels and predictions, averaged as F1 is.
    runtime: training.metric.pooled.PearsonCorrelation
    extends: EvalMetric
    constructor: {params: {name: string = pearsonr, output_names: *outputs, label_names: *labels, average: string = macro}}
    attributes: [average]
  CrossEntropy:
    doc: The mean of -ln(p + eps), where p is the probability given to the label.
    runtime: training.metric.builtin.CrossEntropy
    extends: EvalMetric
    constructor: {params: {eps: float = 1e-12, name: string = cross-entropy, output_names: *outputs, label_names: *labels}}
    attributes: [eps]
  NegativeLogLikelihood:
    doc: The cross-entropy under another name.
    runtime: training.metric.builtin.NegativeLogLikelihood
    extends: EvalMetric
    constructor: {params: {eps: float = 1e-12, name: string = nll-loss, output_names: *outputs, label_names: *labels}}
    attributes: [eps]
  Perplexity:
    doc: The exponential of the cross-entropy of the samples whose label is not `ignore_label`.
    runtime: training.metric.builtin.Perplexity
    extends: EvalMetric
    constructor: {params: {ignore_label: "int?", axis: axis = -1, name: string = perplexity, output_names: *outputs, label_names: *labels}}
    attributes: [ignore_label, axis]
  MAE:
    doc: The mean over batches of the mean absolute error.
    runtime: training.metric.builtin.MAE
    extends: EvalMetric
    constructor: {params: {name: string = mae, output_names: *outputs, label_names: *labels}}
  MSE:
    doc: The mean over batches of the mean squared error.
    runtime: training.metric.builtin.MSE
    extends: EvalMetric
    constructor: {params: {name: string = mse, output_names: *outputs, label_names: *labels}}
  RMSE:
    doc: The mean over batches of the root of the mean squared error.
    runtime: training.metric.builtin.RMSE
    extends: EvalMetric
    constructor: {params: {name: string = rmse, output_names: *outputs, label_names: *labels}}
  Loss:
    doc: The mean of the predictions, for outputs that are losses.
    runtime: training.metric.builtin.Loss
    extends: EvalMetric
    constructor: {params: {name: string = loss, output_names: *outputs, label_names: *labels}}
  TorchLoss:
    doc: The mean of losses, under the name that MXNet gives those of Torch.
    aliases: [Torch]
    runtime: training.metric.builtin.TorchLoss
    extends: Loss
    constructor: {params: {name: string = torch, output_names: *outputs, label_names: *labels}}
  CaffeLoss:
    doc: The mean of losses, under the name that MXNet gives those of Caffe.
    aliases: [Caffe]
    runtime: training.metric.builtin.CaffeLoss
    extends: Loss
    constructor: {params: {name: string = caffe, output_names: *outputs, label_names: *labels}}
  CustomMetric:
    doc: The mean over batches of a function. In Python and Perl it may give a sum and a count instead.
    runtime: training.metric.builtin.CustomMetric
    extends: EvalMetric
    constructor: {params: {feval: MetricFunction, name: {type: "string?", doc: "By default, a Python function's own name, and else `custom`."}, allow_extra_outputs: bool = false, output_names: *outputs, label_names: *labels}}
  CompositeEvalMetric:
    doc: Several metrics that see the same batches.
    runtime: training.metric.registry.CompositeEvalMetric
    extends: EvalMetric
    constructor: {params: {metrics: "list<MetricLike>?", name: string = composite, output_names: *outputs, label_names: *labels}}
    properties:
      metrics: {type: list<EvalMetric>, live: true, doc: The metrics.}
    methods:
      add: {doc: Appends a metric., params: {metric: MetricLike}, mutates: true}
      get_metric: {doc: One of the metrics., params: {index: index}, returns: EvalMetric}

functions:
  create:
    doc: Creates a metric with these settings. A list gives a composite metric.
    params: {metric: many<MetricLike>, settings: {type: "map<string, any>", keywords: true}}
    returns: EvalMetric
    runtime: training.metric.registry.create
  register:
    doc: Makes a metric of the host language available by name.
    params: {name: string, factory: MetricFactory}
    runtime: training.metric.registry.register
