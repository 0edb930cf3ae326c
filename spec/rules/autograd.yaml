title: Autograd
position: 8
rules:
  AG-1:
    title: Two flags
    text: >
      Recording and training begin off. `record` turns on both, or recording alone, `pause` turns
      both off, and `train_mode` and `predict_mode` set training. Scopes restore them. Dropout acts
      only in training, and divides by 1 - p.
  AG-2:
    title: Attached gradients
    text: >
      They begin as zeros. `backward` starts from ones unless told otherwise, sums all paths, writes
      or adds, and leaves alone what it does not reach.
  AG-3:
    title: The graph's life
    text: >
      `backward` frees the graph unless `retain_graph`. It is an error on a result with no graph,
      and so is writing in place, while recording, to an array that has a gradient attached or is a
      recorded result, or to a view of one.
  AG-4:
    title: Stopping and nesting
    text: >
      `detach`, `BlockGrad` and `attach_grad` on a result stop gradients. `autograd.grad` returns
      them without storing them, and with `create_graph` they can be differentiated, where the
      operator allows.
  AG-5:
    title: Gradients use the recorded values
    text: >
      Writing to an array after an operator was recorded on it, directly, through a view or by an
      update, does not change that operator's gradient.
    difference: >
      MXNet differentiates with the new values.
  AG-6:
    title: Copies and views stay in the graph
    text: >
      While recording, `nd.array`, `copy`, `copyto`, `astype` and `tostype` pass the gradient on. A
      recorded value that is written through a view reaches every array that shares those elements.
    difference: >
      In MXNet the gradient of a write through a view is lost.
