enums:
  RecurrentMode:
    doc: The cell of a recurrent layer.
    values: [rnn_relu, rnn_tanh, lstm, gru]
  BlankLabel:
    doc: >-
      Which class is the blank. If it is the first, labels are padded with 0, and else with -1.
    values: [first, last]

operators:
  RNN:
    doc: >-
      Stacked recurrent layers over (time, batch, features), row-major. The vector of parameters
      holds the input and hidden weights of each layer and direction, then the biases in the same
      order. An LSTM's gates are input, forget, cell and output; a GRU's are reset, update and new.
    inputs:
      - data
      - parameters
      - {name: state, doc: "The first hidden states, one batch for each layer and direction."}
      - {name: state_cell, when: {mode: lstm}}
      - &lengths {name: sequence_length, when: {use_sequence_length: true}}
    params:
      state_size: {type: int, min: 1}
      num_layers: {type: int, min: 1}
      bidirectional: bool = false
      mode: RecurrentMode
      p: {type: float, default: 0, min: 0, max: 1, doc: The dropout between layers.}
      state_outputs: {type: bool, default: false, doc: Also return the last states.}
      projection_size: {type: "int?", min: 1, doc: The size to which an LSTM's output is projected.}
      lstm_state_clip_min: float?
      lstm_state_clip_max: float?
      lstm_state_clip_nan: {type: bool, default: false, doc: Clipping also removes NaN.}
      use_sequence_length: &use_lengths {type: bool, default: false, doc: Take the length of each sequence.}
    variable_outputs: true
    kernel: sequence.recurrent.RNN
    onnx: recurrent.rnn
    example:
      data: [[[1]], [[2]]]
      parameters: [1, 10, 0, 0]
      state: [[[0]]]
      state_size: 1
      num_layers: 1
      mode: rnn_relu
      result: [[[1]], [[12]]]

  _rnn_param_concat:
    doc: Concat, for the parameters of RNN. Inputs of unknown size get equal shares of the output.
    inputs: [{name: data, variadic: true}]
    count_param: num_args
    params: {dim: axis = 1}
    kernel: tensor.joining.ParameterConcat
    onnx: slicing.concat
    example: {data: [[1], [2, 3]], dim: 0, result: [1, 2, 3]}

  SequenceMask:
    doc: The data with value in place of the steps past each sequence's length.
    inputs: [data, *lengths]
    params:
      use_sequence_length: *use_lengths
      value: float = 0
      axis: &time {type: axis, default: 0, doc: "The axis of time, one of the two outermost. The other is the batch."}
    kernel: sequence.sequences.SequenceMask
    onnx: sequences.mask
    example: {data: [[1, 2], [3, 4]], sequence_length: [1, 2], use_sequence_length: true, result: [[1, 2], [0, 4]]}

  SequenceLast:
    doc: The last step of each sequence.
    inputs: [data, *lengths]
    params: {use_sequence_length: *use_lengths, axis: *time}
    kernel: sequence.sequences.SequenceLast
    onnx: sequences.last
    example: {data: [[1, 2], [3, 4]], sequence_length: [1, 2], use_sequence_length: true, result: [1, 4]}

  SequenceReverse:
    doc: Each sequence backwards. Its padding stays at the end.
    inputs: [data, *lengths]
    params: {use_sequence_length: *use_lengths, axis: *time}
    kernel: sequence.sequences.SequenceReverse
    onnx: sequences.reverse
    example: {data: [[1, 2], [3, 4]], sequence_length: [1, 2], use_sequence_length: true, result: [[1, 4], [3, 2]]}

  CTCLoss:
    doc: >-
      The connectionist temporal classification loss of each sample. The data holds scores before
      softmax, as (time, batch, class), row-major. Labels that do not fit in the time give 0.
    aliases: [ctc_loss, _contrib_CTCLoss, _contrib_ctc_loss]
    inputs:
      - data
      - label
      - {name: data_lengths, when: {use_data_lengths: true}}
      - {name: label_lengths, when: {use_label_lengths: true}}
    params:
      use_data_lengths: bool = false
      use_label_lengths: bool = false
      blank_label: BlankLabel = first
    kernel: sequence.ctc.CTCLoss
    through_host: true
    example: {data: [[[0, 0]]], label: [[1]], result: [0.6931472]}

  WarpCTC:
    doc: >-
      The softmax of each row of data, which holds all samples of one step after another. Its gradient is that
      of the CTC loss, for labels in which 0 is the blank and the padding.
    inputs: [data, label]
    params:
      label_length: {type: int, min: 1}
      input_length: {type: int, min: 1, doc: The number of steps.}
    kernel: sequence.ctc.WarpCTC
    onnx: activation.ctc_output
    through_host: true
    example: {data: [[0, 0]], label: [1], label_length: 1, input_length: 1, result: [[0.5, 0.5]]}

  _contrib_hawkesll:
    doc: >-
      The log-likelihood of each sequence of events under a Hawkes process, and the state at max_time. Each
      zero-based int32 mark has the intensity `lda + alpha * beta * state`, and its state grows by 1 at each
      of its events and decays at the rate beta. Only lda, alpha and beta get gradients, from the likelihood.
    inputs: [lda, alpha, beta, state, lags, marks, valid_length, max_time]
    outputs: [likelihood, last_state]
    kernel: sequence.hawkes.HawkesLikelihood
    through_host: true
    example: {lda: [[1]], alpha: [0], beta: [0], state: [[0]], lags: [[1]], marks: [[0]], valid_length: [1], max_time: [2],
      dtypes: [float32, float32, float32, float32, float32, int32], result: [[-2], [[1]]]}
