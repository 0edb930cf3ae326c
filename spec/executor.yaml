namespace: executor
namespaces:
  executor: {doc: Graphs that are bound to arrays.}
  monitor: {doc: Statistics of the values inside a running graph., aliases: [mon]}

callbacks:
  OutputObserver: {doc: Is called with each output of each node., params: {name: string, array: NDArray}}
  Statistic: {doc: Computes a summary statistic of an array., params: {array: NDArray}, returns: OneOrMore}

records:
  MonitorEntry:
    doc: One statistic, as text, and the number of tics before it was taken.
    fields: {step: int, name: string, value: string}

objects:
  Executor:
    doc: A graph with arrays for its arguments, gradients, auxiliary states and outputs.
    runtime: graph.executor.executor.Executor
    properties:
      outputs: {type: list<NDArray>, doc: The arrays that each forward pass overwrites.}
      arg_arrays: {type: list<NDArray>, doc: The arguments in order.}
      grad_arrays: {type: "list<NDArray?>", doc: Their gradients.}
      aux_arrays: {type: list<NDArray>, doc: The auxiliary states in order.}
      arg_dict: {type: "map<string, NDArray>", doc: The arguments by name.}
      grad_dict: {type: "map<string, NDArray?>", doc: Their gradients by name.}
      aux_dict: {type: "map<string, NDArray>", doc: The auxiliary states by name.}
      output_dict: {type: "map<string, NDArray>", doc: The outputs by name.}
      shared_buffer: {type: "map<string, NDArray>", doc: "The map that `simple_bind` was given, with the arrays that it had to allocate."}
    methods:
      forward:
        doc: Copies the given values into their arguments, and computes the outputs.
        params: {is_train: bool = false, inputs: {type: "map<string, ArrayLike>", keywords: true}}
        returns: list<NDArray>
        mutates: true
      backward:
        doc: Computes the gradients of the last forward pass. Only losses need no `out_grads`.
        params: {out_grads: "many<NDArray>?", is_train: bool = true}
        mutates: true
      copy_params_from:
        doc: Overwrites arguments and auxiliary states by name.
        params: {arg_params: "map<string, NDArray>", aux_params: "map<string, NDArray>?", allow_extra_params: bool = false}
        mutates: true
      reshape:
        doc: An executor for other shapes that shares this one's memory.
        params:
          partial_shaping: {type: bool, default: false, doc: Lets arguments that are not named change too.}
          allow_up_sizing: {type: bool, default: false, doc: Allocates the arrays that have to grow.}
          shapes: {type: "map<string, shape>", keywords: true}
        returns: Executor
      planned_bytes: {doc: The memory that a pass needs for its intermediate values., returns: int, support: true}
      bound_symbol: {doc: The graph that it runs., returns: Symbol, support: true}
      bound_context: {doc: The context that it was bound on., returns: Context, support: true}
      set_monitor_callback:
        doc: Calls a function with every node's outputs during each forward pass, and with the gradients of its inputs during each backward pass.
        params:
          callback: OutputObserver
          monitor_all: {type: bool, default: false, doc: Also calls it with every node's inputs.}
        mutates: true

  Monitor:
    namespace: monitor
    doc: Collects a statistic of node outputs and arguments, by default the root mean square.
    runtime: graph.executor.monitor.Monitor
    extensible: true
    constructor:
      params:
        interval: {type: int, min: 1, doc: The number of tics from one collection to the next.}
        stat_func: Statistic?
        pattern: {type: string, default: ".*", doc: A regular expression that names must match from their start.}
        sort: bool = false
        monitor_all: {type: bool, default: false, doc: Also collects it of every node's inputs.}
    attributes: [interval, sort]
    methods:
      install: {doc: Watches an executor., params: {exe: Executor}, mutates: true, overridable: true}
      tic: {doc: Starts collecting. Call it before a forward pass., mutates: true, overridable: true}
      toc: {doc: Returns what was collected. Call it after the forward pass., returns: list<MonitorEntry>, mutates: true, overridable: true}
      toc_print: {doc: "Like `toc`, but logs the entries.", mutates: true, overridable: true}
