namespace: lr_scheduler
namespaces:
  lr_scheduler: {doc: Learning rates that depend on the number of updates.}

enums:
  WarmupMode: {doc: Whether the rate rises or stays constant during warm-up., values: [linear, constant]}

objects:
  LRScheduler:
    doc: The base of all schedulers. An optimizer's own rate overwrites `base_lr`.
    runtime: training.optimizer.schedulers.LRScheduler
    copyable: true
    extensible: true
    constructor:
      params:
        base_lr: float = 0.01
        warmup_steps: {type: int, default: 0, min: 0, doc: The number of updates that warm-up lasts.}
        warmup_begin_lr: float = 0
        warmup_mode: {type: WarmupMode, default: linear, mismatch: value}
    attributes: [warmup_steps, warmup_begin_lr, warmup_mode]
    properties:
      base_lr: {type: float, settable: true, doc: The rate before any decay.}
      warmup_final_lr: {type: float, settable: true, aliases: [base_lr_orig], doc: The rate that warm-up aims for. Annealing starts from it.}
    methods:
      rate:
        doc: The rate for this update. The first is number 1.
        params: {num_update: int}
        returns: float
        overridable: true
        call_operator: true
      get_warmup_lr: {doc: The rate during warm-up., params: {num_update: int}, returns: float, overridable: true}
  FactorScheduler:
    doc: Multiplies the rate by `factor` after every `step` updates, down to `stop_factor_lr`.
    runtime: training.optimizer.schedulers.FactorScheduler
    extends: LRScheduler
    constructor:
      inherits: true
      params: {step: {type: int, min: 1}, factor: {type: float, default: 1, max: 1}, stop_factor_lr: float = 1e-8}
    attributes: [step, factor, stop_factor_lr]
  MultiFactorScheduler:
    doc: Multiplies the rate by `factor` after each of the listed updates.
    runtime: training.optimizer.schedulers.MultiFactorScheduler
    extends: LRScheduler
    constructor:
      inherits: true
      params: {step: list<int>, factor: {type: float, default: 1, max: 1}}
    attributes: [step, factor]
  PolyScheduler:
    doc: Lowers the rate to `final_lr` at `max_update`, along a polynomial.
    runtime: training.optimizer.schedulers.PolyScheduler
    extends: LRScheduler
    constructor:
      inherits: true
      params: {max_update: {type: int, min: 1}, base_lr: float = 0.01, pwr: float = 2, final_lr: float = 0}
    attributes: [max_update, final_lr]
    properties:
      pwr: {type: float, settable: true, aliases: [power], doc: The polynomial's degree.}
  CosineScheduler:
    doc: Lowers the rate to `final_lr` at `max_update`, along half a cosine.
    runtime: training.optimizer.schedulers.CosineScheduler
    extends: LRScheduler
    constructor:
      inherits: true
      params: {max_update: {type: int, min: 1}, base_lr: float = 0.01, final_lr: float = 0}
    attributes: [max_update, final_lr]
