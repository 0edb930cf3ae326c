# NumPy mode's random draws. A parameter whose setting is none is an input.
operators:
  _npi_uniform:
    doc: Uniform draws from low up to but excluding high.
    inputs: [{name: input1, when: {low: null}}, {name: input2, when: {high: null}}]
    params:
      low: float?
      high: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.sampling.Uniform
    through_host: true
    example: {low: 3, high: 3, size: [2], result: [3, 3]}

  _npi_uniform_n:
    doc: Uniform draws, `size` of them for each pair of bounds.
    inputs: [{name: input1, when: {low: null}}, {name: input2, when: {high: null}}]
    params:
      low: float?
      high: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.sampling.UniformN
    through_host: true
    example: {input1: [3], high: 3, size: [2], result: [[3], [3]]}

  _npi_normal:
    doc: Normal draws.
    inputs: [{name: input1, when: {loc: null}}, {name: input2, when: {scale: null}}]
    params:
      loc: float?
      scale: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.sampling.Normal
    through_host: true
    example: {loc: 3, scale: 0, size: [2], result: [3, 3]}

  _npi_normal_n:
    doc: Normal draws, `size` of them for each pair of parameters.
    inputs: [{name: input1, when: {loc: null}}, {name: input2, when: {scale: null}}]
    params:
      loc: float?
      scale: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.sampling.NormalN
    through_host: true
    example: {input1: [3], scale: 0, size: [2], result: [[3], [3]]}

  _npi_logistic:
    doc: Logistic draws.
    inputs: [{name: input1, when: {loc: null}}, {name: input2, when: {scale: null}}]
    params:
      loc: float?
      scale: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
    kernel: numpy.sampling.Logistic
    through_host: true
    example: {loc: 3, scale: 0, size: [2], result: [3, 3]}

  _npi_gumbel:
    doc: Gumbel draws.
    inputs: [{name: input1, when: {loc: null}}, {name: input2, when: {scale: null}}]
    params:
      loc: float?
      scale: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
    kernel: numpy.sampling.Gumbel
    through_host: true
    example: {loc: 3, scale: 0, size: [2], result: [3, 3]}

  _npi_exponential:
    doc: Exponential draws.
    inputs: [{name: input1, when: {scale: null}}]
    params:
      scale: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
    kernel: numpy.sampling.Exponential
    through_host: true
    example: {scale: 0, size: [2], result: [0, 0]}

  _npi_rayleigh:
    doc: Rayleigh draws.
    inputs: [{name: input1, when: {scale: null}}]
    params:
      scale: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
    kernel: numpy.sampling.Rayleigh
    through_host: true
    example: {scale: 0, size: [2], result: [0, 0]}

  _npi_weibull:
    doc: Weibull draws.
    inputs: [{name: input1, when: {a: null}}]
    params:
      a: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
    kernel: numpy.sampling.Weibull
    through_host: true
    example: {a: 1e12, size: [2], result: [1, 1]}

  _npi_pareto:
    doc: Draws from the Lomax distribution.
    inputs: [{name: input1, when: {a: null}}]
    params:
      a: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
    kernel: numpy.sampling.Pareto
    through_host: true
    example: {a: 1.0e+30, size: [2], result: [0, 0]}

  _npi_powerd:
    doc: Draws between 0 and 1 whose density is a power of degree a - 1.
    inputs: [{name: input1, when: {a: null}}]
    params:
      a: float?
      size: shape?
    kernel: numpy.sampling.Power
    through_host: true
    example: {a: 1e12, size: [2], result: [1, 1]}

  _npi_gamma:
    doc: Gamma draws.
    inputs: [{name: input1, when: {shape: null}}, {name: input2, when: {scale: null}}]
    params:
      shape: float?
      scale: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.sampling.Gamma
    through_host: true
    example: {shape: 1, scale: 1e-30, size: [2], result: [0, 0]}

  _npi_bernoulli:
    doc: 1 with a probability, which may be given as its logit, and else 0.
    inputs: [{name: input1, when: {prob: null}}]
    params:
      prob: float?
      logit: float?
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
      is_logit: bool = false
    kernel: numpy.sampling.Bernoulli
    through_host: true
    example: {prob: 1, size: [2], result: [1, 1]}

  _npi_choice:
    doc: Random positions below a, or along the first axis of input1, with the weights in input2.
    inputs: [{name: input1, when: {a: null}}, {name: input2, when: {weighted: true}}]
    params:
      a: {type: "int?", min: 1}
      size: shape?
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      replace: bool = true
      weighted: bool = false
    kernel: numpy.sampling.Choice
    through_host: true
    example: {a: 1, size: [2], result: [0, 0]}

  _npi_multinomial:
    doc: How often each outcome occurs in n trials.
    inputs: [{name: a, when: {pvals: null}}]
    params:
      n: {type: int, min: 0}
      pvals: list<float>?
      size: shape?
    kernel: numpy.sampling.Multinomial
    through_host: true
    example: {n: 3, pvals: [0, 1], result: [0, 3]}

  _npi_mvn_fallback:
    doc: Multivariate normal draws, `size` of them for each mean and covariance.
    inputs: [mean, cov]
    params:
      size: shape?
    kernel: numpy.sampling.MultivariateNormal
    through_host: true
    example: {mean: [3], cov: [[1e-20]], result: [3]}
