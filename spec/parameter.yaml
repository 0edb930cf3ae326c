namespace: gluon
namespaces:
  gluon:
    doc: Models that are written as ordinary code.
    reexports: [DeferredInitializationError]
    python_includes: [block_helpers]
    python_submodules: [block, parameter, trainer]
  gluon.utils: {doc: Helpers for training on several contexts., python_includes: [gluon_utilities]}

enums:
  DTypeSource: {doc: "Which dtype a parameter has after a load with `cast_dtype`: its own, or the file's.", values: [current, saved]}

objects:
  Parameter:
    doc: A weight with a copy and a gradient on each of its contexts. An unknown length is 0, or -1 under `np_shape`.
    runtime: training.gluon.parameter.Parameter
    copyable: true
    helpers: [training.gluon.parameter.Deferred]
    extensible: true
    constructor:
      params:
        name: string
        grad_req: {type: GradReq, default: write, mismatch: assertion}
        shape: shape?
        dtype: DType = float32
        lr_mult: float = 1
        wd_mult: float = 1
        init: InitializerLike?
        allow_deferred_init: {type: bool, default: false, doc: Lets the first forward pass complete the shape.}
        differentiable: bool = true
        stype: {type: StorageType, default: default, mismatch: assertion}
        grad_stype: {type: StorageType, default: default, mismatch: assertion}
    properties:
      name: {type: string, doc: The full name.}
      shape: {type: "shape?", settable: true, doc: The shape. Known dimensions never change.}
      dtype: {type: DType, settable: true, runtime: declared_dtype, doc: The type of the elements. Assigning it casts the value.}
      grad_req: {type: GradReq, settable: true, doc: What backward does to the gradients.}
      lr_mult: {type: float, settable: true, doc: Multiplies the learning rate.}
      wd_mult: {type: float, settable: true, doc: Multiplies the weight decay.}
      init: {type: "Initializer?", settable: true, doc: Its own initializer.}
      differentiable: {type: bool, settable: true, aliases: [_differentiable], doc: Whether `grad_req` can be set to anything but `null`.}
      allow_deferred_init: {type: bool, settable: true, aliases: [_allow_deferred_init], doc: Whether `initialize` can wait for the first forward pass to give the shape.}
      stype: {type: StorageType, aliases: [_stype], doc: How the value is stored.}
      grad_stype: {type: StorageType, aliases: [_grad_stype], doc: How the gradient is stored.}
      trainer: {type: "Trainer?", settable: true, aliases: [_trainer], doc: "The trainer that updates it, while that is alive."}
    methods:
      initialize:
        doc: >-
          Draws one value and copies it to each context. `init` takes precedence, then its own
          initializer, then `default_init`.
        params: {init: "InitializerLike?", ctx: "many<Context>?", default_init: "InitializerLike?", force_reinit: bool = false}
        mutates: true
        overridable: true
      data: {doc: "The copy on a context; by default the only one, or the current context's.", params: &ctx {ctx: "Context?"}, returns: NDArray, overridable: true}
      list_data: {doc: The copy on each context., returns: list<NDArray>}
      grad: {doc: The gradient on a context., params: *ctx, returns: NDArray}
      list_grad: {doc: The gradient on each context., returns: list<NDArray>, overridable: true}
      list_ctx: {doc: The contexts., returns: list<Context>, overridable: true}
      row_sparse_data:
        doc: Fetches rows of a row_sparse parameter to the context of the ids.
        params: {row_id: NDArray}
        returns: NDArray
      list_row_sparse_data:
        doc: Fetches rows of a row_sparse parameter to every context.
        params: {row_id: NDArray}
        returns: list<NDArray>
      set_data: {doc: Overwrites the value on every context., params: {data: ArrayLike}, mutates: true, overridable: true}
      finish_deferred_init:
        doc: Draws the value that `initialize` deferred. The shape must have been completed since.
        aliases: [_finish_deferred_init]
        mutates: true
        overridable: true
      zero_grad: {doc: Clears the gradients., mutates: true, overridable: true}
      reset_ctx: {doc: Moves the value to other contexts., params: {ctx: many<Context>}, mutates: true, overridable: true}
      cast: {doc: Converts the value and the gradients., params: {dtype: DType}, mutates: true, overridable: true}
      var: {doc: The variable that stands for it in graphs., returns: Symbol, overridable: true}
      set_trainer:
        doc: Sets or clears the trainer. For a row_sparse parameter, a second one is an error.
        params: {trainer: "Trainer?"}
        aliases: [_set_trainer]
        mutates: true
      initialization_state: {doc: "`none`, `deferred` or `done`.", returns: string, typing: dynamic, support: true}
      copies: {doc: "The copy on each context, however it is stored.", returns: list<NDArray>, typing: dynamic, support: true}
      share_copies: {doc: Takes these very arrays as its value., params: {copies: list<NDArray>}, typing: dynamic, support: true}
      copy_on: {doc: "The copy on a context, however it is stored.", runtime: _on, params: *ctx, returns: NDArray, typing: dynamic, support: true}
      replace_shape: {doc: "Sets the shape, whatever was known of it.", params: {shape: "shape?"}, typing: dynamic, support: true}
      mean: {doc: "The value that is saved, on the CPU.", returns: NDArray, typing: dynamic, support: true}
      load_value:
        doc: Takes a value as if from a file.
        params: {data: NDArray, ctx: "many<Context>?", cast_dtype: bool, dtype_source: DTypeSource}
        typing: dynamic
        support: true

  ConstantParameter:
    doc: A parameter that has this value once it is initialized, and is never trained.
    runtime: training.gluon.parameter.ConstantParameter
    extends: Parameter
    aliases: [Constant]
    constructor: {params: {name: string, value: ArrayLike}}
    properties:
      value: {type: NDArray, doc: The value that it is initialized with.}

  ParameterDict:
    doc: Parameters by full name, in the order in which they were added.
    runtime: training.gluon.parameter_dict.ParameterDict
    copyable: true
    constructor: {params: {prefix: {type: string, default: ""}, shared: "ParameterDict?"}}
    properties:
      prefix: {type: string, aliases: [_prefix], doc: What `get` puts before a name.}
      shared: {type: "ParameterDict?", typing: dynamic, support: true, doc: The dict in which `get` looks too.}
      by_name: {type: "map<string, Parameter>", live: true, typing: dynamic, support: true, doc: The parameters by full name.}
    methods:
      get:
        doc: The parameter called prefix and name, from here or the shared dict, or else a new one.
        params:
          name: string
          grad_req: GradReq?
          shape: shape?
          dtype: DType?
          lr_mult: float?
          wd_mult: float?
          init: InitializerLike?
          allow_deferred_init: bool?
          differentiable: bool?
          stype: StorageType?
          grad_stype: StorageType?
        returns: Parameter
      get_constant:
        doc: Like `get`, for a parameter that has this value once it is initialized, and is never trained.
        params: {name: string, value: "ArrayLike?"}
        returns: Parameter
      lookup: {doc: The parameter with this full name., params: {name: string}, returns: Parameter}
      keys: {doc: The full names., returns: list<string>}
      values: {doc: The parameters., returns: list<Parameter>}
      update: {doc: Adds the parameters of another dict., params: {other: ParameterGroup}, mutates: true}
      initialize:
        doc: Initializes each parameter, with `init` where it has no initializer of its own.
        params: {init: "InitializerLike?", ctx: "many<Context>?", verbose: bool = false, force_reinit: bool = false}
        mutates: true
      zero_grad: {doc: Clears all gradients., mutates: true}
      reset_ctx: {doc: Moves all values to other contexts., params: {ctx: many<Context>}, mutates: true}
      list_ctx: {doc: The contexts that any of the parameters is on., returns: list<Context>}
      setattr:
        doc: Sets `grad_req`, `lr_mult` or `wd_mult` on every parameter.
        params: {name: string, value: any}
        mutates: true
      save:
        doc: Writes each value, averaged over contexts, under its full name without `strip_prefix`.
        params: {filename: path, strip_prefix: {type: string, default: ""}}
        writes_file: true
      load:
        doc: Reads values by name, and initializes the parameters that have none.
        params:
          filename: path
          ctx: many<Context>?
          allow_missing: bool = false
          ignore_extra: bool = false
          restore_prefix: {type: string, default: ""}
          cast_dtype: bool = false
          dtype_source: DTypeSource = current
        mutates: true
        reads_file: true
      load_dict:
        doc: Like `load`, from copies of these arrays. Their names may begin with `arg:` or `aux:`.
        params:
          param_dict: map<string, NDArray>
          ctx: many<Context>?
          allow_missing: bool = false
          ignore_extra: bool = false
          restore_prefix: {type: string, default: ""}
          filename: {type: "string?", doc: The name of the arrays' source in error messages.}
          cast_dtype: bool = false
          dtype_source: DTypeSource = current
        mutates: true

  Trainer:
    doc: Sums the gradients of parameters over their contexts and applies an optimizer.
    runtime: training.gluon.trainer.Trainer
    copyable: true
    constructor:
      params:
        params: {type: ParameterGroup, mismatch: value}
        optimizer: OptimizerLike
        optimizer_params: map<string, any>?
        kvstore: {type: "KVStoreLike?", default: device, mismatch: later}
        compression_params: {type: "map<string, any>?", doc: "Gradient compression is not supported, and is an error."}
        update_on_kvstore: {type: "bool?", doc: Overrides the choice of where weights are updated.}
    properties:
      learning_rate: {type: float, doc: "The optimizer's current rate, without multipliers."}
      optimizer: {type: Optimizer, aliases: [_optimizer], doc: The optimizer.}
      params: {type: list<Parameter>, aliases: [_params], doc: The parameters in the order of their indices.}
      kvstore: {type: "KVStore?", aliases: [_kvstore], doc: "The store, once it is set up and if one is used."}
      update_on_kvstore: {type: "bool?", aliases: [_update_on_kvstore], doc: "Whether the store updates the weights, once that is decided."}
      updaters: {type: list<Updater>, aliases: [_updaters], doc: The local updater of each context.}
      kv_initialized: {type: bool, aliases: [_kv_initialized], doc: Whether the store has been chosen.}
      params_to_init: {type: list<Parameter>, aliases: [_params_to_init], doc: The parameters that have not joined the store yet.}
      contexts: {type: list<Context>, typing: dynamic, support: true, doc: The contexts of the parameters.}
      scale: {type: float, settable: true, typing: dynamic, support: true, doc: What a step divides by the batch size to get `rescale_grad`.}
    methods:
      set_up_store: {doc: Chooses the store and puts the parameters into it., typing: dynamic, support: true}
      step:
        doc: Sums the gradients, divides them by `batch_size` and updates every copy. A rejected step changes nothing.
        params: &step {batch_size: float, ignore_stale_grad: {type: bool, default: false, doc: Skips the copies whose gradient backward has not written since their last update.}}
        mutates: true
      allreduce_grads: {doc: "The first half of a step: writes the sum into every gradient.", mutates: true}
      update: {doc: "The second half of a step: runs the optimizer.", params: *step, mutates: true}
      set_learning_rate: {doc: Sets the rate for the next steps., params: {lr: float}, mutates: true}
      save_states: {doc: "Writes the optimizer with its states and counts, but no weight.", params: {fname: path}, writes_file: true}
      load_states: {doc: Replaces the optimizer and restores the saved states on every context., params: {fname: path}, mutates: true, reads_file: true}

unions:
  ParameterGroup:
    doc: Parameters in a list, which keeps its order, or by name, which a trainer sorts.
    of: [ParameterDict, list<Parameter>, "map<string, Parameter>"]

functions:
  split_data:
    namespace: gluon.utils
    doc: Consecutive slices. In an uneven split the first ones get one more.
    params: {data: NDArray, num_slice: {type: int, min: 1}, batch_axis: axis = 0, even_split: bool = true}
    returns: list<NDArray>
    runtime: training.gluon.utils.split_data
  split_and_load:
    namespace: gluon.utils
    doc: One consecutive slice on each context.
    params: {data: ArrayLike, ctx_list: list<Context>, batch_axis: axis = 0, even_split: bool = true}
    returns: list<NDArray>
    runtime: training.gluon.utils.split_and_load
  clip_global_norm:
    namespace: gluon.utils
    doc: Scales arrays in place until their joint norm is at most `max_norm`, and returns the norm they had.
    params: {arrays: list<NDArray>, max_norm: float}
    returns: float
    runtime: training.gluon.utils.clip_global_norm
  clip_without_warning:
    namespace: gluon.utils
    doc: Like `clip_global_norm`, but silent about a norm that is not finite.
    params: {arrays: list<NDArray>, max_norm: float}
    returns: float
    runtime: training.gluon.utils.clip_without_warning
    typing: dynamic
    support: true
