title: Module
position: 5
rules:
  MOD-1:
    title: Three stages
    text: >
      `bind`, `init_params` and `init_optimizer` come in that order. `forward` and `get_params` need
      the first two stages and `update` all three, or it is an assertion error. A repeated stage
      warns unless it is forced. Rebinding keeps the parameters.
  MOD-2:
    title: Names
    text: >
      A data, state or fixed name that the graph lacks is a value error, and so are data names at
      `bind` that differ from the module's. For labels, both cases only warn. All other arguments
      are parameters.
  MOD-3:
    title: Initial values
    text: >
      A given array takes precedence, then the variable's `__init__`, then the name's suffix: the
      initializer for `weight`, 0 for `bias`, `beta` and moving means, 1 for `gamma` and moving
      variances. Any other suffix is a value error. A name missing from a given map is a runtime
      error; with `allow_missing`, `init_params` initializes it and `set_params` keeps it.
  MOD-4:
    title: Values are not lost
    text: >
      Rebinding keeps every update, and `set_params` also updates the store. Extra names are a value
      error only if `allow_missing` is true and `allow_extra` false.
    difference: >
      MXNet's rebinding goes back to the last `get_params`, and its next update on a store undoes
      `set_params`.
  MOD-5:
    title: The optimizer's defaults
    text: >
      They are `sgd` at 0.01 on a `local` store. An optimizer given by name divides by the batch
      size at that moment, unless `rescale_grad` is given. An optimizer object keeps its own scale,
      with a warning if that differs.
  MOD-6:
    title: Slicing a batch
    text: >
      Each context gets its rounded share of consecutive rows, by `work_load_list`, and the last
      makes up the difference. An empty slice is a value error, and a wrong number of loads an
      assertion error. Outputs are concatenated unless `merge_multi_context` is false.
  MOD-7:
    title: Halves round to even
    text: >
      Over two contexts, 5 rows are split into 2 and 3, and 7 into 4 and 3.
  MOD-8:
    title: Updating
    text: >
      The store is chosen as in TR-4 and keyed by name. Local updates sum through the store, if any,
      and give parameter i on context k the index i·contexts + k. `get_params` is the mean over
      contexts.
  MOD-9:
    title: Which parameters decay
    text: >
      An optimizer given by name knows the graph and the names, so by OPT-11 biases get no weight
      decay. An optimizer object made without them decays every parameter.
  MOD-10:
    title: Gradients
    text: >
      Fixed parameters never change. `get_input_grads` without `inputs_need_grad`, and `backward`
      without `for_training`, are assertion errors. Under `add`, an update does not clear the
      gradients.
  MOD-11:
    title: States
    text: >
      A state is an input that keeps its value between batches. `set_states` takes one number or a
      list by state and context. `get_states` gives such a list, and is an assertion error unless
      `merge_multi_context` is false.
  MOD-12:
    title: Padding rows
    text: >
      NDArrayIter pads its last batch with the first rows, and says how many in `pad`. Predictions
      leave them out. By default `predict` concatenates the batches, and does not wrap a single
      output in a list.
  MOD-13:
    title: Scoring and predicting
    text: >
      `score` leaves out the padding rows, and `predict` always runs in inference mode.
    difference: >
      MXNet scores the padding, and predicts on a plain array in training mode if the module was
      bound for training.
  MOD-14:
    title: Reshaping and sharing
    text: >
      A batch of a new shape reshapes the module and keeps its parameters; a shape that would change
      them is an error. With `shared_module`, a module uses that module's arrays and optimizer.
  MOD-15:
    title: Buckets
    text: >
      A batch's `bucket_key` picks a graph from the generator, which is bound at first use and
      shares the default bucket's parameters and optimizer. A checkpoint has one file of parameters,
      a graph for each bucket, and `prefix.buckets`.
  MOD-16:
    title: Checkpoints
    text: >
      The files are `prefix-symbol.json`, `prefix-NNNN.params` with `arg:` and `aux:` keys, and
      perhaps `prefix-NNNN.states`. `Module.load` gives an unbound module with those values, which
      reads the states at `init_optimizer`.
  MOD-17:
    title: "`fit`"
    text: >
      After the three stages, each epoch from `begin_epoch` up to the required `num_epoch` trains on
      every batch, calling the batch callbacks with the batch's number from 0, and then calls the
      epoch's callbacks. `do_checkpoint` saves under the next epoch's number.
  MOD-18:
    title: Metrics
    text: >
      A metric is a mean over samples, and NaN with none. Accuracy takes the first largest entry on
      axis 1. Cross-entropy is -ln(p[label] + 1e-12).
  MOD-19:
    title: Initializers that operators set
    text: >
      An operator gives an `__init__` to a variable among its inputs that has none: 0.25 to PReLU's
      slope, a bilinear kernel to bilinear UpSampling's weight, and 0 and 1 to BatchNorm's moving
      mean and variance.
  MOD-20:
    title: Predicting without labels
    text: >
      A module without `label_names` predicts at any batch size, even if its graph ends in a loss.
    difference: >
      MXNet takes the label for a parameter, and rejects a batch that would change its shape.
  MOD-21:
    title: A module's logger
    text: >
      A module that is given a `logger` sends its progress lines and warnings there.
  MOD-22:
    title: Chains and modules of your own
    text: >
      A chain gives each module the outputs of the one before, and passes gradients back through
      them. `fit`, `score` and `predict` run any module that has the stages and the passes.
