namespace: sym
namespaces:
  sym:
    doc: Graphs and the operators that build them.
    aliases: [symbol]
    python_includes: [symbol_functions]
    python_submodules: [op, symbol]
  name: {doc: How nodes get their names.}

records:
  InferredShapes:
    doc: Shapes in the order of the lists of names, or none where inference did not finish.
    fields: {arguments: "list<shape>?", outputs: "list<shape>?", auxiliary: "list<shape>?"}
  InferredTypes:
    doc: Dtypes in the order of the lists of names, or none where inference did not finish.
    fields: {arguments: "list<DType>?", outputs: "list<DType>?", auxiliary: "list<DType>?"}

unions:
  SymbolOperand: {doc: A symbol or a number., of: [Symbol, int, float]}
  Selector: {doc: A position or a name., of: [index, string]}
  GradReqs:
    doc: One request for all arguments, one for each in order, or some by name.
    of: [GradReq, list<GradReq>, "map<string, GradReq>"]
  GradientArrays: {doc: Gradient arrays by position or by name., of: ["list<NDArray?>", "map<string, NDArray>"]}

objects:
  Symbol:
    doc: The outputs of a graph of operators. A symbol never changes.
    runtime: graph.symbol.symbol.Symbol
    copyable: true
    properties:
      name: {type: "string?", doc: The node's name. A group of several nodes has none.}
      num_outputs: {type: int, doc: The number of outputs.}
      origin: {type: "string?", doc: The file and line of the code that made the node.}
      value:
        type: NDArray?
        typing: static
        doc: The array that it stands for inside a hybrid block that is not hybridized, and none elsewhere.
    methods:
      list_arguments: {doc: "The names of the inputs that are not auxiliary states, depth first.", returns: list<string>}
      list_outputs: {doc: The names of the outputs., returns: list<string>}
      list_auxiliary_states: {doc: "The names of the states that operators update themselves.", returns: list<string>}
      list_inputs: {doc: The names of all variables., returns: list<string>}
      attr: {doc: One attribute of this node., params: {key: string}, returns: "string?"}
      list_attr: {doc: The attributes and settings of this node., returns: "map<string, string>"}
      attr_dict: {doc: "The attributes of every node that has some, by name.", returns: "map<string, map<string, string>>"}
      get_internals: {doc: A group of every node's outputs., returns: Symbol}
      get_children: {doc: A group of this node's inputs. A variable has none., returns: "Symbol?"}
      output: {doc: One of the outputs., params: {which: Selector}, returns: Symbol}
      compose:
        doc: A copy of the graph in which symbols take the place of variables, by position or name.
        params:
          inputs: {type: list<Symbol>, variadic: true}
          name: string?
          by_name: {type: "map<string, Symbol>", keywords: true}
        returns: Symbol
        call_operator: true
      infer_shape:
        doc: All shapes, from those of some arguments. Warns and gives none if one stays unknown.
        params: &shapes
          in_order: {type: "list<shape?>", variadic: true}
          shapes: {type: "map<string, shape>", keywords: true}
        returns: InferredShapes
        spread: true
      infer_shape_partial:
        doc: Like `infer_shape`. An unknown rank is an empty shape, and an unknown length 0, or -1 under `np_shape`.
        params: *shapes
        returns: InferredShapes
        spread: true
      infer_type:
        doc: All dtypes, from those of some arguments. Warns and gives none if one stays unknown.
        params:
          in_order: {type: "list<DType?>", variadic: true}
          dtypes: {type: "map<string, DType>", keywords: true}
        returns: InferredTypes
        spread: true
      tojson: {doc: The graph in MXNet's JSON format., returns: string}
      save: {doc: Writes the graph's JSON to a file., params: {fname: path}, writes_file: true}
      bind:
        doc: An executor that computes on the caller's own arrays, without copying them.
        params:
          ctx: Context
          args: ArrayCollection
          args_grad: GradientArrays?
          grad_req: {type: GradReqs, default: write, mismatch: value}
          aux_states: ArrayCollection?
          group2ctx: {type: "map<string, Context>?", doc: The context of each `ctx_group`.}
          shared_exec: {type: "Executor?", doc: "Accepted for compatibility, and has no effect."}
        returns: Executor
      simple_bind:
        doc: An executor with new arrays of zeros, whose shapes follow from those given.
        params:
          ctx: Context
          grad_req: {type: GradReqs, default: write, mismatch: value}
          type_dict: map<string, DType>?
          stype_dict: map<string, StorageType>?
          group2ctx: {type: "map<string, Context>?", doc: The context of each `ctx_group`.}
          shared_arg_names: {type: "list<string>?", doc: "Arguments that, with their gradients, are those of `shared_exec`."}
          shared_exec: {type: "Executor?", doc: Also shares its auxiliary states.}
          shared_buffer:
            type: map<string, NDArray>?
            doc: Arrays whose memory other arguments reuse. The executor's `shared_buffer` has the updated map.
          shapes: {type: "map<string, shape>", keywords: true}
        returns: Executor
      eval:
        doc: Binds these arrays and runs the graph once.
        params: {ctx: "Context?", inputs: {type: "map<string, NDArray>", keywords: true}}
        returns: list<NDArray>
      astype: {doc: A node that converts this output., params: {dtype: DType}, returns: Symbol, located: true}
      combine:
        doc: Arithmetic on equal shapes. With `reflected`, this symbol is the right operand.
        params: {operation: Arithmetic, other: SymbolOperand, reflected: bool = false}
        returns: Symbol
        support: true
        located: true
      combine_exactly:
        doc: Like `combine`, but an output known to be of integers is promoted where its dtype would truncate the number.
        params: {operation: Arithmetic, other: SymbolOperand, reflected: bool = false}
        returns: Symbol
        support: true
        located: true
      listing: {doc: "The nodes as text, each with its inputs and settings.", returns: string, support: true}
      partial_shapes:
        doc: Like `infer_shape_partial`, but under `np_shape` an unknown rank is none.
        params: {in_order: "list<shape?>", shapes: "map<string, shape>"}
        returns: list<list<shape?>>
        support: true
      partial_types:
        doc: The dtypes of the arguments, outputs and auxiliary states, as far as they are known.
        params: {in_order: "list<DType?>", dtypes: "map<string, DType>"}
        returns: list<list<DType?>>
        support: true
      known_dtype:
        doc: The dtype of the only output, if the variables and operators before it decide that.
        returns: DType?
        support: true

functions:
  var:
    doc: A variable. What is given beside its name is stored in its attributes.
    params:
      name: string
      attr: {type: "map<string, string>?", mismatch: value}
      shape: shape?
      lr_mult: Number?
      wd_mult: Number?
      dtype: DType?
      init: InitializerLike?
      stype: StorageType?
    returns: Symbol
    aliases: [Variable]
    located: true
    runtime: training.initializer.variables.var
  group:
    doc: One symbol with the outputs of several.
    params: {symbols: list<Symbol>}
    returns: Symbol
    aliases: [Group]
    runtime: graph.symbol.building.group
  from_array:
    doc: A symbol whose `value` is this array, inside a hybrid block that is not hybridized.
    params: {array: NDArray}
    returns: Symbol
    typing: static
    runtime: graph.symbol.eager.from_array
  load:
    doc: Reads a graph from a JSON file of any MXNet version.
    params: {fname: path}
    returns: Symbol
    runtime: graph.symbol.building.load
    reads_file: true
  load_json:
    doc: Reads a graph from JSON text.
    params: {json_str: string}
    returns: Symbol
    aliases: [fromjson]
    runtime: graph.symbol.building.load_json
  load_frombuffer:
    doc: Reads a graph from the bytes of a JSON file.
    params: {buf: bytes}
    returns: Symbol
    runtime: graph.symbol.building.load_frombuffer
  zeros:
    doc: A constant of zeros. A 0 in the shape is inferred from its consumer.
    params: &constant {shape: shape, dtype: DType = float32, name: "string?"}
    returns: Symbol
    located: true
    runtime: graph.symbol.building.zeros
  ones:
    doc: A constant of ones. A 0 in the shape is inferred from its consumer.
    params: *constant
    returns: Symbol
    located: true
    runtime: graph.symbol.building.ones
  maximum:
    doc: The larger of each pair. One side may be a number.
    params: &operands {left: SymbolOperand, right: SymbolOperand}
    returns: Symbol
    located: true
    runtime: graph.symbol.building.maximum
  minimum:
    doc: The smaller of each pair. One side may be a number.
    params: *operands
    returns: Symbol
    located: true
    runtime: graph.symbol.building.minimum
  power:
    doc: Each `base` raised to its `exp`. One side may be a number.
    params: {base: SymbolOperand, exp: SymbolOperand}
    returns: Symbol
    located: true
    runtime: graph.symbol.building.power
  attr_scope:
    namespace: ""
    doc: Gives attributes, such as `ctx_group`, to the nodes that a block of code makes.
    params: {attributes: {type: "map<string, string>", keywords: true, mismatch: value}}
    returns: scope
    aliases: [AttrScope]
    runtime: graph.symbol.naming.attr_scope
  prefixed:
    namespace: name
    doc: Puts a prefix before the names of the nodes that a block of code makes.
    params: {prefix: string}
    returns: scope
    aliases: [Prefix]
    runtime: graph.symbol.naming.prefixed
  restarted:
    namespace: name
    doc: Starts the counters of automatic names at 0 for a block of code.
    returns: scope
    aliases: [NameManager]
    runtime: graph.symbol.naming.restarted
  attributes_in_scope:
    doc: The attributes that a new node would get.
    params: {own: "map<string, string>?"}
    returns: map<string, string>
    support: true
    runtime: graph.symbol.naming.attributes_in_scope
  name_in_scope:
    doc: The name that a new node gets. Without `name`, the counter of `hint` moves on.
    params: {name: "string?", hint: string}
    returns: string
    support: true
    runtime: graph.symbol.naming.name_in_scope
