# `fresh` is the weighted input of one time step, and `carried` its weighted hidden state.
primitives:
  lstm_step:
    doc: The gates of one LSTM step.
    args:
      fresh: in
      carried: in
      old_cell: in
      hidden: out
      cell: out
      samples: int
      units: int
    launch: {threads: samples * units}
  lstm_step_backward:
    doc: The gradients of `lstm_step`. `of_gates` is that of both `fresh` and `carried`.
    args:
      fresh: in
      carried: in
      old_cell: in
      of_hidden: in
      of_cell: in
      of_gates: out
      of_old_cell: out
      samples: int
      units: int
    launch: {threads: samples * units}
  gru_step:
    doc: The gates of one GRU step.
    args: {fresh: in, carried: in, old_hidden: in, hidden: out, samples: int, units: int}
    launch: {threads: samples * units}
  gru_step_backward:
    doc: The gradients of `gru_step`.
    args:
      fresh: in
      carried: in
      old_hidden: in
      of_hidden: in
      of_fresh: out
      of_carried: out
      of_old_hidden: out
      samples: int
      units: int
    launch: {threads: samples * units}
