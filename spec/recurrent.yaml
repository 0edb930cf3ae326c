namespace: gluon.rnn
namespaces:
  gluon.rnn:
    doc: Recurrent layers, which take a whole sequence, and cells, which take one step.
    python_includes: [cell_helpers]
    python_submodules: [rnn_cell, rnn_layer]

enums:
  SequenceLayout: {doc: "The row-major order of the time steps, the samples and the channels.", values: [TNC, NTC]}
  RecurrentActivation: {doc: The function of a plain recurrent layer., values: [relu, tanh]}

records:
  Stepped: {doc: An output and the states after it., fields: {output: NDArray, states: list<NDArray>}}
  SteppedGraph: {doc: The graphs of an output and of the states after it., fields: {output: Symbol, states: list<Symbol>}}
  Unrolled: {doc: The outputs of all steps and the states after the last., fields: {outputs: any, states: list<any>}}

objects:
  RecurrentBlock:
    doc: A block that takes states beside its input, and returns new ones beside its output.
    runtime: training.gluon.recurrent.base.RecurrentBlock
    extends: HybridBlock
    constructor: {inherits: true}
    methods:
      state_info:
        doc: For each state, its `shape` and its `__layout__`.
        params: &batch {batch_size: {type: int, default: 0, min: 0}}
        returns: list<map<string, any>>
        typing: dynamic
        overridable: true
      state_shapes: {doc: The shape of each state., params: *batch, returns: list<shape>, typing: static, overridable: true}
      begin_state:
        doc: States of zeros for the first step.
        params: {batch_size: {type: int, min: 1}, ctx: "Context?", dtype: "DType?"}
        returns: list<NDArray>
        overridable: true
      reset: {doc: Resets the block before another sequence., mutates: true, overridable: true}
      call_with_states:
        doc: Runs the block from the given states.
        params: {x: NDArray, states: list<NDArray>}
        returns: Stepped
        spread: true
        typing: static

  RNN:
    doc: Layers of plain recurrent units. Without states it starts from zeros, and returns only its output.
    runtime: training.gluon.recurrent.fused.RNN
    extends: RecurrentBlock
    constructor:
      params:
        hidden_size: &size {type: int, min: 1}
        num_layers: &layers {type: int, default: 1, min: 1}
        activation: RecurrentActivation = relu
        layout: SequenceLayout = TNC
        dropout: &between {type: float, default: 0, min: 0, max: 1, doc: Applied between layers.}
        bidirectional: bool = false
        i2h_weight_initializer: InitializerLike?
        h2h_weight_initializer: InitializerLike?
        i2h_bias_initializer: InitializerLike? = zeros
        h2h_bias_initializer: InitializerLike? = zeros
        input_size: &inputs {type: int, default: 0, min: 0, doc: "If 0, it is inferred in the first forward pass."}
        dtype: DType = float32
        prefix: string?
        params: ParameterDict?
        use_sequence_length: &lengths {type: bool, default: false, doc: "Each sample's length then follows the states, or the input if there are none."}
    methods: &unfuse
      unfuse: {doc: A stack of cells that share the layer's parameters., returns: RecurrentCell, typing: dynamic, support: true}
  LSTM:
    doc: Layers of long short-term memory. Without states it starts from zeros, and returns only its output.
    runtime: training.gluon.recurrent.fused.LSTM
    extends: RecurrentBlock
    constructor:
      params:
        hidden_size: *size
        num_layers: *layers
        layout: SequenceLayout = TNC
        dropout: *between
        bidirectional: bool = false
        input_size: *inputs
        i2h_weight_initializer: InitializerLike?
        h2h_weight_initializer: InitializerLike?
        i2h_bias_initializer: InitializerLike? = zeros
        h2h_bias_initializer: InitializerLike? = zeros
        projection_size: {type: "int?", min: 1, doc: Projects each output down to this size.}
        h2r_weight_initializer: InitializerLike?
        state_clip_min: float?
        state_clip_max: float?
        state_clip_nan: bool = false
        dtype: DType = float32
        prefix: string?
        params: ParameterDict?
        use_sequence_length: *lengths
    methods: *unfuse
  GRU:
    doc: Layers of gated recurrent units. Without states it starts from zeros, and returns only its output.
    runtime: training.gluon.recurrent.fused.GRU
    extends: RecurrentBlock
    constructor:
      params:
        hidden_size: *size
        num_layers: *layers
        layout: SequenceLayout = TNC
        dropout: *between
        bidirectional: bool = false
        input_size: *inputs
        i2h_weight_initializer: InitializerLike?
        h2h_weight_initializer: InitializerLike?
        i2h_bias_initializer: InitializerLike? = zeros
        h2h_bias_initializer: InitializerLike? = zeros
        dtype: DType = float32
        prefix: string?
        params: ParameterDict?
        use_sequence_length: *lengths
    methods: *unfuse

  RecurrentCell:
    doc: One time step. A subclass describes its states, and computes an output and new states.
    runtime: training.gluon.recurrent.cells.RecurrentCell
    extends: RecurrentBlock
    aliases: [HybridRecurrentCell]
    constructor: {inherits: true}
    methods:
      unroll:
        doc: Runs `length` steps, on one array or symbol or on a list with one for each step.
        params:
          length: *size
          inputs: any
          begin_state: {type: "any?", doc: Zeros by default.}
          layout: SequenceLayout = NTC
          merge_outputs: {type: "bool?", doc: Whether to stack the outputs. By default only with `valid_length`.}
          valid_length: {type: "any?", doc: The number of steps of each sample. Later outputs are zero.}
        returns: Unrolled
        spread: true
        located: true
        typing: dynamic
        overridable: true
      unroll_array:
        spelled: unroll
        doc: Runs every step of a sequence, and stacks the outputs.
        params:
          inputs: NDArray
          begin_state: {type: "list<NDArray>?", doc: Zeros by default.}
          layout: SequenceLayout = NTC
          valid_length: {type: "NDArray?", doc: The number of steps of each sample. Later outputs are zero.}
        returns: Stepped
        spread: true
        typing: static
        overridable: true
      unroll_graph:
        doc: Builds the graph of `length` steps, and stacks the outputs.
        params:
          length: *size
          inputs: Symbol
          begin_state: {type: "list<Symbol>?", doc: Zeros by default.}
          layout: SequenceLayout = NTC
          valid_length: {type: "Symbol?", doc: The number of steps of each sample. Later outputs are zero.}
        returns: SteppedGraph
        spread: true
        located: true
        typing: static
  RNNCell:
    doc: One step of plain recurrent units.
    runtime: training.gluon.recurrent.gated.RNNCell
    extends: RecurrentCell
    constructor:
      inherits: true
      params:
        hidden_size: *size
        activation: ActivationType = tanh
        i2h_weight_initializer: InitializerLike?
        h2h_weight_initializer: InitializerLike?
        i2h_bias_initializer: InitializerLike? = zeros
        h2h_bias_initializer: InitializerLike? = zeros
        input_size: *inputs
  LSTMCell:
    doc: One step of long short-term memory. Its states are the output and the memory.
    runtime: training.gluon.recurrent.gated.LSTMCell
    extends: RecurrentCell
    constructor:
      params:
        hidden_size: *size
        i2h_weight_initializer: InitializerLike?
        h2h_weight_initializer: InitializerLike?
        i2h_bias_initializer: InitializerLike? = zeros
        h2h_bias_initializer: InitializerLike? = zeros
        input_size: *inputs
        prefix: string?
        params: ParameterDict?
        activation: ActivationType = tanh
        recurrent_activation: {type: ActivationType, default: sigmoid, doc: The activation of the gates.}
  GRUCell:
    doc: One step of gated recurrent units.
    runtime: training.gluon.recurrent.gated.GRUCell
    extends: RecurrentCell
    constructor:
      inherits: true
      params:
        hidden_size: *size
        i2h_weight_initializer: InitializerLike?
        h2h_weight_initializer: InitializerLike?
        i2h_bias_initializer: InitializerLike? = zeros
        h2h_bias_initializer: InitializerLike? = zeros
        input_size: *inputs
  DropoutCell:
    doc: Dropout between stacked cells.
    runtime: training.gluon.recurrent.cells.DropoutCell
    extends: RecurrentCell
    constructor: {inherits: true, params: {rate: {type: float, min: 0, max: 1}, axes: "many<axis> = []"}}
  SequentialRNNCell:
    doc: A stack of cells, each of which takes the output of the one before.
    runtime: training.gluon.recurrent.compound.SequentialRNNCell
    extends: RecurrentCell
    constructor: {inherits: true}
    methods:
      add: {doc: Appends a cell., params: {cell: RecurrentCell}, mutates: true}
  HybridSequentialRNNCell:
    doc: A stack of cells under MXNet's other name, which gives its parameters another prefix.
    runtime: training.gluon.recurrent.compound.HybridSequentialRNNCell
    extends: SequentialRNNCell
    constructor: {inherits: true}
  BidirectionalCell:
    doc: One cell reads a sequence forwards and one backwards, and their outputs are concatenated. It can only be unrolled.
    runtime: training.gluon.recurrent.compound.BidirectionalCell
    extends: RecurrentCell
    constructor: {params: {l_cell: RecurrentCell, r_cell: RecurrentCell, output_prefix: string = bi_}}
  ModifierCell:
    doc: The base of cells that change what another does. It has that cell's states and parameters.
    runtime: training.gluon.recurrent.modifiers.ModifierCell
    extends: RecurrentCell
    constructor:
      params:
        base_cell: RecurrentCell
        suffix: {type: "string?", doc: What its prefix adds to the base cell's. By default the class's name in lower case.}
    properties:
      base_cell: {type: RecurrentCell, doc: The cell that it modifies.}
  ResidualCell:
    doc: Adds a cell's input to its output.
    runtime: training.gluon.recurrent.modifiers.ResidualCell
    extends: ModifierCell
    constructor: {params: {base_cell: RecurrentCell}}
  ZoneoutCell:
    doc: In training mode, keeps these fractions of a cell's output and states from the step before.
    runtime: training.gluon.recurrent.modifiers.ZoneoutCell
    extends: ModifierCell
    constructor:
      params:
        base_cell: RecurrentCell
        zoneout_outputs: &share {type: float, default: 0, min: 0, max: 1}
        zoneout_states: *share
