namespace: sym.random
namespaces:
  sym.random:
    doc: Random symbols. If the parameters are symbols, each element gets draws of the given shape.
    python_includes: [random_symbols]

functions:
  uniform:
    doc: Draws uniformly from low up to high.
    params: {low: SymbolOperand = 0, high: SymbolOperand = 1, shape: "shape?", dtype: "DType?", name: "string?", ctx: &ctx {type: "Context?", doc: "Ignored, so that the same code works on arrays and symbols."}}
    returns: Symbol
    located: true
    runtime: graph.symbol.distributions.uniform
  normal:
    doc: Draws from the normal distribution with this mean and standard deviation.
    params: {loc: SymbolOperand = 0, scale: SymbolOperand = 1, shape: "shape?", dtype: "DType?", name: "string?", ctx: *ctx}
    returns: Symbol
    located: true
    runtime: graph.symbol.distributions.normal
  gamma:
    doc: Draws from the gamma distribution with the shape alpha and the scale beta.
    params: {alpha: SymbolOperand = 1, beta: SymbolOperand = 1, shape: "shape?", dtype: "DType?", name: "string?", ctx: *ctx}
    returns: Symbol
    located: true
    runtime: graph.symbol.distributions.gamma
  exponential:
    doc: Draws from the exponential distribution with the mean scale.
    params: {scale: SymbolOperand = 1, shape: "shape?", dtype: "DType?", name: "string?", ctx: *ctx}
    returns: Symbol
    located: true
    runtime: graph.symbol.distributions.exponential
  poisson:
    doc: Draws from the Poisson distribution with the mean lam.
    params: {lam: SymbolOperand = 1, shape: "shape?", dtype: "DType?", name: "string?", ctx: *ctx}
    returns: Symbol
    located: true
    runtime: graph.symbol.distributions.poisson
  negative_binomial:
    doc: Draws the number of failures before k successes, each of which has the probability p.
    params: {k: SymbolOperand = 1, p: SymbolOperand = 1, shape: "shape?", dtype: "DType?", name: "string?", ctx: *ctx}
    returns: Symbol
    located: true
    runtime: graph.symbol.distributions.negative_binomial
  generalized_negative_binomial:
    doc: Draws from the negative binomial distribution with the mean mu and the dispersion alpha.
    params: {mu: SymbolOperand = 1, alpha: SymbolOperand = 1, shape: "shape?", dtype: "DType?", name: "string?", ctx: *ctx}
    returns: Symbol
    located: true
    runtime: graph.symbol.distributions.generalized_negative_binomial
