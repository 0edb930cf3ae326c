title: Autograd
position: 8
rules:
  AG-1:
    title: Recording and training modes
    text: >
      Recording and training are off at first. `record` turns on both, or recording alone, `pause`
      turns both off, and `train_mode` and `predict_mode` set training. Leaving a scope restores
      both. Dropout acts only in training, and divides the elements that it keeps by 1 - p.
  AG-2:
    title: Attached gradients
    text: >
      An attached gradient starts as zeros. `backward` uses ones as the output's gradient by
      default, and sums over all paths. It overwrites or adds to each gradient that it reaches, and
      leaves the others unchanged.
  AG-3:
    title: The graph's lifetime
    text: >
      `backward` frees the graph unless `retain_graph`. Calling it on a result with no graph is an
      error. So is writing in place, while recording, to an array that has a gradient attached or is
      a recorded result, or to a view of one.
  AG-4:
    title: Stopping gradients, and higher orders
    text: >
      `detach`, `BlockGrad` and `attach_grad` on a result stop gradients. `autograd.grad` returns
      gradients without storing them, and with `create_graph` they can be differentiated, where the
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
      While recording, `nd.array`, `copy`, `copyto`, `astype` and `tostype` propagate the gradient.
      A recorded value that is written through a view reaches every array that shares those
      elements.
    difference: >
      In MXNet the gradient of a write through a view is lost.
