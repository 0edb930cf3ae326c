# Each returns the new weight and writes its states in place. None writes to the gradient (OPT-16).
operators:
  sgd_update:
    doc: The weight after one step of gradient descent.
    inputs: [weight, grad]
    params:
      lr: &lr {type: float, doc: The learning rate.}
      wd: &wd {type: float, default: 0, doc: The weight decay.}
      rescale_grad: &rescale {type: float, default: 1, doc: Multiplies the gradient first.}
      clip_gradient: &clip {type: float, default: -1, doc: "If above 0, clips the gradient to this magnitude."}
      lazy_update: &lazy {type: bool, default: true, doc: "With a row_sparse gradient, only its rows are updated."}
    formulas:
      clipped: limit(rescale_grad * grad, clip_gradient)
      output: (1 - lr * wd) * weight - lr * clipped
    example: {weight: [1], grad: [2], lr: 0.25, result: [0.5]}

  sgd_mom_update:
    doc: The weight after one step of gradient descent with momentum, which mom accumulates.
    inputs: [weight, grad, {name: mom, auxiliary: true}]
    params:
      lr: *lr
      momentum: &momentum {type: float, default: 0, doc: The decay rate of mom.}
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
      lazy_update: *lazy
    formulas:
      clipped: limit(rescale_grad * grad, clip_gradient)
      mom: momentum * mom - lr * (clipped + wd * weight)
      output: weight + mom
    example: {weight: [1], grad: [2], mom: [-1], lr: 0.25, momentum: 0.5, result: [0]}

  nag_mom_update:
    doc: The weight after one step with Nesterov's momentum, which mom accumulates.
    inputs: [weight, grad, {name: mom, auxiliary: true}]
    params: {lr: *lr, momentum: *momentum, wd: *wd, rescale_grad: *rescale, clip_gradient: *clip}
    formulas:
      step: lr * (limit(rescale_grad * grad, clip_gradient) + wd * weight)
      mom: momentum * mom - step
      output: weight + momentum * mom - step
    example: {weight: [1], grad: [2], mom: [0], lr: 0.25, momentum: 0.5, result: [0.25]}

  adam_update:
    doc: >-
      The weight after one step of Adam. mean and var average the gradient and its square, with the
      decay rates beta1 and beta2. The caller folds the bias correction into lr.
    inputs: [weight, grad, {name: mean, auxiliary: true}, {name: var, auxiliary: true}]
    params:
      lr: *lr
      beta1: float = 0.9
      beta2: float = 0.999
      epsilon: &epsilon {type: float, default: 1.0e-8, doc: Keeps the divisor above 0.}
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
      lazy_update: *lazy
    formulas:
      clipped: limit(rescale_grad * grad + wd * weight, clip_gradient)
      mean: beta1 * mean + (1 - beta1) * clipped
      var: beta2 * var + (1 - beta2) * clipped * clipped
      output: weight - lr * mean / (sqrt(var) + epsilon)
    example: {weight: [1], grad: [2], mean: [2], var: [4], lr: 0.25, result: [0.75]}

  rmsprop_update:
    doc: >-
      The weight after one step of RMSProp. n averages the squared gradient, with the decay rate
      gamma1.
    inputs: [weight, grad, {name: n, auxiliary: true}]
    params:
      lr: *lr
      gamma1: float = 0.95
      epsilon: *epsilon
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
      clip_weights: &clip_weights {type: float, default: -1, doc: "If above 0, clips the result to this magnitude."}
    formulas:
      clipped: limit(rescale_grad * grad + wd * weight, clip_gradient)
      n: gamma1 * n + (1 - gamma1) * clipped * clipped
      output: limit(weight - lr * clipped / sqrt(n + epsilon), clip_weights)
    example: {weight: [1], grad: [2], n: [4], lr: 0.25, result: [0.75]}

  rmspropalex_update:
    doc: >-
      The weight after one step of centered RMSProp. g and n average the gradient and its square,
      with the decay rate gamma1; delta is the last step, of which gamma2 carries over.
    inputs:
      - weight
      - grad
      - {name: n, auxiliary: true}
      - {name: g, auxiliary: true}
      - {name: delta, auxiliary: true}
    params:
      lr: *lr
      gamma1: float = 0.95
      gamma2: float = 0.9
      epsilon: *epsilon
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
      clip_weights: *clip_weights
    formulas:
      clipped: limit(rescale_grad * grad + wd * weight, clip_gradient)
      n: gamma1 * n + (1 - gamma1) * clipped * clipped
      g: gamma1 * g + (1 - gamma1) * clipped
      delta: gamma2 * delta - lr * clipped / sqrt(n - g * g + epsilon)
      output: limit(weight + delta, clip_weights)
    example: {weight: [1], grad: [2], n: [0], g: [0], delta: [0], lr: 0.25, gamma1: 0.5, result: [0.5]}

  ftrl_update:
    doc: >-
      The weight after one step of FTRL. z and n accumulate the gradient and its square. lamda1
      is the L1 penalty, and beta damps the first steps.
    inputs: [weight, grad, {name: z, auxiliary: true}, {name: n, auxiliary: true}]
    params:
      lr: *lr
      lamda1: float = 0.01
      beta: float = 1
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
    formulas:
      clipped: limit(rescale_grad * grad, clip_gradient)
      z: z + clipped - (sqrt(n + clipped * clipped) - sqrt(n)) * weight / lr
      n: n + clipped * clipped
      divisor: (beta + sqrt(n)) / lr + wd
      output: (sign(z) * lamda1 - z) / divisor if abs(z) > lamda1 else 0
    example: {weight: [0], grad: [3], z: [0], n: [0], lr: 1, lamda1: 1, result: [-0.5]}

  signsgd_update:
    doc: The weight after one step against the sign of the gradient.
    inputs: [weight, grad]
    params: {lr: *lr, wd: *wd, rescale_grad: *rescale, clip_gradient: *clip}
    formulas:
      output: (1 - lr * wd) * weight - lr * sign(grad)
    example: {weight: [1], grad: [2], lr: 0.25, result: [0.75]}

  signum_update:
    doc: The weight after one step along the sign of the momentum, which mom accumulates.
    inputs: [weight, grad, {name: mom, auxiliary: true}]
    params:
      lr: *lr
      momentum: *momentum
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
      wd_lh: {type: float, default: 0, doc: Weight decay that bypasses the momentum.}
    formulas:
      clipped: limit(rescale_grad * grad, clip_gradient)
      mom: momentum * mom - (1 - momentum) * (clipped + wd * weight)
      output: (1 - lr * wd_lh) * weight + lr * sign(mom)
    example: {weight: [1], grad: [2], mom: [0], lr: 0.25, momentum: 0.5, result: [0.75]}

  _sparse_adagrad_update:
    doc: The weight after one step of AdaGrad. history sums the squared gradients.
    aliases: [_adagrad_update]
    inputs: [weight, grad, {name: history, auxiliary: true}]
    params:
      lr: *lr
      epsilon: float = 1.0e-7
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
    formulas:
      clipped: limit(rescale_grad * grad, clip_gradient)
      history: history + clipped * clipped
      output: weight - lr * (clipped / sqrt(history + epsilon) + wd * weight)
    example: {weight: [1], grad: [2], history: [0], lr: 0.25, result: [0.75]}

  _adadelta_update:
    doc: >-
      The weight after one step of AdaDelta. acc_g and acc_delta average the squared gradient and
      the squared step, with the decay rate rho.
    inputs: [weight, grad, {name: acc_g, auxiliary: true}, {name: acc_delta, auxiliary: true}]
    params:
      rho: float = 0.9
      epsilon: float = 1.0e-5
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
    formulas:
      clipped: limit(rescale_grad * grad, clip_gradient)
      acc_g: rho * acc_g + (1 - rho) * clipped * clipped
      step: clipped * sqrt(acc_delta + epsilon) / sqrt(acc_g + epsilon)
      acc_delta: rho * acc_delta + (1 - rho) * step * step
      output: weight - (step + wd * weight)
    example: {weight: [1], grad: [2], acc_g: [4], acc_delta: [1], epsilon: 0, result: [0]}

  ftml_update:
    doc: The weight after one step of FTML, whose states are d, v and z.
    inputs: [weight, grad, {name: d, auxiliary: true}, {name: v, auxiliary: true}, {name: z, auxiliary: true}]
    params:
      lr: *lr
      beta1: float = 0.6
      beta2: float = 0.999
      epsilon: *epsilon
      t: {type: int, min: 1, doc: "The number of this step, from 1."}
      wd: *wd
      rescale_grad: *rescale
      clip_grad: *clip
    formulas:
      clipped: limit(rescale_grad * grad + wd * weight, clip_grad)
      v: beta2 * v + (1 - beta2) * clipped * clipped
      scale: (1 - beta1 ** t) * (sqrt(v / (1 - beta2 ** t)) + epsilon) / lr
      z: beta1 * z + (1 - beta1) * clipped - (scale - beta1 * d) * weight
      d: scale
      output: -z / d
    example: {weight: [1], grad: [2], d: [0], v: [0], z: [0], lr: 0.25, t: 1, beta1: 0.5, beta2: 0.75, result: [0.75]}

  lamb_update_phase1:
    doc: The direction of one step of LAMB. mean and var average the gradient and its square.
    inputs: [weight, grad, {name: mean, auxiliary: true}, {name: var, auxiliary: true}]
    params:
      beta1: float = 0.9
      beta2: float = 0.999
      epsilon: float = 1.0e-6
      t: {type: int, doc: "The number of this step, from 1."}
      bias_correction: bool = true
      wd: {type: float, doc: The weight decay.}
      rescale_grad: *rescale
      clip_gradient: *clip
    formulas:
      clipped: limit(rescale_grad * grad, clip_gradient)
      mean: beta1 * mean + (1 - beta1) * clipped
      var: beta2 * var + (1 - beta2) * clipped * clipped
      first: mean / (1 - beta1 ** t if bias_correction else 1)
      second: var / (1 - beta2 ** t if bias_correction else 1)
      output: first / (sqrt(second) + epsilon) + wd * weight
    example: {weight: [1], grad: [2], mean: [0], var: [0], t: 1, wd: 1, epsilon: 0, beta1: 0.5, beta2: 0.5, result: [2]}

  lamb_update_phase2:
    doc: The weight after one step of LAMB against the direction g. r1 and r2 are the norms of the weight and of g.
    inputs: [weight, g, r1, r2]
    params:
      lr: *lr
      lower_bound: {type: float, default: -1, doc: "Clips r1, unless this is negative."}
      upper_bound: {type: float, default: -1, doc: "Clips r1, unless this is negative."}
    kernel: math.updates.LambStep
    example: {weight: [1], g: [2], r1: [1], r2: [2], lr: 0.25, result: [0.75]}

  multi_lars:
    doc: The learning rate of each layer, multiplied by its LARS trust ratio.
    inputs: [lrs, weights_sum_sq, grads_sum_sq, wds]
    params: {eta: float, eps: float, rescale_grad: *rescale}
    formulas:
      size: sqrt(weights_sum_sq)
      trust: eta * size / (sqrt(grads_sum_sq) * rescale_grad + wds * size + eps)
      output: lrs * trust if size > 0 and grads_sum_sq > 0 else lrs
    example: {lrs: [1], weights_sum_sq: [4], grads_sum_sq: [16], wds: [0], eta: 1, eps: 0, result: [0.5]}
