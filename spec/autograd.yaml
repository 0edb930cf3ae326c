namespace: autograd
namespaces:
  autograd:
    doc: Gradients of computations that were recorded as they ran.
    python_includes: [custom_gradients]

callbacks:
  GradientFunction:
    doc: From the gradients of a computation's outputs to those of its inputs.
    params: {output_grads: list<NDArray>}
    returns: list<NDArray?>

functions:
  record:
    doc: Records the operators of a block of code, by default in training mode.
    params: {train_mode: bool = true}
    returns: scope
    runtime: array.autograd.modes.record
  pause:
    doc: Suspends recording for a block of code, and by default training mode too.
    params: {train_mode: bool = false}
    returns: scope
    runtime: array.autograd.modes.pause
  train_mode:
    doc: Runs a block of code in training mode, in which Dropout and BatchNorm act on the batch.
    returns: scope
    runtime: array.autograd.modes.train_mode
  predict_mode:
    doc: Runs a block of code outside training mode.
    returns: scope
    runtime: array.autograd.modes.predict_mode
  is_recording: {doc: Whether operators are being recorded., returns: bool, runtime: array.autograd.modes.is_recording}
  is_training: {doc: Whether operators run in training mode., returns: bool, runtime: array.autograd.modes.is_training}
  mark_variables:
    doc: Attaches the caller's own gradient arrays.
    params: {variables: many<NDArray>, gradients: many<NDArray>, grad_reqs: "many<GradReq> = [write]"}
    runtime: array.autograd.backward.mark_variables
  backward:
    doc: Writes the gradients of several recorded results at once.
    params:
      heads: many<NDArray>
      head_grads: many<NDArray?>?
      retain_graph: bool = false
      train_mode: bool = true
    runtime: array.autograd.backward.backward
  grad:
    doc: >
      Returns gradients and leaves the attached arrays alone. With `create_graph` they can be
      differentiated again, if they pass through elementwise operators only.
    params:
      heads: many<NDArray>
      variables: many<NDArray>
      head_grads: many<NDArray?>?
      retain_graph: bool?
      create_graph: bool = false
      train_mode: bool = true
    returns: list<NDArray>
    runtime: array.autograd.backward.grad
  record_custom:
    doc: Records that the outputs came from the inputs, with a gradient that the host computes. It returns them as recorded arrays.
    params: {name: string, inputs: list<NDArray>, outputs: list<NDArray>, backward: GradientFunction}
    returns: list<NDArray>
    support: true
    runtime: array.autograd.custom.record_custom
  recorded_graph:
    doc: The recorded computation of an array, as a graph.
    params: {array: NDArray}
    returns: Symbol
    support: true
    runtime: graph.from_tape.recorded_graph
