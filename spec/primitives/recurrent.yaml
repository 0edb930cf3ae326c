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

  # A whole sweep of an LSTM if it has `cells`, of a GRU if it has `carried`, and otherwise of a plain
  # cell with the activation. `hiddens` and `cells` have the initial state and then that after each step.
  sweep:
    doc: >-
      `gates` has the weighted inputs, and gets the activated gates. For a GRU, `carried` gets the
      weighted hidden state of the third gate.
    args:
      gates: out
      hiddens: out
      cells: out?
      carried: out?
      weight: in
      bias: in
      steps: int
      samples: int
      units: int
      activation: activation
  sweep_backward:
    doc: >-
      The gradients of `sweep`. `of_hidden` and `of_cell` have those of the last states, and get those
      of the initial ones. Except for a GRU, `of_carried` is `of_fresh`.
    args:
      of_output: in
      gates: in
      hiddens: in
      cells: in?
      carried: in?
      weight: in
      of_fresh: out
      of_carried: out
      of_hidden: out
      of_cell: out?
      steps: int
      samples: int
      units: int
      activation: activation
