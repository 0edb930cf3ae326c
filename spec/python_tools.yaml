namespaces:
  test_utils:
    doc: Random inputs, comparisons and gradient checks, for a program's own tests.
    targets: [python]
    python_includes: [testing.comparing, testing.surroundings, testing.random_data, testing.random_sparse,
      testing.graphs, testing.consistency, testing.statistics, testing.data_files, testing.imports, numpy.modes]
  attribute: {doc: Attributes for the nodes of a graph., targets: [python]}
  engine: {doc: "MXNet's batching of operators, which changes no result.", targets: [python], python_includes: [bulking]}
  error: {doc: Errors by name., targets: [python], python_includes: [error_types]}
  libinfo: {doc: Where the library and its headers are., targets: [python], python_includes: [library_paths]}
  log: {doc: Loggers with timestamps., targets: [python], python_includes: [loggers]}
  runtime: {doc: The optional features that this installation has., targets: [python], python_includes: [features]}
  visualization:
    doc: Tables and drawings of graphs.
    aliases: [viz]
    targets: [python]
    python_includes: [graph_views]
  profiler:
    doc: Times operators and a program's own tasks, and writes Chrome's trace format.
    targets: [python]
    python_includes: [profiling.session, profiling.spans]
  contrib.amp.loss_scaler: {doc: Dynamic loss scaling., targets: [python], python_includes: [loss_scaling]}
  misc: {doc: The first form of learning rate schedules., targets: [python], python_includes: [early_schedules]}
  notebook: {doc: Helpers for notebooks., targets: [python]}
  notebook.callback: {doc: Collects the metrics of `fit` in pandas tables., targets: [python], python_includes: [metric_tables]}
  contrib.quantization:
    doc: Turns the convolutions and dense layers of a trained model into int8 ones.
    aliases: [quant]
    targets: [python]
    python_includes: [quantizing.models, quantizing.calibration]
  contrib.autograd: {doc: The first form of autograd., targets: [python], python_includes: [early_autograd]}
  contrib.ndarray: {doc: Another name for `nd.contrib`., aliases: [nd], targets: [python], python_includes: [contrib_nd]}
  contrib.symbol: {doc: Another name for `sym.contrib`., aliases: [sym], targets: [python], python_includes: [contrib_sym]}

functions:
  features:
    namespace: base
    doc: MXNet's build options, each on if mxloom has what a program would test it for.
    returns: map<string, bool>
    support: true
    runtime: backends.features.features
  time_operators:
    namespace: profiler
    doc: Turns the timing of operators on or off, for all threads.
    params: {active: bool}
    support: true
    runtime: core.profiling.time_operators
  take_timings:
    namespace: profiler
    doc: Removes and returns the timings so far, each as name, category, thread, start and duration in nanoseconds.
    returns: any
    support: true
    runtime: core.profiling.take_timings
  apply_operator:
    namespace: nd
    doc: Runs any operator by its name in graphs.
    params: {name: string, inputs: list<NDArray>, settings: "map<string, any>", out: "OneOrMore?"}
    returns: OneOrMore
    support: true
    runtime: array.by_name.apply_operator
  operator_node:
    namespace: sym
    doc: A node for any operator, by its name in graphs.
    params: {operator: string, inputs: "list<Symbol>", settings: "map<string, any>"}
    returns: Symbol
    support: true
    located: true
    runtime: graph.symbol.functions.operator_node
  foreach_node:
    namespace: sym.contrib
    doc: >-
      The outputs of a loop over sequences. `variables` stood for a step of each sequence and for each state
      while the body ran, and `results` has the body's outputs and then the new states.
    params: {owner: string, sequences: list<Symbol>, states: list<Symbol>, variables: list<Symbol>, results: list<Symbol>}
    returns: list<Symbol>
    support: true
    located: true
    runtime: graph.subgraphs.building.foreach_node
  while_loop_node:
    namespace: sym.contrib
    doc: Like `foreach_node`, for a loop that runs while a condition holds.
    params: {owners: list<string>, states: list<Symbol>, variables: list<Symbol>, condition: Symbol, results: list<Symbol>, max_iterations: int}
    returns: list<Symbol>
    support: true
    located: true
    runtime: graph.subgraphs.building.while_loop_node
  cond_node:
    namespace: sym.contrib
    doc: The outputs of one of two branches.
    params: {owners: list<string>, condition: Symbol, if_true: list<Symbol>, if_false: list<Symbol>}
    returns: list<Symbol>
    support: true
    located: true
    runtime: graph.subgraphs.building.cond_node
  operator_names:
    namespace: operator
    doc: The names and aliases of all operators.
    returns: list<string>
    support: true
    runtime: operators.describing.operator_names
  operator_arguments:
    namespace: operator
    doc: The type of each input and setting of an operator, as text.
    params: {name: string}
    returns: map<string, string>
    support: true
    runtime: operators.describing.operator_arguments

objects:
  CompiledGraph:
    namespace: engine
    doc: A graph that is called like an operator. It keeps a plan for each set of input shapes.
    runtime: graph.cached_graph.CompiledGraph
    constructor:
      params: {symbol: Symbol}
    methods:
      run:
        doc: Computes the outputs from an array for each input, in the order of `list_inputs`.
        params: {inputs: list<NDArray>}
        returns: list<NDArray>
