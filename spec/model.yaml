namespace: model
namespaces:
  model:
    doc: Checkpoints, which are `PREFIX-symbol.json` and `PREFIX-0001.params` in MXNet's formats.
    reexports: [BatchEndParam]
    python_includes: [training.feed_forward]

records:
  ModelParams:
    doc: A model's values by name.
    fields: {arg_params: "map<string, NDArray>", aux_params: "map<string, NDArray>"}
  Checkpoint:
    doc: A graph and its values by name.
    fields: {symbol: Symbol, arg_params: "map<string, NDArray>", aux_params: "map<string, NDArray>"}

functions:
  save_checkpoint:
    doc: Writes the graph, if there is one, and the values.
    params:
      prefix: path
      epoch: &epoch {type: int, min: 0}
      symbol: Symbol?
      arg_params: map<string, NDArray>?
      aux_params: map<string, NDArray>?
    runtime: training.module.checkpoint.save_checkpoint
    long_running: true
  load_checkpoint:
    doc: Reads the graph and the values.
    params: {prefix: path, epoch: *epoch}
    returns: Checkpoint
    spread: true
    runtime: training.module.checkpoint.load_checkpoint
    long_running: true
  load_params:
    doc: Reads the values alone.
    params: {prefix: path, epoch: *epoch}
    returns: ModelParams
    spread: true
    runtime: training.module.checkpoint.load_params
