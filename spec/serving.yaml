namespace: serving
namespaces:
  serving:
    doc: Trained models that answer requests from many threads at once.
    targets: [csharp, haskell]

objects:
  Predictor:
    doc: A graph with fixed weights, in inference mode. Any number of threads may call it at once, with any batch size.
    runtime: training.module.predictor.Predictor
    constructor:
      doc: Copies the weights, so later training does not change its answers.
      params:
        symbol: Symbol
        arg_params: map<string, NDArray>
        aux_params: map<string, NDArray>?
        input_names: &inputs {type: many<string>, default: [data], doc: "The variables that each call gives. The labels of loss layers need no value."}
        ctx: &ctx {type: "Context?", doc: By default the current context.}
    properties:
      input_names: {type: list<string>, doc: The names of the inputs.}
      output_names: {type: list<string>, doc: The names of the outputs.}
    methods:
      load:
        static: true
        doc: Reads a checkpoint, or a hybrid block that was exported.
        params: {prefix: path, epoch: {type: int, default: 0, min: 0}, input_names: *inputs, ctx: *ctx}
        returns: Predictor
        long_running: true
      from_bytes:
        static: true
        doc: Reads the contents of a checkpoint's two files.
        params: {symbol_json: bytes, params: bytes, input_names: *inputs, ctx: *ctx}
        returns: Predictor
      predict:
        doc: A new array with the output of a graph that has one input and one output.
        params: {data: ArrayLike}
        returns: NDArray
      predict_many:
        doc: A new array for each output, from the inputs by name.
        params: {inputs: "map<string, ArrayLike>"}
        returns: list<NDArray>
