# The inputs that are states or float32 weights are written in place.
operators:
  mp_sgd_update:
    doc: >-
      sgd_update in mixed precision. weight32 is the float32 master copy of the weight, on which the
      step is computed.
    inputs: [weight, grad, {name: weight32, auxiliary: true}]
    params:
      lr: &lr {type: float, doc: The learning rate.}
      wd: &wd {type: float, default: 0, doc: The weight decay.}
      rescale_grad: &rescale {type: float, default: 1, doc: Multiplies the gradient first.}
      clip_gradient: &clip {type: float, default: -1, doc: "If above 0, clips the gradient to this magnitude."}
      lazy_update: {type: bool, default: true, doc: "Applies only to sparse gradients, which MXNet does not accept here."}
    kernel: math.updates.MixedSgd
    example: {weight: [1], grad: [2], weight32: [1], lr: 0.25, result: [0.5]}

  mp_sgd_mom_update:
    doc: >-
      sgd_mom_update in mixed precision. weight32 is the float32 master copy of the weight, on which
      the step is computed.
    inputs: [weight, grad, {name: mom, auxiliary: true}, {name: weight32, auxiliary: true}]
    params:
      lr: *lr
      momentum: &momentum {type: float, default: 0, doc: The decay rate of the momentum.}
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
      lazy_update: {type: bool, default: true, doc: "Applies only to sparse gradients, which MXNet does not accept here."}
    kernel: math.updates.MixedSgdMomentum
    example: {weight: [1], grad: [2], mom: [0], weight32: [1], lr: 0.25, result: [0.5]}

  mp_nag_mom_update:
    doc: >-
      nag_mom_update in mixed precision. weight32 is the float32 master copy of the weight, on which
      the step is computed.
    inputs: [weight, grad, {name: mom, auxiliary: true}, {name: weight32, auxiliary: true}]
    params:
      lr: *lr
      momentum: *momentum
      wd: *wd
      rescale_grad: *rescale
      clip_gradient: *clip
    kernel: math.updates.MixedNag
    example: {weight: [1], grad: [2], mom: [0], weight32: [1], lr: 0.25, result: [0.5]}

  mp_lamb_update_phase1:
    doc: >-
      lamb_update_phase1 in mixed precision. weight32 is the float32 master copy of the weight, on
      which the step is computed.
    inputs: [weight, grad, {name: mean, auxiliary: true}, {name: var, auxiliary: true}, weight32]
    params:
      beta1: float = 0.9
      beta2: float = 0.999
      epsilon: float = 1.0e-6
      t: {type: int, doc: "The number of this step, from 1."}
      bias_correction: bool = true
      wd: {type: float, doc: The weight decay.}
      rescale_grad: *rescale
      clip_gradient: *clip
    kernel: math.updates.MixedLambDirection
    example: {weight: [1], grad: [2], mean: [0], var: [0], weight32: [1], t: 1, wd: 1, epsilon: 0, beta1: 0.5, beta2: 0.5, result: [2]}

  mp_lamb_update_phase2:
    doc: >-
      lamb_update_phase2 in mixed precision. weight32 is the float32 master copy of the weight, on
      which the step is computed.
    inputs: [weight, g, r1, r2, {name: weight32, auxiliary: true}]
    params:
      lr: *lr
      lower_bound: float = -1
      upper_bound: float = -1
    kernel: math.updates.MixedLambStep
    example: {weight: [1], g: [2], r1: [1], r2: [2], weight32: [1], lr: 0.25, result: [0.75]}

  multi_sgd_update:
    doc: sgd_update for several weights, with the inputs of each weight listed in turn.
    inputs: [{name: data, variadic: true}]
    params:
      lrs: list<float>
      wds: list<float>
      rescale_grad: *rescale
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.updates.SeveralSgd
    example: {data: [[1], [2]], lrs: [0.25], wds: [0], result: [0.5]}

  multi_sgd_mom_update:
    doc: sgd_mom_update for several weights, with the inputs of each weight listed in turn.
    inputs: [{name: data, variadic: true}]
    params:
      lrs: list<float>
      wds: list<float>
      momentum: *momentum
      rescale_grad: *rescale
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.updates.SeveralSgdMomentum
    example: {data: [[1], [2], [0]], lrs: [0.25], wds: [0], result: [0.5]}

  multi_mp_sgd_update:
    doc: mp_sgd_update for several weights, with the inputs of each weight listed in turn.
    inputs: [{name: data, variadic: true}]
    params:
      lrs: list<float>
      wds: list<float>
      rescale_grad: *rescale
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.updates.SeveralMixedSgd
    example: {data: [[1], [2], [1]], lrs: [0.25], wds: [0], result: [0.5]}

  multi_mp_sgd_mom_update:
    doc: mp_sgd_mom_update for several weights, with the inputs of each weight listed in turn.
    inputs: [{name: data, variadic: true}]
    params:
      lrs: list<float>
      wds: list<float>
      momentum: *momentum
      rescale_grad: *rescale
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.updates.SeveralMixedSgdMomentum
    example: {data: [[1], [2], [0], [1]], lrs: [0.25], wds: [0], result: [0.5]}

  preloaded_multi_sgd_update:
    doc: >-
      sgd_update for several weights, with the inputs of each weight listed in turn. The last two
      inputs hold the learning rates and the weight decays.
    inputs: [{name: data, variadic: true}]
    params:
      rescale_grad: *rescale
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.updates.SeveralSgd
    example: {data: [[1], [2], [0.25], [0]], result: [0.5]}

  preloaded_multi_sgd_mom_update:
    doc: >-
      sgd_mom_update for several weights, with the inputs of each weight listed in turn. The last
      two inputs hold the learning rates and the weight decays.
    inputs: [{name: data, variadic: true}]
    params:
      momentum: *momentum
      rescale_grad: *rescale
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.updates.SeveralSgdMomentum
    example: {data: [[1], [2], [0], [0.25], [0]], result: [0.5]}

  preloaded_multi_mp_sgd_update:
    doc: >-
      mp_sgd_update for several weights, with the inputs of each weight listed in turn. The last two
      inputs hold the learning rates and the weight decays.
    inputs: [{name: data, variadic: true}]
    params:
      rescale_grad: *rescale
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.updates.SeveralMixedSgd
    example: {data: [[1], [2], [1], [0.25], [0]], result: [0.5]}

  preloaded_multi_mp_sgd_mom_update:
    doc: >-
      mp_sgd_mom_update for several weights, with the inputs of each weight listed in turn. The last
      two inputs hold the learning rates and the weight decays.
    inputs: [{name: data, variadic: true}]
    params:
      momentum: *momentum
      rescale_grad: *rescale
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.updates.SeveralMixedSgdMomentum
    example: {data: [[1], [2], [0], [1], [0.25], [0]], result: [0.5]}

  _contrib_group_adagrad_update:
    doc: A step of AdaGrad for a matrix, with one accumulated square for each row.
    inputs: [weight, grad, {name: history, auxiliary: true}]
    params:
      lr: *lr
      rescale_grad: *rescale
      clip_gradient: *clip
      epsilon: float = 1.0e-5
    kernel: math.decoupled_updates.GroupAdagrad
    example: {weight: [[1, 1]], grad: [[2, -2]], history: [[12]], lr: 1, epsilon: 0, result: [[0.5, 1.5]]}

  _adamw_update:
    doc: >-
      A step of Adam with decoupled weight decay. rescale_grad multiplies the gradient, and nothing changes
      if it is 0 or not finite.
    inputs: [weight, grad, {name: mean, auxiliary: true}, {name: var, auxiliary: true}, rescale_grad]
    params: &adamw
      lr: *lr
      beta1: float = 0.9
      beta2: float = 0.999
      epsilon: float = 1.0e-8
      wd: *wd
      eta: {type: float, doc: Multiplies the whole step.}
      clip_gradient: *clip
    kernel: math.decoupled_updates.AdamW
    example: {weight: [1], grad: [2], mean: [2], var: [4], rescale_grad: [1], lr: 0.25, wd: 0.25, eta: 1, result: [0.5]}

  _mp_adamw_update:
    doc: _adamw_update in mixed precision. weight32 is the float32 master copy of the weight.
    inputs: [weight, grad, {name: mean, auxiliary: true}, {name: var, auxiliary: true}, {name: weight32, auxiliary: true}, rescale_grad]
    params: *adamw
    kernel: math.decoupled_updates.MixedAdamW
    example: {weight: [1], grad: [2], mean: [2], var: [4], weight32: [1], rescale_grad: [1], lr: 0.5, eta: 1, result: [0.5]}

  _multi_adamw_update:
    doc: _adamw_update for several weights, with the inputs of each weight listed in turn, and rescale_grad last.
    inputs: [{name: data, variadic: true}]
    params: &several_adamw
      lrs: list<float>
      beta1: float = 0.9
      beta2: float = 0.999
      epsilon: float = 1.0e-8
      wds: list<float>
      etas: list<float>
      clip_gradient: *clip
      num_weights: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.decoupled_updates.SeveralAdamW
    example: {data: [[1], [2], [2], [4], [1]], lrs: [0.5], wds: [0], etas: [1], result: [0.5]}

  _multi_mp_adamw_update:
    doc: _mp_adamw_update for several weights, with the inputs of each weight listed in turn, and rescale_grad last.
    inputs: [{name: data, variadic: true}]
    params: *several_adamw
    variable_outputs: true
    kernel: math.decoupled_updates.SeveralMixedAdamW
    example: {data: [[1], [2], [2], [4], [1], [1]], lrs: [0.5], wds: [0], etas: [1], result: [0.5]}

  _multi_lamb_update:
    doc: Both phases of LAMB for several weights, each listed with its gradient, mean and variance.
    inputs: [{name: data, variadic: true}]
    params: &several_lamb
      learning_rates: list<float>
      beta1: float = 0.9
      beta2: float = 0.999
      epsilon: float = 1.0e-6
      wds: list<float>
      rescale_grad: *rescale
      lower_bound: float = -1
      upper_bound: float = -1
      clip_gradient: *clip
      bias_correction: bool = true
      step_count: {type: list<int>, doc: "The number of each weight's step, from 1."}
      num_tensors: {type: int, default: 1, min: 1}
    variable_outputs: true
    kernel: math.decoupled_updates.SeveralLamb
    example: {data: [[1], [2], [0], [0]], learning_rates: [0.5], wds: [0], step_count: [1], result: [0.5]}

  _multi_mp_lamb_update:
    doc: _multi_lamb_update in mixed precision. Each weight's float32 master copy follows its variance.
    inputs: [{name: data, variadic: true}]
    params: *several_lamb
    variable_outputs: true
    kernel: math.decoupled_updates.SeveralMixedLamb
    example: {data: [[1], [2], [0], [0], [1]], learning_rates: [0.5], wds: [0], step_count: [1], result: [0.5]}
