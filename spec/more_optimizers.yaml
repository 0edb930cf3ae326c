namespace: optimizer
namespaces:
  optimizer.contrib: {doc: An optimizer for embeddings.}

objects:
  FTML:
    doc: Follow the moving leader.
    runtime: training.optimizer.stepwise.FTML
    extends: Optimizer
    constructor:
      inherits: true
      params: {beta1: {type: float, default: 0.6, min: 0, max: 0.9999999}, beta2: &beta2 {type: float, default: 0.999, min: 0, max: 0.9999999}, epsilon: float = 1e-8}
    attributes: [beta1, beta2, epsilon]
  LAMB:
    doc: Adam's direction, scaled for each weight by that weight's norm, which the bounds clip.
    runtime: training.optimizer.stepwise.LAMB
    extends: Optimizer
    constructor:
      inherits: true
      params:
        learning_rate: float = 0.001
        beta1: &beta1 {type: float, default: 0.9, min: 0, max: 0.9999999}
        beta2: *beta2
        epsilon: float = 1e-6
        lower_bound: float?
        upper_bound: float?
        bias_correction: bool = true
    attributes: [beta1, beta2, epsilon, lower_bound, upper_bound, bias_correction]
  Adamax:
    doc: Adam with a running maximum in place of the mean square.
    runtime: training.optimizer.stepwise.Adamax
    extends: Optimizer
    constructor: {inherits: true, params: {learning_rate: float = 0.002, beta1: *beta1, beta2: *beta2}}
    attributes: [beta1, beta2]
  Nadam:
    doc: Adam with Nesterov's momentum.
    runtime: training.optimizer.stepwise.Nadam
    extends: Optimizer
    constructor:
      inherits: true
      params:
        learning_rate: float = 0.001
        beta1: *beta1
        beta2: *beta2
        epsilon: float = 1e-8
        schedule_decay: {type: float, default: 0.004, min: 0}
        m_schedule: {type: float, default: 1, min: 0, max: 1, doc: The product of the momenta so far.}
    attributes: [beta1, beta2, epsilon, schedule_decay, m_schedule]
  SGLD:
    doc: Langevin dynamics, which is half a step of descent plus noise whose variance is the rate.
    runtime: training.optimizer.stepwise.SGLD
    extends: Optimizer
    constructor: {inherits: true}
  DCASGD:
    doc: Gradient descent that compensates for a delayed gradient, by `lamda` times its square times the last step.
    runtime: training.optimizer.stepwise.DCASGD
    extends: Optimizer
    constructor: {inherits: true, params: {momentum: float = 0, lamda: float = 0.04}}
    attributes: [momentum, lamda]
  LARS:
    doc: Gradient descent whose rate follows each weight's norm over its gradient's, except for a bias, gamma or beta.
    runtime: training.optimizer.stepwise.LARS
    extends: Optimizer
    constructor:
      inherits: true
      params:
        momentum: float = 0
        lazy_update: bool = true
        eta: float = 0.001
        eps: float = 0
        momentum_correction: {type: bool, default: true, doc: Scales the momentum along with a change of the rate.}
    attributes: [momentum, lazy_update, eta, eps]
  LBSGD:
    doc: Gradient descent that steps once in `batch_scale` updates, by their mean, at a rate that warms up to that multiple.
    runtime: training.optimizer.stepwise.LBSGD
    extends: Optimizer
    constructor:
      inherits: true
      params:
        momentum: float = 0
        multi_precision: bool = false
        warmup_strategy: {type: string, default: linear, doc: "`linear`, `power2`, `sqrt`, or `lars` for a rate by the norms."}
        warmup_epochs: {type: int, default: 5, min: 0}
        batch_scale: {type: int, default: 1, min: 1}
        updates_per_epoch: {type: int, default: 32, min: 0}
        begin_epoch: {type: int, default: 0, min: 0}
        num_epochs: {type: int, default: 60, doc: Has no effect.}
    attributes: [momentum, batch_scale]
  TestOptimizer:
    doc: Adds the rescaled gradient to the weight, for testing a store.
    aliases: [Test]
    runtime: training.optimizer.stepwise.TestOptimizer
    extends: Optimizer
    constructor: {inherits: true}
  GroupAdaGrad:
    namespace: optimizer.contrib
    doc: AdaGrad with one sum of squares for each row of a matrix, and no decay.
    runtime: training.optimizer.stepwise.GroupAdaGrad
    extends: Optimizer
    constructor: {inherits: true, params: {eps: float = 1e-5}}
    attributes: [eps]
