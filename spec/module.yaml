namespace: module
namespaces:
  module:
    doc: Graphs with their parameters and optimizer, trained on one context or several.
    aliases: [mod]
    python_includes: [training.python_modules, training.executor_group]
    python_submodules: [base_module, module, bucketing_module, sequential_module, python_module, executor_group]

records:
  PredictedBatch:
    doc: The outputs for one batch, without its padding.
    fields: {outputs: list<NDArray>, index: int, batch: DataBatch}
  BucketGraph:
    doc: The graph of one bucket, and the names of its inputs.
    fields: {symbol: Symbol, data_names: list<string>, label_names: "list<string>?"}

callbacks:
  BucketGenerator: {doc: Builds the graph of a bucket., params: {bucket_key: Key}, returns: BucketGraph}

unions:
  PredictionInput: {doc: Batches or one array of samples., of: [DataIter, NDArray, array]}
  GroupContexts:
    doc: The contexts of each `ctx_group`, as one map for all of a module's contexts or one for each.
    of: ["map<string, many<Context>>", "list<map<string, Context>>"]

objects:
  BaseModule:
    doc: The base of all modules. The stages are `bind`, `init_params` and `init_optimizer`; `fit` runs them all. A subclass overrides those and the passes.
    runtime: training.module.base.BaseModule
    extensible: true
    constructor: {params: {logger: "LogHandler?"}}
    properties:
      symbol: {type: Symbol, aliases: [_symbol], overridable: true, doc: The graph.}
      data_names: {type: list<string>, overridable: true, doc: The names of the inputs.}
      output_names: {type: list<string>, overridable: true, doc: The names of the outputs.}
      data_shapes: {type: list<DataDesc>, overridable: true, doc: The inputs as they are bound.}
      label_shapes: {type: "list<DataDesc>?", overridable: true, doc: The labels as they are bound.}
      output_shapes: {type: list<NamedShape>, overridable: true, doc: The outputs for a whole batch.}
      outputs: {type: list<NDArray>, doc: "The outputs of the last forward pass, concatenated over contexts."}
      binded: {type: bool, doc: Whether `bind` has run.}
      for_training: {type: bool, doc: Whether it was bound with gradients.}
      inputs_need_grad: {type: bool, doc: Whether it was bound with gradients for its inputs.}
      params_initialized: {type: bool, settable: true, doc: Whether the parameters have values.}
      optimizer_initialized: {type: bool, doc: Whether `init_optimizer` has run.}
    methods:
      bind:
        doc: Allocates an executor on each context. Binding again keeps the parameters.
        params:
          data_shapes: list<InputDesc>
          label_shapes: list<InputDesc>?
          for_training: bool = true
          inputs_need_grad: bool = false
          force_rebind: bool = false
          shared_module: {type: "Module?", doc: A module whose parameter arrays and optimizer this one uses.}
          grad_req: {type: GradReqs, default: write, mismatch: value}
        mutates: true
        overridable: true
      init_params:
        doc: Takes each value from the maps, or else from its variable's `init`, or else from the initializer.
        params:
          initializer: {type: "InitializerLike?", doc: By default uniform within 0.01 of 0.}
          arg_params: map<string, NDArray>?
          aux_params: map<string, NDArray>?
          allow_missing: bool = false
          force_init: bool = false
          allow_extra: bool = false
        mutates: true
        overridable: true
      set_params:
        doc: Overwrites values by name. With `allow_missing` the others are kept.
        params:
          arg_params: map<string, NDArray>?
          aux_params: map<string, NDArray>?
          allow_missing: bool = false
          force_init: bool = true
          allow_extra: bool = false
        mutates: true
        overridable: true
      get_params: {doc: "The values by name, averaged over contexts.", returns: ModelParams, spread: true, overridable: true}
      save_params: {doc: Writes the values to a file., params: {fname: path}, overridable: true, writes_file: true}
      load_params: {doc: Reads the values from a file., params: {fname: path}, mutates: true, reads_file: true}
      init_optimizer:
        doc: Sets up the optimizer and the store. For an optimizer by name, gradients are divided by the batch size.
        params:
          kvstore: KVStoreLike? = local
          optimizer: OptimizerLike = sgd
          optimizer_params: {type: "map<string, any>?", doc: By default a learning rate of 0.01.}
          force_init: bool = false
          update_on_kvstore: {type: "bool?", doc: Overrides the choice of where weights are updated.}
        mutates: true
        overridable: true
      prepare:
        doc: Has no effect, since `forward` binds buckets itself and `update` pulls every row.
        params: {data_batch: DataBatch, sparse_row_id_fn: "any?"}
        typing: dynamic
        overridable: true
      forward:
        doc: Computes the outputs for a batch, reshaping first if it has to.
        params: {data_batch: DataBatch, is_train: {type: "bool?", doc: By default as it was bound.}}
        mutates: true
        overridable: true
      backward: {doc: Computes the gradients of the last forward pass., params: {out_grads: "many<NDArray>?"}, mutates: true, overridable: true}
      forward_backward: {doc: Runs both passes in training mode., params: {data_batch: DataBatch}, mutates: true, overridable: true}
      update: {doc: Applies the gradients., mutates: true, overridable: true}
      update_metric:
        doc: Updates a metric with the labels and the last outputs.
        params: {eval_metric: EvalMetric, labels: "many<NDArray>?"}
        overridable: true
      get_outputs:
        doc: The last outputs, concatenated over contexts or as a list for each.
        params: &merge {merge_multi_context: bool = true}
        returns: Arrays
        overridable: true
      get_input_grads: {doc: "The gradients of the inputs, concatenated or as a list for each.", params: *merge, returns: Arrays, overridable: true}
      get_states:
        doc: A list over contexts for each state. `merge_multi_context` must be false.
        params: *merge
        returns: list<list<NDArray>>
      set_states:
        doc: Overwrites the states, from lists like those of `get_states` or with one value.
        params: {states: "list<many<NDArray>>?", value: "float?"}
        mutates: true
      install_monitor: {doc: Lets a monitor watch every executor., params: {mon: Monitor}, mutates: true, overridable: true}
      fit:
        doc: Runs the three stages, then trains from `begin_epoch` to `num_epoch`, which must be given.
        params:
          train_data: DataIter
          eval_data: DataIter?
          eval_metric: many<MetricLike> = [acc]
          epoch_end_callback: many<EpochEndHook>?
          batch_end_callback: many<BatchEndHook>?
          kvstore: KVStoreLike? = local
          optimizer: OptimizerLike = sgd
          optimizer_params: map<string, any>?
          eval_end_callback: many<BatchEndHook>?
          eval_batch_end_callback: many<BatchEndHook>?
          initializer: InitializerLike?
          arg_params: map<string, NDArray>?
          aux_params: map<string, NDArray>?
          allow_missing: bool = false
          force_rebind: bool = false
          force_init: bool = false
          begin_epoch: int = 0
          num_epoch: int?
          validation_metric: many<MetricLike>?
          monitor: Monitor?
          sparse_row_id_fn: &row_ids {type: "any?", doc: "Has no effect, since every row is always up to date."}
        mutates: true
        long_running: true
      score:
        doc: Evaluates metrics over an iterator, leaving out the padding of a last batch.
        params:
          eval_data: DataIter
          eval_metric: many<MetricLike>
          num_batch: int?
          batch_end_callback: many<BatchEndHook>?
          score_end_callback: many<BatchEndHook>?
          reset: bool = true
          epoch: int = 0
        returns: list<NamedValue>
        overridable: true
        long_running: true
      predict:
        doc: The outputs for all samples, in inference mode. A single output is not wrapped in a list.
        params:
          eval_data: {type: PredictionInput, mismatch: value}
          num_batch: int?
          merge_batches: {type: bool, default: true, doc: "If false, gives a list of outputs for each batch."}
          reset: bool = true
          always_output_list: bool = false
          sparse_row_id_fn: *row_ids
        returns: Arrays
        long_running: true
      iter_predict:
        doc: The outputs for each batch, with its number and the batch itself.
        params: {eval_data: DataIter, num_batch: "int?", reset: bool = true, sparse_row_id_fn: *row_ids}
        returns: list<PredictedBatch>
        long_running: true

  Module:
    doc: Trains one graph. Every argument that is not an input, a label or a state is a parameter.
    runtime: training.module.module.Module
    extends: BaseModule
    constructor:
      params:
        symbol: Symbol
        data_names: list<string>? = [data]
        label_names: list<string>? = [softmax_label]
        logger: {type: "LogHandler?", doc: "Gets its progress lines and warnings, in place of the language's own logging."}
        context: many<Context>?
        work_load_list: {type: "list<float>?", doc: Each context's share of a batch.}
        fixed_param_names: {type: "list<string>?", doc: Parameters that are not trained.}
        state_names: {type: "list<string>?", doc: Inputs that keep their value between batches.}
        group2ctxs: GroupContexts?
        compression_params: &compression {type: "map<string, any>?", doc: "Has no effect, since gradients are always summed exactly."}
    properties:
      label_names: {type: list<string>, doc: The names of the labels.}
      optimizer: {type: "Optimizer?", aliases: [_optimizer], doc: The optimizer.}
      updater: {type: "Updater?", aliases: [_updater], doc: "The updater, if weights are updated locally."}
      kvstore: {type: "KVStore?", aliases: [_kvstore], doc: "The store, if one is used."}
      update_on_kvstore: {type: "bool?", aliases: [_update_on_kvstore], doc: Whether the store updates the weights.}
      executors: {type: list<Executor>, doc: The executor of each context.}
    methods:
      load:
        static: true
        doc: An unbound module with the values of a checkpoint. States are read by `init_optimizer`.
        params:
          prefix: path
          epoch: {type: int, min: 0}
          load_optimizer_states: bool = false
          data_names: list<string>? = [data]
          label_names: list<string>? = [softmax_label]
          context: many<Context>?
          work_load_list: list<float>?
          fixed_param_names: list<string>?
          state_names: list<string>?
          group2ctxs: GroupContexts?
          logger: LogHandler?
        returns: Module
      internals: {doc: What Python's private attributes are made of., returns: "map<string, any>", typing: dynamic, support: true}
      save_checkpoint:
        doc: Writes the graph and the values, and if asked `PREFIX-0001.states`.
        params: {prefix: path, epoch: {type: int, min: 0}, save_optimizer_states: bool = false}
        overridable: true
      save_optimizer_states: {doc: Writes the optimizer's states and counts by parameter., params: {fname: path}, overridable: true, writes_file: true}
      load_optimizer_states: {doc: Restores saved states and update counts on every context., params: {fname: path}, mutates: true, reads_file: true}
      reshape:
        doc: Binds other input shapes and keeps the parameters.
        params: {data_shapes: list<InputDesc>, label_shapes: "list<InputDesc>?"}
        mutates: true
        overridable: true
      borrow_optimizer: {doc: Uses the optimizer and store of another module., params: {shared_module: Module}, mutates: true}

  BucketingModule:
    doc: Trains one graph for each bucket key, all with the parameters and optimizer of the default bucket.
    runtime: training.module.bucketing.BucketingModule
    extends: BaseModule
    constructor:
      params:
        sym_gen: BucketGenerator
        default_bucket_key: {type: Key, mismatch: assertion}
        logger: {type: "LogHandler?", doc: "Gets its progress lines and warnings, in place of the language's own logging."}
        context: many<Context>?
        work_load_list: list<float>?
        fixed_param_names: list<string>?
        state_names: list<string>?
        group2ctxs: GroupContexts?
        compression_params: *compression
    properties:
      buckets: {type: "map<Key, Module>", live: true, aliases: [_buckets], typing: dynamic, doc: The module of each bound bucket. Any but the default one can be removed which frees its memory.}
      default_bucket_key: {type: Key, aliases: [_default_bucket_key], doc: The bucket that has every parameter.}
      current_bucket_key: {type: Key, aliases: [_curr_bucket_key], doc: The bucket of the last batch.}
    methods:
      load_dict:
        static: true
        doc: An unbound module with these values, whose checkpoints also have these graphs.
        params:
          sym_dict: map<Key, Symbol>?
          sym_gen: BucketGenerator
          default_bucket_key: Key
          arg_params: map<string, NDArray>?
          aux_params: map<string, NDArray>?
          context: many<Context>?
          work_load_list: list<float>?
          fixed_param_names: list<string>?
          state_names: list<string>?
          group2ctxs: GroupContexts?
        returns: BucketingModule
      load:
        static: true
        doc: An unbound module with the values of a checkpoint.
        params:
          prefix: path
          epoch: {type: int, min: 0}
          sym_gen: BucketGenerator
          default_bucket_key: Key
          context: many<Context>?
          work_load_list: list<float>?
          fixed_param_names: list<string>?
          state_names: list<string>?
          group2ctxs: GroupContexts?
        returns: BucketingModule
      switch_bucket:
        doc: Makes a bucket the current one, and binds it on first use.
        params: {bucket_key: Key, data_shapes: list<InputDesc>, label_shapes: "list<InputDesc>?"}
        mutates: true
        overridable: true
      save_checkpoint:
        doc: Writes the values, `PREFIX-KEY-symbol.json` for each bucket, and the keys to `PREFIX.buckets`.
        params: {prefix: path, epoch: {type: int, min: 0}}
      save_optimizer_states: {doc: Writes the optimizer's states and counts by parameter., params: {fname: path}, writes_file: true}
      load_optimizer_states: {doc: Restores saved states and update counts on every context., params: {fname: path}, mutates: true, reads_file: true}

  SequentialModule:
    doc: Modules in a chain. Each gets the outputs of the one before, and has its own optimizer.
    runtime: training.module.sequential.SequentialModule
    extends: BaseModule
    constructor: {inherits: true}
    methods:
      add:
        doc: Appends a module, and returns the chain.
        params:
          module: BaseModule
          take_labels: {type: bool, default: false, doc: Gives it the labels and the metrics.}
          auto_wiring: {type: bool, default: false, doc: Gives the outputs before it the names of its inputs.}
        returns: SequentialModule
        mutates: true
