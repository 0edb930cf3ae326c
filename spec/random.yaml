namespace: random
namespaces:
  random: {doc: Random arrays.}
  nd.random:
    doc: Random arrays, under the name that MXNet also gives them.
    reexports: [random.uniform, random.normal, random.randint]

functions:
  seed:
    doc: Restarts the generator that sampling, initializers, Dropout and shuffling share.
    params: {seed_state: {type: int, mismatch: value}}
    runtime: random.seed
  uniform:
    doc: Draws from [low, high), into `out` or a new array.
    params: {low: float = 0, high: float = 1, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: ndarray.sampling.uniform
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
    runtime: ndarray.sampling.normal
  randint:
    doc: Draws integers from [low, high), into `out` or a new int32 array.
    params: {low: int, high: int, shape: "shape?", dtype: "DType?", ctx: "Context?", out: "NDArray?"}
    returns: NDArray
    runtime: ndarray.sampling.randint
