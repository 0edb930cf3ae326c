title: Optimizers
position: 4
rules:
  OPT-1:
    title: SGD
    text: >
      With G = clip(rescale_grad·g): w -= lr·(G + wd·w). By default lr is 0.01, wd 0, rescale_grad
      1, and nothing is clipped. Names of optimizers ignore case, and an unknown one is a value
      error. All states begin at zero.
  OPT-2:
    title: SGD with momentum
    text: >
      m = μ·m - lr·(G + wd·w), then w += m.
  OPT-3:
    title: Lazy updates
    text: >
      Given a row-sparse gradient, SGD and Adam change weights and states only in the rows that it
      lists. With `lazy_update` false, the other rows have a gradient of zero.
  OPT-4:
    title: NAG
    text: >
      d = lr·(G + wd·w), m = μ·m - d, then w += μ·m - d. By default μ is 0.
  OPT-5:
    title: Adam
    text: >
      With H = clip(rescale_grad·g + wd·w) and the update count t: m = β1·m + (1-β1)·H, v = β2·v +
      (1-β2)·H², then w -= lr·√(1-β2^t)/(1-β1^t)·m/(√v + ε). Defaults: lr 0.001, β1 0.9, β2 0.999, ε
      1e-8.
  OPT-6:
    title: RMSProp
    text: >
      n = γ1·n + (1-γ1)·H², then w -= lr·H/√(n + ε). If centered: a = γ1·a + (1-γ1)·H, d = γ2·d -
      lr·H/√(n - a² + ε), then w += d. `clip_weights` bounds the result. Defaults: lr 0.001, γ1 and
      γ2 0.9, ε 1e-8.
  OPT-7:
    title: AdaGrad
    text: >
      h += G², then w -= lr·(G/√(h + eps) + wd·w), with eps 1e-7 by default. A row-sparse gradient
      changes only its rows, and is an error unless wd is 0.
  OPT-8:
    title: AdaDelta
    text: >
      a = ρ·a + (1-ρ)·G², d = G·√(b + ε)/√(a + ε), b = ρ·b + (1-ρ)·d², then w -= d + wd·w. There is
      no learning rate. Defaults: ρ 0.9, ε 1e-5.
  OPT-9:
    title: Ftrl
    text: >
      z += G - (√(n + G²) - √n)·w/lr and n += G². Then w = (sign(z)·λ - z)/((β + √n)/lr + wd) where
      abs(z) > λ, and otherwise 0. Defaults: lr 0.1, λ 0.01, β 1.
  OPT-10:
    title: Signum
    text: >
      m = μ·m - (1-μ)·(G + wd·w), then w = (1 - lr·wd_lh)·w + lr·sign(m). If μ is 0: w = (1 -
      lr·wd)·w - lr·sign(g). Defaults: μ 0.9, wd_lh 0.
  OPT-11:
    title: Multipliers
    text: >
      A weight's `lr_mult` and `wd_mult` come from its parameter in `param_dict`, else from the
      optimizer's table by index, else from that table by name, and are otherwise 1. In the table,
      names that end in neither `_weight` nor `_gamma` get no weight decay; a symbol's attributes
      override that, and the last `set_lr_mult` or `set_wd_mult` overrides both.
  OPT-12:
    title: Counting updates
    text: >
      Each pair of device and index has a count from `begin_num_update`, and `num_update` is the
      largest. An update is counted before its rate is read.
  OPT-13:
    title: Schedulers
    text: >
      At update n, MultiFactor applies its factor once for each step below n. With x the fraction of
      the way from the warm-up's end to `max_update`, at most 1, Poly is final + (base - final)·(1 -
      x)^pwr and Cosine final + (base - final)·(1 + cos πx)/2. Warm-up goes linearly from its own
      rate to the base, or stays constant.
  OPT-14:
    title: FactorScheduler
    text: >
      The rate at update n is the larger of `stop_factor_lr` and base·factor^floor((n-1)/step),
      regardless of earlier calls.
    difference: >
      MXNet's is stateful, and gives its latest rate for an earlier update.
  OPT-15:
    title: A learning rate together with a scheduler
    text: >
      An optimizer's `learning_rate`, even the default one of Adam, RMSProp or Signum, becomes its
      scheduler's base. Ftrl's does not, and Poly and Cosine ignore it. `set_learning_rate` is a
      `user_warning` error when there is a scheduler.
  OPT-16:
    title: Zero clipping, intact gradients
    text: >
      A `clip_gradient` of 0 clips nothing, and no optimizer writes to a gradient.
    difference: >
      MXNet's dense AdaGrad clips to zero, and its AdaDelta scales the caller's gradient.
  OPT-17:
    title: NAG with decay
    text: >
      The stored momentum is that of OPT-4, computed from the old weight.
    difference: >
      MXNet stores one that is computed from the new weight, so results differ slightly when wd is
      not 0.
  OPT-18:
    title: The other optimizers
    text: >
      FTML, LAMB, Adamax, Nadam, SGLD, DCASGD, LARS, LBSGD and GroupAdaGrad follow MXNet's formulas.
      Nadam's product of momenta is advanced by the update of every weight.
