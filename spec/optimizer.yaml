namespace: optimizer
namespaces:
  optimizer: {doc: The rules that turn gradients into new weights., python_includes: [training.optimizers], python_submodules: [optimizer]}

unions:
  Key: {doc: Identifies a weight in a kvstore or an optimizer., of: [int, string]}
  OptimizerLike: {doc: An optimizer or its name., of: [Optimizer, string]}
  OptimizerState: {doc: An optimizer's state for one weight., of: [NDArray, "list<NDArray?>"]}

callbacks:
  OptimizerFactory:
    doc: Makes an optimizer from its settings.
    params: {settings: "map<string, any>"}
    returns: Optimizer

objects:
  Optimizer:
    doc: The base of all optimizers. A subclass overrides `update`, and `create_state` if it needs one.
    runtime: training.optimizer.base.Optimizer
    options: true
    copyable: true
    extensible: true
    constructor:
      params:
        rescale_grad: {type: float, default: 1, doc: Multiplies each gradient first.}
        param_idx2name: {type: "map<Key, string>?", doc: Names for indices. Only weights and gammas among them are decayed.}
        wd: {type: float, default: 0, doc: The weight decay.}
        clip_gradient: {type: "float?", doc: Clips each element of a gradient; 0 means no limit.}
        learning_rate: {type: "float?", doc: "By default the scheduler's, or else 0.01."}
        lr_scheduler: LRScheduler?
        sym: {type: "Symbol?", doc: A graph whose variables may carry `lr_mult` and `wd_mult`.}
        begin_num_update: {type: int, default: 0, min: 0}
        multi_precision: {type: bool, default: false, doc: Updates float16 weights through a float32 copy.}
        param_dict: {type: "map<Key, Parameter>?", doc: Parameters whose multipliers apply.}
    properties:
      learning_rate: {type: float, doc: "The current rate, from the scheduler if there is one."}
      lr: {type: float, settable: true, doc: The rate that applies without a scheduler.}
      wd: {type: float, settable: true, doc: The weight decay.}
      rescale_grad: {type: float, settable: true, doc: What each gradient is multiplied by first.}
      clip_gradient: {type: "float?", settable: true, doc: The limit on each element of a gradient.}
      lr_scheduler: {type: "LRScheduler?", settable: true, doc: The scheduler.}
      num_update: {type: int, settable: true, min: 0, doc: The largest number of updates that any weight has had.}
      begin_num_update: {type: int, settable: true, min: 0, doc: Where counting started.}
      multi_precision: {type: bool, settable: true, doc: Whether float16 weights are updated through a float32 copy.}
      lr_mult: {type: "map<Key, float>", live: true, doc: The table of multipliers for the rate.}
      wd_mult: {type: "map<Key, float>", live: true, doc: The table of multipliers for the decay.}
      idx2name: {type: "map<Key, string>", live: true, doc: The names of indices.}
      param_dict: {type: "map<Key, Parameter>", live: true, doc: The parameters whose multipliers apply.}
      update_counts: {type: "map<Key, int>", runtime: current_counts, aliases: [_index_update_count], live: true, doc: The updates so far on the device that was updated last.}
    methods:
      create_optimizer:
        static: true
        doc: The optimizer with this name, as `create` gives it.
        params: {name: string, settings: {type: "map<string, any>", keywords: true}}
        returns: Optimizer
        typing: dynamic
      create_state:
        doc: The initial state of a weight.
        params: {index: Key, weight: NDArray}
        returns: OptimizerState?
        overridable: true
      update:
        doc: Changes a weight and its state in place.
        params: {index: Key, weight: NDArray, grad: NDArray, state: "OptimizerState?"}
        overridable: true
        mutates: true
      set_learning_rate: {doc: Sets the rate. With a scheduler that is an error., params: {lr: float}, mutates: true, overridable: true}
      set_lr_mult: {doc: Replaces the rate's multipliers., params: {args_lr_mult: "map<Key, float>"}, aliases: [set_lr_scale], mutates: true}
      set_wd_mult: {doc: Replaces the decay's multipliers., params: {args_wd_mult: "map<Key, float>"}, mutates: true}
      get_lr: {doc: The rate with this weight's multiplier., params: {index: Key}, returns: float, aliases: [_get_lr], overridable: true}
      get_wd: {doc: The decay with this weight's multiplier., params: {index: Key}, returns: float, aliases: [_get_wd], overridable: true}
      count_update: {doc: Counts one update. `update` calls it before it reads the rate., params: {index: Key}, aliases: [_update_count], mutates: true, overridable: true}

  SGD:
    doc: Gradient descent with momentum. With `lazy_update`, a row_sparse gradient touches only its rows.
    runtime: training.optimizer.builtin.SGD
    aliases: [ccSGD]
    extends: Optimizer
    constructor: {inherits: true, params: {momentum: &momentum {type: float, default: 0, doc: The fraction of the last step that carries over.}, lazy_update: bool = true}}
    attributes: [momentum, lazy_update]
  NAG:
    doc: Gradient descent with Nesterov's momentum.
    runtime: training.optimizer.builtin.NAG
    extends: Optimizer
    constructor: {inherits: true, params: {momentum: *momentum}}
    attributes: [momentum]
  Adam:
    doc: Scales each element's step by running means of its gradient and of its square.
    runtime: training.optimizer.builtin.Adam
    extends: Optimizer
    constructor:
      inherits: true
      params: {learning_rate: float = 0.001, beta1: {type: float, default: 0.9, min: 0, max: 0.9999999}, beta2: {type: float, default: 0.999, min: 0, max: 1}, epsilon: float = 1e-8, lazy_update: bool = true}
    attributes: [beta1, beta2, epsilon, lazy_update]
  RMSProp:
    doc: Divides each gradient by the root of its running square, or with `centered` of its variance.
    runtime: training.optimizer.builtin.RMSProp
    extends: Optimizer
    constructor:
      inherits: true
      params:
        learning_rate: float = 0.001
        gamma1: float = 0.9
        gamma2: float = 0.9
        epsilon: float = 1e-8
        centered: bool = false
        clip_weights: float?
    attributes: [gamma1, gamma2, epsilon, centered, clip_weights]
  AdaGrad:
    doc: Divides each gradient by the root of the sum of its squares so far.
    runtime: training.optimizer.builtin.AdaGrad
    extends: Optimizer
    constructor: {inherits: true, params: {eps: float = 1e-7}}
    properties:
      eps: {type: float, settable: true, aliases: [float_stable_eps], doc: Is added to the sum of squares.}
  AdaDelta:
    doc: Sizes each step from the earlier ones, and uses no learning rate.
    runtime: training.optimizer.builtin.AdaDelta
    extends: Optimizer
    constructor: {inherits: true, params: {rho: float = 0.9, epsilon: float = 1e-5}}
    attributes: [rho, epsilon]
  Ftrl:
    doc: Follow the regularized leader, which drives weights to exactly 0.
    runtime: training.optimizer.builtin.Ftrl
    extends: Optimizer
    constructor: {inherits: true, params: {lamda1: float = 0.01, learning_rate: float = 0.1, beta: float = 1}}
    attributes: [lamda1, beta]
  Signum:
    doc: Steps by the sign of the momentum.
    runtime: training.optimizer.builtin.Signum
    extends: Optimizer
    constructor: {inherits: true, params: {learning_rate: float = 0.01, momentum: float = 0.9, wd_lh: float = 0}}
    attributes: [momentum, wd_lh]

  Updater:
    doc: An optimizer together with the states of the weights that it has updated.
    runtime: training.optimizer.updater.Updater
    copyable: true
    constructor: {params: {optimizer: Optimizer}}
    properties:
      optimizer: {type: Optimizer, settable: true, doc: The optimizer.}
      states: {type: "map<Key, OptimizerState?>", live: true, doc: The state of each index.}
    methods:
      apply:
        doc: Updates one weight in place.
        params: {index: Key, grad: NDArray, weight: NDArray}
        call_operator: true
        mutates: true
      get_states:
        doc: The states and update counts in the format of a states file.
        params: {dump_optimizer: bool = false}
        returns: bytes
      set_states: {doc: Restores what `get_states` returned., params: {states: bytes}, mutates: true}

functions:
  create:
    doc: The optimizer with this case-insensitive name.
    params: {name: string, settings: {type: "map<string, any>", keywords: true}}
    returns: Optimizer
    runtime: training.optimizer.registry.create
  register:
    doc: Makes an optimizer of the host language available by name.
    params: {name: string, factory: OptimizerFactory}
    runtime: training.optimizer.registry.register
  get_updater:
    doc: A new updater for an optimizer.
    params: {optimizer: Optimizer}
    returns: Updater
    runtime: training.optimizer.updater.Updater
