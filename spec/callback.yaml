namespace: callback
namespaces:
  callback: {doc: Callbacks that `fit` and `score` call after a batch or an epoch., python_includes: [training.callbacks]}

callbacks:
  BatchEndFunction: {doc: Runs after a batch., params: {param: BatchEndParam}}
  EpochEndFunction:
    doc: Runs after an epoch.
    params: {epoch: int, symbol: Symbol, arg_params: "map<string, NDArray>", aux_params: "map<string, NDArray>"}

unions:
  BatchEndHook: {doc: A speedometer or a function., of: [Speedometer, BatchEndFunction]}
  EpochEndHook: {doc: A checkpointer or a function., of: [Checkpointer, EpochEndFunction]}

objects:
  BatchEndParam:
    doc: The progress that a batch callback receives.
    runtime: training.module.callbacks.BatchEndParam
    constructor: {params: {epoch: int, nbatch: int, eval_metric: "EvalMetric?", locals: "any?"}}
    properties:
      epoch: {type: int, doc: "The epoch, counted from 0."}
      nbatch: {type: int, doc: "The batch within it, counted from 0."}
      eval_metric: {type: "EvalMetric?", doc: The metric so far.}
      locals: {type: "any?", doc: Extra values for callbacks. `fit` and `score` pass none.}
  Speedometer:
    doc: Logs the speed and the metric every `frequent` batches, and by default then restarts the metric's window.
    runtime: training.module.callbacks.Speedometer
    copyable: true
    extensible: true
    constructor:
      params: {batch_size: int, frequent: {type: int, default: 50, min: 1}, auto_reset: bool = true}
    attributes: [batch_size, frequent, auto_reset]
    methods:
      report: {doc: Is called after each batch., params: {param: BatchEndParam}, call_operator: true, mutates: true, overridable: true}
  Checkpointer:
    doc: Saves a checkpoint at the end of some epochs, under the next epoch's number.
    runtime: training.module.callbacks.Checkpointer
    methods:
      save:
        doc: Is called after each epoch.
        params: {epoch: int, symbol: "Symbol?", arg_params: "map<string, NDArray>?", aux_params: "map<string, NDArray>?"}
        call_operator: true

functions:
  do_checkpoint:
    doc: Saves the graph and the parameters every `period` epochs.
    params: {prefix: path, period: int = 1}
    returns: Checkpointer
    runtime: training.module.callbacks.do_checkpoint
  module_checkpoint:
    doc: Saves a module every `period` epochs, if asked with its optimizer states.
    params: {mod: Module, prefix: path, period: int = 1, save_optimizer_states: bool = false}
    returns: Checkpointer
    runtime: training.module.callbacks.module_checkpoint
