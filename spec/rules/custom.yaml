title: Custom operators
position: 7
rules:
  CO-1:
    title: Registering
    text: >
      A `CustomOpProp` subclass is used through its registered name, and an unknown name is an
      error. Settings reach it as strings. By default it has one input `data` and one output
      `output`, of the same shape and dtype.
  CO-2:
    title: Shapes and losses
    text: >
      `infer_shape` returns the shapes of inputs, outputs and auxiliary states, and may fill in
      unknown input shapes. Without `need_top_grad` the operator is a loss, which needs no head
      gradient.
  CO-3:
    title: Forward and backward
    text: >
      Both write their results in place, as each `req` says. Auxiliary arrays persist between calls,
      and under autograd are passed after the inputs. An input whose `grad_req` is `add` has the
      `req` `add`.
  CO-4:
    title: Exceptions
    text: >
      An exception in `forward` or `infer_shape` propagates out of the call immediately, as the same
      exception.
    difference: >
      MXNet turns it into its own error, possibly only when the result is read.
