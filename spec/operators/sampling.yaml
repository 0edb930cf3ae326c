operators:
  _random_uniform:
    doc: Draws uniformly from low up to high.
    aliases: [random_uniform, uniform]
    inputs: []
    params:
      low: float = 0
      high: float = 1
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Uniform
    through_host: true
    example: {low: 2, high: 2, shape: [2], result: [2, 2]}

  _random_uniform_like:
    doc: Draws uniformly from low up to high, in the shape and dtype of data.
    inputs: [data]
    params: {low: float = 0, high: float = 1}
    kernel: random.sampling.Uniform
    through_host: true
    example: {data: [7], low: 2, high: 2, result: [2]}

  _sample_uniform:
    doc: For each element of the inputs, draws uniformly from low up to high.
    aliases: [sample_uniform]
    inputs: [low, high]
    params:
      shape: {type: shape, default: [], doc: The shape of the draws for each element.}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Uniform
    through_host: true
    example: {low: [2], high: [2], shape: [2], result: [[2, 2]]}

  _random_normal:
    doc: Draws from the normal distribution with this mean and standard deviation.
    aliases: [random_normal, normal]
    inputs: []
    params:
      loc: float = 0
      scale: float = 1
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Normal
    through_host: true
    example: {loc: 2, scale: 1.0e-30, shape: [2], result: [2, 2]}

  _random_normal_like:
    doc: >-
      Draws from the normal distribution with this mean and standard deviation, in the shape and
      dtype of data.
    inputs: [data]
    params: {loc: float = 0, scale: float = 1}
    kernel: random.sampling.Normal
    through_host: true
    example: {data: [7], loc: 2, scale: 1.0e-30, result: [2]}

  _sample_normal:
    doc: >-
      For each element of the inputs, draws from the normal distribution with this mean and standard
      deviation.
    aliases: [sample_normal]
    inputs: [mu, sigma]
    params:
      shape: {type: shape, default: [], doc: The shape of the draws for each element.}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Normal
    through_host: true
    example: {mu: [2], sigma: [1.0e-30], shape: [2], result: [[2, 2]]}

  _random_gamma:
    doc: Draws from the gamma distribution with the shape alpha and the scale beta.
    aliases: [random_gamma]
    inputs: []
    params:
      alpha: float = 1
      beta: float = 1
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Gamma
    through_host: true
    example: {alpha: 1.0e+18, beta: 1.0e-18, shape: [2], result: [1, 1]}

  _random_gamma_like:
    doc: >-
      Draws from the gamma distribution with the shape alpha and the scale beta, in the shape and
      dtype of data.
    inputs: [data]
    params: {alpha: float = 1, beta: float = 1}
    kernel: random.sampling.Gamma
    through_host: true
    example: {data: [7], alpha: 1.0e+18, beta: 1.0e-18, result: [1]}

  _sample_gamma:
    doc: >-
      For each element of the inputs, draws from the gamma distribution with the shape alpha and the
      scale beta.
    aliases: [sample_gamma]
    inputs: [alpha, beta]
    params:
      shape: {type: shape, default: [], doc: The shape of the draws for each element.}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Gamma
    through_host: true
    example: {alpha: [1.0e+18], beta: [1.0e-18], shape: [2], result: [[1, 1]]}

  _random_exponential:
    doc: Draws from the exponential distribution with the rate lam.
    aliases: [random_exponential]
    inputs: []
    params:
      lam: float = 1
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Exponential
    through_host: true
    example: {lam: 1.0e+30, shape: [2], result: [0, 0]}

  _random_exponential_like:
    doc: Draws from the exponential distribution with the rate lam, in the shape and dtype of data.
    inputs: [data]
    params: {lam: float = 1}
    kernel: random.sampling.Exponential
    through_host: true
    example: {data: [7], lam: 1.0e+30, result: [0]}

  _sample_exponential:
    doc: For each element of the inputs, draws from the exponential distribution with the rate lam.
    aliases: [sample_exponential]
    inputs: [lam]
    params:
      shape: {type: shape, default: [], doc: The shape of the draws for each element.}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Exponential
    through_host: true
    example: {lam: [1.0e+30], shape: [2], result: [[0, 0]]}

  _random_poisson:
    doc: Draws from the Poisson distribution with the mean lam.
    aliases: [random_poisson]
    inputs: []
    params:
      lam: float = 1
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Poisson
    through_host: true
    example: {lam: 0, shape: [2], result: [0, 0]}

  _random_poisson_like:
    doc: Draws from the Poisson distribution with the mean lam, in the shape and dtype of data.
    inputs: [data]
    params: {lam: float = 1}
    kernel: random.sampling.Poisson
    through_host: true
    example: {data: [7], lam: 0, result: [0]}

  _sample_poisson:
    doc: For each element of the inputs, draws from the Poisson distribution with the mean lam.
    aliases: [sample_poisson]
    inputs: [lam]
    params:
      shape: {type: shape, default: [], doc: The shape of the draws for each element.}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.Poisson
    through_host: true
    example: {lam: [0], shape: [2], result: [[0, 0]]}

  _random_negative_binomial:
    doc: Draws the number of failures before k successes, each of which has the probability p.
    aliases: [random_negative_binomial]
    inputs: []
    params:
      k: int = 1
      p: float = 1
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.NegativeBinomial
    through_host: true
    example: {k: 3, p: 1, shape: [2], result: [0, 0]}

  _random_negative_binomial_like:
    doc: >-
      Draws the number of failures before k successes, each of which has the probability p, in the
      shape and dtype of data.
    inputs: [data]
    params: {k: int = 1, p: float = 1}
    kernel: random.sampling.NegativeBinomial
    through_host: true
    example: {data: [7], k: 3, p: 1, result: [0]}

  _sample_negative_binomial:
    doc: >-
      For each element of the inputs, draws the number of failures before k successes, each of which
      has the probability p.
    aliases: [sample_negative_binomial]
    inputs: [k, p]
    params:
      shape: {type: shape, default: [], doc: The shape of the draws for each element.}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.NegativeBinomial
    through_host: true
    example: {k: [3], p: [1], shape: [2], result: [[0, 0]]}

  _random_generalized_negative_binomial:
    doc: Draws from the negative binomial distribution with the mean mu and the dispersion alpha.
    aliases: [random_generalized_negative_binomial]
    inputs: []
    params:
      mu: float = 1
      alpha: float = 1
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.GeneralizedNegativeBinomial
    through_host: true
    example: {mu: 0, alpha: 1, shape: [2], result: [0, 0]}

  _random_generalized_negative_binomial_like:
    doc: >-
      Draws from the negative binomial distribution with the mean mu and the dispersion alpha, in
      the shape and dtype of data.
    inputs: [data]
    params: {mu: float = 1, alpha: float = 1}
    kernel: random.sampling.GeneralizedNegativeBinomial
    through_host: true
    example: {data: [7], mu: 0, alpha: 1, result: [0]}

  _sample_generalized_negative_binomial:
    doc: >-
      For each element of the inputs, draws from the negative binomial distribution with the mean mu
      and the dispersion alpha.
    aliases: [sample_generalized_negative_binomial]
    inputs: [mu, alpha]
    params:
      shape: {type: shape, default: [], doc: The shape of the draws for each element.}
      dtype: {type: "DType?", doc: By default float32.}
    kernel: random.sampling.GeneralizedNegativeBinomial
    through_host: true
    example: {mu: [0], alpha: [1], shape: [2], result: [[0, 0]]}

  _random_randint:
    doc: Draws integers uniformly from low up to but excluding high.
    aliases: [random_randint]
    inputs: []
    params:
      low: int
      high: int
      shape: shape = []
      dtype: {type: "DType?", doc: By default int32.}
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
    kernel: random.sampling.Integers
    through_host: true
    example: {low: 2, high: 3, shape: [2], result: [2, 2]}

  _sample_multinomial:
    doc: Draws zero-based positions from the probabilities along the innermost axis, which sum to 1.
    aliases: [_random_multinomial, sample_multinomial]
    inputs: [data]
    params:
      shape: {type: shape, default: [], doc: The shape of the draws from each distribution.}
      get_prob: {type: bool, default: false, doc: Also return the logarithm of the probability of each draw.}
      dtype: DType = int32
    variable_outputs: true
    kernel: random.sampling.Multinomial
    through_host: true
    example: {data: [[0, 1], [1, 0]], result: [1, 0]}

  _shuffle:
    doc: The samples of data in a random order.
    aliases: [_random_shuffle, shuffle]
    inputs: [data]
    kernel: random.sampling.Shuffle
    through_host: true
    example: {data: [[1, 2]], result: [[1, 2]]}

  _sample_unique_zipfian:
    doc: >-
      A matrix with distinct zero-based classes in each row, drawn from a log-uniform distribution, and the
      number of draws that each row took.
    inputs: []
    params:
      range_max: {type: int, min: 1, doc: The number of classes.}
      shape: shape
    outputs: [classes, trials]
    kernel: random.candidates.UniqueZipfian
    through_host: true
    example: {range_max: 1, shape: [1, 1], result: [[[0]], [1]]}
