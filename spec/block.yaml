namespace: gluon

enums:
  Frontend: {doc: The operator namespace that matches the inputs of `hybrid_forward`., values: [nd, sym]}

callbacks:
  BlockVisitor: {doc: Is called with each block., params: {block: Block}}
  ForwardPreHook: {doc: Is called with a block and its inputs., params: {block: Block, inputs: any}}
  ForwardHook: {doc: "Is called with a block, its inputs and its result.", params: {block: Block, inputs: any, output: any}}
  InputsHook: {doc: Is called with a block and its input arrays., params: {block: Block, inputs: list<NDArray>}}
  OutputsHook:
    doc: Is called with a block, its input arrays and its output arrays.
    params: {block: Block, inputs: list<NDArray>, outputs: list<NDArray>}
  OperatorHook:
    doc: Is called with each array that a graph's operators compute.
    params: {name: string, operator_name: string, array: NDArray}

objects:
  Block:
    doc: A part of a model. A subclass makes its parts inside `name_scope`, registers them, and overrides `forward`.
    runtime: training.gluon.block.Block
    copyable: true
    helpers: [training.gluon.block.BlockScope, training.gluon.hooks.Hooks]
    extensible: true
    constructor:
      params:
        prefix: {type: "string?", doc: By default the class's name in lower case and a counter.}
        params: {type: "ParameterDict?", doc: Parameters to share with another block.}
    properties:
      prefix: {type: string, doc: The prefix of its parameters' names.}
      name: {type: string, doc: The prefix without its last underscore.}
      params: {type: ParameterDict, doc: "Its own parameters, without those of its children."}
      registered_children: {type: "map<string, Block>", runtime: children, aliases: [_children], live: true, doc: The registered blocks by name.}
      registered_parameters: {type: "map<string, Parameter>", runtime: parameters, aliases: [_reg_params], live: true, doc: The registered parameters by name.}
    methods:
      name_scope: {doc: Puts this block's prefix before the names made in a block of code., returns: scope}
      register_child:
        doc: Registers a child block. The name, by default its position, is its key in saved files.
        params: {block: Block, name: "string?"}
        mutates: true
        overridable: true
      register_parameter:
        doc: Names a parameter for saved files and for `hybrid_forward`.
        params: {name: string, parameter: Parameter}
        mutates: true
      collect_params:
        doc: The parameters of this block and its descendants whose names start with a match of `select`.
        params: {select: "string?"}
        returns: ParameterDict
        overridable: true
      apply:
        doc: Calls a function with every descendant, children before their parent, and returns this block.
        params: {fn: BlockVisitor}
        returns: Block
      initialize:
        doc: Initializes all parameters, with `init` where they have no initializer of their own.
        params: {init: "InitializerLike?", ctx: "many<Context>?", verbose: bool = false, force_reinit: bool = false}
        mutates: true
      hybridize:
        doc: Makes hybrid blocks trace their graph once, and run the cached graph from then on.
        params:
          active: bool = true
          static_alloc: {type: bool, default: false, doc: "Accepted for compatibility, and has no effect."}
          static_shape: {type: bool, default: false, doc: "Accepted for compatibility, and has no effect."}
        mutates: true
        overridable: true
      cast: {doc: Converts all parameters., params: {dtype: DType}, mutates: true, overridable: true}
      save_parameters: {doc: "Writes all values under their paths, such as `0.weight`.", params: {filename: path}, writes_file: true}
      save_params:
        doc: Writes all values under their names without the block's prefix, as older programs do.
        params: {filename: path}
        typing: dynamic
      load_parameters:
        aliases: [load_params]
        doc: Reads values by path, or by name if no key has a dot.
        params: {filename: path, ctx: "many<Context>?", allow_missing: bool = false, ignore_extra: bool = false, cast_dtype: bool = false, dtype_source: DTypeSource = current}
        mutates: true
        reads_file: true
      save_model:
        aliases: [save]
        doc: Writes `PREFIX-model.json`, which describes the blocks, and `PREFIX-model.params`.
        params: {prefix: path}
      load_model:
        aliases: [load]
        doc: Reads what `save_model` wrote of a network with the same structure, and hybridizes the blocks that had a graph.
        params: {prefix: path}
        mutates: true
      register_forward_pre_hook:
        doc: Calls a function before each forward pass. Inside a hybridized block that is once, with symbols.
        params: {hook: ForwardPreHook}
        returns: HookHandle
        typing: dynamic
      register_forward_hook:
        doc: Calls a function after each forward pass. Inside a hybridized block that is once, with symbols.
        params: {hook: ForwardHook}
        returns: HookHandle
        typing: dynamic
      register_array_pre_hook:
        spelled: register_forward_pre_hook
        doc: Calls a function before each forward pass, unless the block is inside a hybridized one.
        params: {hook: InputsHook}
        returns: HookHandle
        typing: static
      register_array_hook:
        spelled: register_forward_hook
        doc: Calls a function after each forward pass, unless the block is inside a hybridized one.
        params: {hook: OutputsHook}
        returns: HookHandle
        typing: static
      register_op_hook:
        doc: Shows a callback what each operator of a hybridized block computes. The operators then run one at a time.
        params: {callback: OperatorHook, monitor_all: {type: bool, default: false, doc: Also shows their inputs.}}
        mutates: true
      summarize:
        doc: Runs the block, and returns a table of its descendants' output shapes and parameter counts. None may be hybridized.
        params: {inputs: list<NDArray>}
        returns: string
      summarize_any: {doc: "Like `summarize`, for any inputs.", runtime: summarize, params: {inputs: list<any>}, returns: string, typing: dynamic, support: true}
      has_hooks: {doc: Whether it has a forward hook., returns: bool, typing: dynamic, support: true}
      run_pre_hooks: {doc: Calls the hooks that precede `forward`., params: {args: list<any>}, typing: dynamic, support: true}
      run_hooks: {doc: Calls the hooks that follow `forward`., params: {args: list<any>, output: any}, typing: dynamic, support: true}
      field: {doc: "A list of the child, parameter or private attribute of this name, if there is one.", params: {name: string}, returns: list<any>, typing: dynamic, support: true}
      set_field: {doc: "Assigns a private attribute, if there is one for such a value.", params: {name: string, value: any}, returns: bool, typing: dynamic, support: true}
      structure_changed: {doc: Drops the cached graph., typing: dynamic, support: true}
      parameters_by_path:
        doc: The parameters here and below by their keys in files, which begin with `prefix` and a dot if it is given.
        aliases: [_collect_params_with_prefix]
        params: {prefix: {type: string, default: ""}}
        returns: map<string, Parameter>
        typing: dynamic
        overridable: true
      save_distinct_parameters: {doc: "Like `save_parameters`, with a shared parameter under one path.", params: {filename: path}, typing: dynamic, support: true}
      invoke:
        doc: Runs the block.
        params: &anything {args: {type: list<any>, variadic: true}}
        returns: any
        typing: dynamic
        call_operator: true
        overridable: true
      forward:
        doc: Computes the block's result.
        params: *anything
        returns: any
        typing: dynamic
        overridable: true
      call: {doc: Runs the block on one array., params: {x: NDArray}, returns: NDArray, typing: static, call_operator: true}
      call_many: {doc: Runs the block on several arrays., params: {inputs: list<NDArray>}, returns: list<NDArray>, typing: static}
      forward_one:
        spelled: forward
        doc: Computes the result of a block with one input and one output.
        params: {x: NDArray}
        returns: NDArray
        typing: static
        overridable: true
      forward_many:
        doc: Computes the results of a block with several inputs or outputs.
        params: {inputs: list<NDArray>}
        returns: list<NDArray>
        typing: static
        overridable: true

  HybridBlock:
    doc: A block that can be turned into a graph. A subclass overrides `hybrid_forward`.
    runtime: training.gluon.hybrid.HybridBlock
    extends: Block
    constructor: {inherits: true}
    methods:
      hybrid_forward:
        doc: Computes with the operators of `F`, on arrays or on symbols. Registered parameters are passed by name.
        params:
          F: Frontend
          args: {type: list<any>, variadic: true}
          params: {type: "map<string, any>", keywords: true}
        returns: any
        typing: dynamic
        overridable: true
      hybrid_forward_one:
        spelled: hybrid_forward
        doc: >-
          Computes a block with one input and one output, given its registered parameters.
          It runs on arrays in every call until `hybridize`, and then once, to build the graph.
        params: {x: Symbol, params: "map<string, Symbol>"}
        returns: Symbol
        typing: static
        overridable: true
      hybrid_forward_many:
        doc: Like `hybrid_forward`, for a block with several inputs or outputs.
        params: {inputs: list<Symbol>, params: "map<string, Symbol>"}
        returns: list<Symbol>
        typing: static
        overridable: true
      trace: {doc: Applies the block to one symbol., params: {x: Symbol}, returns: Symbol, typing: static}
      trace_many: {doc: Applies the block to several symbols., params: {inputs: list<Symbol>}, returns: list<Symbol>, typing: static}
      export:
        doc: Writes the block as a checkpoint. It must have run once since `hybridize`.
        params:
          path: path
          epoch: {type: int, default: 0, min: 0}
          remove_amp_cast: {type: bool, default: true, doc: "Accepted for compatibility, and has no effect."}
      infer_shape:
        doc: Completes the parameters' shapes from these inputs. A forward pass calls it when one of the block's own is unknown.
        params: *anything
        typing: dynamic
        overridable: true
      infer_type: {doc: Gives the parameters the dtypes that follow from these inputs., params: *anything, typing: dynamic}
      build_graph: {doc: Traces the graph for these inputs without running it., params: {args: list<any>}, typing: dynamic, support: true}

  SymbolBlock:
    doc: A graph as a block. Its variables other than the inputs are the parameters.
    runtime: training.gluon.symbol_block.SymbolBlock
    extends: HybridBlock
    constructor: {params: {outputs: many<Symbol>, inputs: many<Symbol>, params: "ParameterDict?"}}
    methods:
      imports:
        static: true
        doc: Reads a graph, and its values if a file is given.
        params: {symbol_file: path, input_names: many<string>, param_file: "path?", ctx: "many<Context>?", allow_missing: bool = false, ignore_extra: bool = false}
        returns: SymbolBlock
      reset_ctx: {doc: Moves all parameters to other contexts., params: {ctx: many<Context>}, mutates: true}

  HookHandle:
    namespace: gluon.utils
    doc: A hook that was registered on a block.
    runtime: training.gluon.hooks.HookHandle
    copyable: true
    constructor: {doc: A handle without a hook.}
    methods:
      detach: {doc: Removes the hook., mutates: true, closes: true}

functions:
  next_prefix:
    doc: The default prefix of the next block of this kind, without that of its parent.
    params: {hint: string}
    returns: string
    runtime: training.gluon.block.next_prefix
    typing: dynamic
    support: true
  hooks_are_in_use:
    doc: Whether any block has had a forward hook.
    returns: bool
    runtime: training.gluon.hooks.are_in_use
    typing: dynamic
    support: true
