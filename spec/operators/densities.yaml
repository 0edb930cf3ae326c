# The parameters have the shape of the samples, or lack the innermost axis along which those lie.
operators:
  _random_pdf_uniform:
    doc: The density of each sample under the uniform distribution. Its bounds are not checked.
    aliases: [random_pdf_uniform]
    inputs: [sample, low, high]
    params: &log
      is_log: {type: bool, default: false, doc: Return the logarithm.}
    kernel: random.densities.Uniform
    example: {sample: [[1]], low: [0], high: [4], result: [[0.25]]}

  _random_pdf_normal:
    doc: The density of each sample under the normal distribution.
    aliases: [random_pdf_normal]
    inputs: [sample, mu, sigma]
    params: *log
    kernel: random.densities.Normal
    example: {sample: [[0]], mu: [0], sigma: [1], result: [[0.3989423]]}

  _random_pdf_gamma:
    doc: >-
      The density of each sample under the gamma distribution, where beta is the rate and not the
      scale.
    aliases: [random_pdf_gamma]
    inputs: [sample, alpha, beta]
    params: *log
    kernel: random.densities.Gamma
    example: {sample: [[1]], alpha: [1], beta: [1], result: [[0.3678794]]}

  _random_pdf_exponential:
    doc: The density of each sample under the exponential distribution with the rate lam.
    aliases: [random_pdf_exponential]
    inputs: [sample, lam]
    params: *log
    kernel: random.densities.Exponential
    example: {sample: [[0]], lam: [2], result: [[2]]}

  _random_pdf_poisson:
    doc: The density of each sample under the Poisson distribution.
    aliases: [random_pdf_poisson]
    inputs: [sample, lam]
    params: *log
    kernel: random.densities.Poisson
    example: {sample: [[0]], lam: [1], result: [[0.3678794]]}

  _random_pdf_negative_binomial:
    doc: >-
      The density of each sample under the negative binomial distribution, which counts the failures
      before k successes of probability p.
    aliases: [random_pdf_negative_binomial]
    inputs: [sample, k, p]
    params: *log
    kernel: random.densities.NegativeBinomial
    example: {sample: [[1]], k: [1], p: [0.5], result: [[0.25]]}

  _random_pdf_generalized_negative_binomial:
    doc: >-
      The density of each sample under the negative binomial distribution with the mean mu and the
      dispersion alpha.
    aliases: [random_pdf_generalized_negative_binomial]
    inputs: [sample, mu, alpha]
    params: *log
    kernel: random.densities.GeneralizedNegativeBinomial
    example: {sample: [[1]], mu: [1], alpha: [1], result: [[0.25]]}

  _random_pdf_dirichlet:
    doc: >-
      The density of each sample under the Dirichlet distribution, with each sample along the
      innermost axis.
    aliases: [random_pdf_dirichlet]
    inputs: [sample, alpha]
    params: *log
    kernel: random.densities.Dirichlet
    example: {sample: [[[0.5, 0.5]]], alpha: [[2, 2]], result: [[1.5]]}
