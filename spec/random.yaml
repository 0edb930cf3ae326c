namespace: random
namespaces:
  random:
    doc: Random arrays. Those of `nd.random` may have arrays for parameters.
    aliases: [rnd]
    python_includes: [seeding]
    reexports: [nd.random.randn, nd.random.gamma, nd.random.exponential, nd.random.poisson,
                nd.random.negative_binomial, nd.random.generalized_negative_binomial,
                nd.random.multinomial, nd.random.shuffle]

functions:
  seed:
    doc: Restarts the generator of sampling, initializers and Dropout. Iterators and samplers shuffle by it too, unless Python's `np.random.seed` was called.
    params: {seed_state: {type: int, mismatch: value}}
    runtime: core.random.seed
  uniform:
    doc: Draws from [low, high), into `out` or a new array.
    params: {low: float = 0, high: float = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.sampling.uniform
  normal:
    doc: Draws with mean `loc` and standard deviation `scale`, into `out` or a new array.
    params:
      loc: float = 0
      scale: {type: float, default: 1, min: 0}
      shape: shape?
      dtype: DType?
      ctx: Context?
      out: NDArray?
    returns: NDArray
    runtime: array.sampling.normal
  randint:
    doc: Draws integers from [low, high), into `out` or a new int32 array.
    params: {low: int, high: int, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: array.sampling.randint
