title: Custom operators
position: 7
rules:
  CO-1:
    title: Registering
    text: >
      A property class is used through its registered name, and an unknown name is an error.
      Settings reach it as strings. By default it has one input `data` and one output `output` like
      it.
  CO-2:
    title: Shapes and losses
    text: >
      `infer_shape` gives inputs, outputs and auxiliary states, and may complete the inputs. Without
      `need_top_grad` the operator is a loss, which needs no head gradient.
  CO-3:
    title: Forward and backward
    text: >
      Both write their results in place, as each request says. Auxiliary arrays last between calls,
      and follow the inputs under autograd. An input whose `grad_req` is `add` has the request `add`.
  CO-4:
    title: Exceptions
    text: >
      An exception in `forward` or `infer_shape` comes out of the call at once, as itself.
    difference: >
      MXNet turns it into its own error, possibly only when the result is read.
