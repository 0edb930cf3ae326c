namespace: gluon.contrib.rnn
namespaces:
  gluon.contrib.rnn:
    doc: Less common recurrent cells.
    python_includes: [dynamic_unrolling]
    python_submodules: [conv_rnn_cell, rnn_cell]

objects:
  VariationalDropoutCell:
    doc: Dropout around a cell, with the same masks at every step until it is reset.
    runtime: training.gluon.recurrent.modifiers.VariationalDropoutCell
    extends: ModifierCell
    constructor:
      params:
        base_cell: RecurrentCell
        drop_inputs: &share {type: float, default: 0, min: 0, max: 1}
        drop_states: {type: float, default: 0, min: 0, max: 1, doc: Applied to the first state alone.}
        drop_outputs: *share
  LSTMPCell:
    doc: One step of long short-term memory, whose output is projected to another size.
    runtime: training.gluon.recurrent.gated.LSTMPCell
    extends: RecurrentCell
    constructor:
      inherits: true
      params:
        hidden_size: &size {type: int, min: 1}
        projection_size: *size
        i2h_weight_initializer: InitializerLike?
        h2h_weight_initializer: InitializerLike?
        h2r_weight_initializer: InitializerLike?
        i2h_bias_initializer: InitializerLike? = zeros
        h2h_bias_initializer: InitializerLike? = zeros
        input_size: {type: int, default: 0, min: 0, doc: "If 0, it is inferred in the first forward pass."}
  Conv1DRNNCell:
    doc: One step of plain recurrent units, with convolutions over one axis.
    runtime: training.gluon.recurrent.convolutional.Conv1DRNNCell
    extends: RecurrentCell
    constructor: &convolutional
      inherits: true
      params:
        input_shape: {type: shape, doc: The shape of one sample at one step.}
        hidden_channels: *size
        i2h_kernel: shape
        h2h_kernel: {type: shape, doc: Each size must be odd.}
        i2h_pad: shape = [0]
        i2h_dilate: shape = [1]
        h2h_dilate: shape = [1]
        i2h_weight_initializer: InitializerLike?
        h2h_weight_initializer: InitializerLike?
        i2h_bias_initializer: InitializerLike? = zeros
        h2h_bias_initializer: InitializerLike? = zeros
        conv_layout: {type: "string?", doc: "The row-major order of the axes, such as NCHW or NHWC. By default the channels follow the batch."}
        activation: ActivationType = tanh
  Conv2DRNNCell:
    doc: One step of plain recurrent units, with convolutions over two axes.
    runtime: training.gluon.recurrent.convolutional.Conv2DRNNCell
    extends: RecurrentCell
    constructor: *convolutional
  Conv3DRNNCell:
    doc: One step of plain recurrent units, with convolutions over three axes.
    runtime: training.gluon.recurrent.convolutional.Conv3DRNNCell
    extends: RecurrentCell
    constructor: *convolutional
  Conv1DLSTMCell:
    doc: One step of long short-term memory, with convolutions over one axis.
    runtime: training.gluon.recurrent.convolutional.Conv1DLSTMCell
    extends: RecurrentCell
    constructor: *convolutional
  Conv2DLSTMCell:
    doc: One step of long short-term memory, with convolutions over two axes.
    runtime: training.gluon.recurrent.convolutional.Conv2DLSTMCell
    extends: RecurrentCell
    constructor: *convolutional
  Conv3DLSTMCell:
    doc: One step of long short-term memory, with convolutions over three axes.
    runtime: training.gluon.recurrent.convolutional.Conv3DLSTMCell
    extends: RecurrentCell
    constructor: *convolutional
  Conv1DGRUCell:
    doc: One step of gated recurrent units, with convolutions over one axis.
    runtime: training.gluon.recurrent.convolutional.Conv1DGRUCell
    extends: RecurrentCell
    constructor: *convolutional
  Conv2DGRUCell:
    doc: One step of gated recurrent units, with convolutions over two axes.
    runtime: training.gluon.recurrent.convolutional.Conv2DGRUCell
    extends: RecurrentCell
    constructor: *convolutional
  Conv3DGRUCell:
    doc: One step of gated recurrent units, with convolutions over three axes.
    runtime: training.gluon.recurrent.convolutional.Conv3DGRUCell
    extends: RecurrentCell
    constructor: *convolutional
