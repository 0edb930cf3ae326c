namespace: metric
namespaces:
  metric: {doc: Measures of how good predictions are.}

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
    copyable: true
    extensible: true
    constructor:
      params:
        name: string
        output_names: {type: "list<string>?", doc: The outputs of a module to look at; by default all.}
        label_names: {type: "list<string>?", doc: The labels to look at; by default all.}
    attributes: [output_names, label_names]
    properties:
      name: {type: string, settable: true, doc: The name under which it is reported.}
      current_value: {type: float, doc: "The mean since the last reset, or NaN. Of several metrics, the first's."}
      sum_metric: {type: float, settable: true, doc: The sum of the scores so far.}
      num_inst: {type: int, settable: true, doc: The number of scores so far.}
    methods:
      update:
        doc: Adds one batch to the metric.
        params: {labels: "many<NDArray>?", preds: many<NDArray>}
        overridable: true
        mutates: true
      reset: {doc: Clears the accumulated scores., overridable: true, mutates: true}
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
    constructor: {inherits: true, params: {axis: axis = 1, name: string = accuracy}}
    attributes: [axis]
  TopKAccuracy:
    doc: The fraction of samples whose label is among the `top_k` largest predictions.
    runtime: training.metric.builtin.TopKAccuracy
    extends: EvalMetric
    constructor: {inherits: true, params: {top_k: {type: int, default: 1, min: 1}, name: string = top_k_accuracy}}
    attributes: [top_k]
  F1:
    doc: The F1 score of two classes; the mean over batches if `average` is `macro`, of all samples if `micro`.
    runtime: training.metric.builtin.F1
    extends: EvalMetric
    constructor: {params: {name: string = f1, output_names: "list<string>?", label_names: "list<string>?", average: string = macro}}
    attributes: [average]
  CrossEntropy:
    doc: The mean of -ln(p + eps), where p is the probability given to the label.
    runtime: training.metric.builtin.CrossEntropy
    extends: EvalMetric
    constructor: {inherits: true, params: {eps: float = 1e-12, name: string = cross-entropy}}
    attributes: [eps]
  NegativeLogLikelihood:
    doc: The cross-entropy under another name.
    runtime: training.metric.builtin.NegativeLogLikelihood
    extends: EvalMetric
    constructor: {inherits: true, params: {eps: float = 1e-12, name: string = nll-loss}}
    attributes: [eps]
  Perplexity:
    doc: The exponential of the cross-entropy of the samples whose label is not `ignore_label`.
    runtime: training.metric.builtin.Perplexity
    extends: EvalMetric
    constructor: {inherits: true, params: {ignore_label: "int?", axis: axis = -1, name: string = perplexity}}
    attributes: [ignore_label, axis]
  MAE:
    doc: The mean over batches of the mean absolute error.
    runtime: training.metric.builtin.MAE
    extends: EvalMetric
    constructor: {inherits: true, params: {name: string = mae}}
  MSE:
    doc: The mean over batches of the mean squared error.
    runtime: training.metric.builtin.MSE
    extends: EvalMetric
    constructor: {inherits: true, params: {name: string = mse}}
  RMSE:
    doc: The mean over batches of the root of the mean squared error.
    runtime: training.metric.builtin.RMSE
    extends: EvalMetric
    constructor: {inherits: true, params: {name: string = rmse}}
  Loss:
    doc: The mean of the predictions, for outputs that are losses.
    runtime: training.metric.builtin.Loss
    extends: EvalMetric
    constructor: {inherits: true, params: {name: string = loss}}
  CustomMetric:
    doc: The mean over batches of a function.
    runtime: training.metric.builtin.CustomMetric
    extends: EvalMetric
    constructor: {inherits: true, params: {feval: MetricFunction, name: string = custom, allow_extra_outputs: bool = false}}
  CompositeEvalMetric:
    doc: Several metrics that see the same batches.
    runtime: training.metric.registry.CompositeEvalMetric
    extends: EvalMetric
    constructor: {inherits: true, params: {metrics: "list<MetricLike>?", name: string = composite}}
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
