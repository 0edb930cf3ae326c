namespace: nd.random
namespaces:
  nd.random:
    doc: Random arrays. If the parameters are arrays, each element gets draws of the given shape.

functions:
  uniform:
    doc: Draws uniformly from low up to high.
    params: {low: Operand = 0, high: Operand = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.distributions.uniform
  normal:
    doc: Draws from the normal distribution with this mean and standard deviation.
    params: {loc: Operand = 0, scale: Operand = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.distributions.normal
  gamma:
    doc: Draws from the gamma distribution with the shape alpha and the scale beta.
    params: {alpha: Operand = 1, beta: Operand = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.distributions.gamma
  exponential:
    doc: Draws from the exponential distribution with the mean scale.
    params: {scale: Operand = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.distributions.exponential
  poisson:
    doc: Draws from the Poisson distribution with the mean lam.
    params: {lam: Operand = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.distributions.poisson
  negative_binomial:
    doc: Draws the number of failures before k successes, each of which has the probability p.
    params: {k: Operand = 1, p: Operand = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.distributions.negative_binomial
  generalized_negative_binomial:
    doc: Draws from the negative binomial distribution with the mean mu and the dispersion alpha.
    params: {mu: Operand = 1, alpha: Operand = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.distributions.generalized_negative_binomial
  randn:
    doc: Draws from the normal distribution, with the sizes as separate arguments.
    params:
      shape: {type: list<int>, variadic: true}
      loc: float = 0
      scale: float = 1
      dtype: DType?
      ctx: Context?
    returns: NDArray
    typing: dynamic
    runtime: array.distributions.randn
