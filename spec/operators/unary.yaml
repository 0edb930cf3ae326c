operators:
  negative:
    doc: The negation of each element.
    aliases: [_npi_negative]
    inputs: [data]
    formulas: {output: -data}
    gradients: {data: -grad}
    example: {data: [1, -2], result: [-1, 2]}

  abs:
    doc: The absolute value of each element.
    aliases: [_npi_absolute]
    inputs: [data]
    methods: [abs]
    formulas: {output: abs(data)}
    gradients: {data: grad * sign(data)}
    example: {data: [1, -2], result: [1, 2]}

  sign:
    doc: 1 for each positive element, -1 for each negative one, and 0 for the others.
    aliases: [_npi_sign]
    inputs: [data]
    methods: [sign]
    formulas: {output: (data > 0) - (data < 0)}
    example: {data: [3, 0, -2], result: [1, 0, -1]}

  sqrt:
    doc: The square root of each element.
    aliases: [_npi_sqrt]
    inputs: [data]
    methods: [sqrt]
    formulas: {output: sqrt(data)}
    gradients: {data: grad * 0.5 / output}
    example: {data: [4, 9], result: [2, 3]}

  rsqrt:
    doc: One over the square root of each element.
    inputs: [data]
    methods: [rsqrt]
    formulas: {output: 1 / sqrt(data)}
    gradients: {data: grad * -0.5 * output / data}
    example: {data: [4, 16], result: [0.5, 0.25]}

  square:
    doc: The square of each element.
    aliases: [_npi_square]
    inputs: [data]
    methods: [square]
    formulas: {output: data * data}
    gradients: {data: grad * 2 * data}
    example: {data: [2, -3], result: [4, 9]}

  reciprocal:
    doc: One over each element.
    aliases: [_npi_reciprocal]
    inputs: [data]
    methods: [reciprocal]
    formulas: {output: 1 / data}
    gradients: {data: -grad / (data * data)}
    example: {data: [2, -4], result: [0.5, -0.25]}

  exp:
    doc: The exponential of each element.
    aliases: [_npi_exp]
    inputs: [data]
    methods: [exp]
    formulas: {output: exp(data)}
    gradients: {data: grad * output}
    example: {data: [0, 1], result: [1, 2.7182818]}

  log:
    doc: The natural logarithm of each element.
    aliases: [_npi_log]
    inputs: [data]
    methods: [log]
    formulas: {output: log(data)}
    gradients: {data: grad / data}
    example: {data: [1, 2], result: [0, 0.6931472]}

  sin:
    doc: The sine of each element, in radians.
    aliases: [_npi_sin]
    inputs: [data]
    methods: [sin]
    formulas: {output: sin(data)}
    gradients: {data: grad * cos(data)}
    example: {data: [0, 1], result: [0, 0.841471]}

  cos:
    doc: The cosine of each element, in radians.
    aliases: [_npi_cos]
    inputs: [data]
    methods: [cos]
    formulas: {output: cos(data)}
    gradients: {data: -grad * sin(data)}
    example: {data: [0, 1], result: [1, 0.5403023]}

  tanh:
    doc: The hyperbolic tangent of each element.
    aliases: [_npi_tanh]
    inputs: [data]
    methods: [tanh]
    formulas: {output: tanh(data)}
    gradients: {data: grad * (1 - output * output)}
    example: {data: [0, 1], result: [0, 0.7615942]}

  sigmoid:
    doc: The logistic function of each element, which lies between 0 and 1.
    aliases: [_npx_sigmoid]
    inputs: [data]
    methods: [sigmoid]
    formulas: {output: 1 / (1 + exp(-data))}
    gradients: {data: grad * output * (1 - output)}
    onnx: Sigmoid
    example: {data: [0, 1], result: [0.5, 0.7310586]}

  relu:
    doc: Each element, or 0 where it is negative.
    aliases: [_npx_relu]
    inputs: [data]
    methods: [relu]
    formulas:
      output: max(data, 0)
    gradients:
      data: grad * (data > 0) / (data == data)  # The divisor is 1, except that it keeps a NaN.
    onnx: Relu
    example: {data: [-1, 2], result: [0, 2]}

  floor:
    doc: Each element rounded down.
    aliases: [_npi_floor]
    inputs: [data]
    methods: [floor]
    formulas: {output: floor(data)}
    example: {data: [-1.5, 1.5], result: [-2, 1]}

  ceil:
    doc: Each element rounded up.
    aliases: [_npi_ceil]
    inputs: [data]
    methods: [ceil]
    formulas: {output: ceil(data)}
    example: {data: [-1.5, 1.5], result: [-1, 2]}

  round:
    doc: Each element rounded to the nearest integer, with halves rounded away from zero.
    inputs: [data]
    methods: [round]
    formulas: {whole: trunc(data), output: whole + sign(data) * (abs(data - whole) >= 0.5)}
    example: {data: [-2.5, 0.4, 0.5], result: [-3, 0, 1]}

  zeros_like:
    doc: Zeros in the shape and dtype of data.
    inputs: [data]
    methods: [zeros_like]
    formulas: {output: "0"}
    example: {data: [3, 4], result: [0, 0]}

  ones_like:
    doc: Ones in the shape and dtype of data.
    inputs: [data]
    methods: [ones_like]
    formulas: {output: "1"}
    example: {data: [3, 4], result: [1, 1]}

  clip:
    doc: Each element, clipped to the range from a_min to a_max.
    inputs: [data]
    params: {a_min: float, a_max: float}
    methods: [clip]
    positional: [a_min, a_max, data]
    formulas:
      output: a_max if data > a_max else max(data, a_min)
    gradients: {data: grad * (data >= a_min) * (data <= a_max)}
    example: {data: [-3, 1, 5], a_min: 0, a_max: 2, result: [0, 1, 2]}

  _copy:
    doc: The data, unchanged.
    aliases: [identity, _CrossDeviceCopy, _np_copy]
    inputs: [data]
    formulas: {output: data}
    gradients: {data: grad}
    onnx: activation.first
    example: {data: [1, 2], result: [1, 2]}

  BlockGrad:
    doc: The data, unchanged. No gradient flows back through it.
    aliases: [stop_gradient]
    inputs: [data]
    formulas: {output: data}
    onnx: activation.first
    example: {data: [1, 2], result: [1, 2]}

  trunc:
    doc: Each element rounded towards zero.
    aliases: [_npi_trunc]
    inputs: [data]
    methods: [trunc]
    formulas: {output: trunc(data)}
    example: {data: [-1.5, 1.5], result: [-1, 1]}

  fix:
    doc: Each element rounded towards zero.
    aliases: [_npi_fix]
    inputs: [data]
    methods: [fix]
    formulas: {output: trunc(data)}
    example: {data: [-1.5, 1.5], result: [-1, 1]}

  rint:
    doc: Each element rounded to the nearest integer, with halves rounded down.
    aliases: [_npi_rint]
    inputs: [data]
    methods: [rint]
    formulas: {output: floor(data) if data - floor(data) <= 0.5 else ceil(data)}
    example: {data: [-1.5, 1.5, 1.75], result: [-2, 1, 2]}

  logical_not:
    doc: 1 for each element that is 0, and 0 for the others.
    inputs: [data]
    formulas: {output: data == 0}
    example: {data: [0, 3], result: [1, 0]}

  softsign:
    doc: Each element divided by 1 plus its absolute value.
    inputs: [data]
    formulas: {output: data / (1 + abs(data))}
    gradients: {data: grad / (1 + abs(data)) ** 2}
    onnx: Softsign
    example: {data: [-1, 3], result: [-0.5, 0.75]}

  hard_sigmoid:
    doc: Each element times alpha, plus beta, clipped to the range from 0 to 1.
    inputs: [data]
    params: {alpha: float = 0.2, beta: float = 0.5}
    formulas: {output: "min(max(alpha * data + beta, 0), 1)"}
    gradients: {data: grad * alpha * (output > 0) * (output < 1)}
    example: {data: [-5, 0, 5], result: [0, 0.5, 1]}

  smooth_l1:
    doc: The smooth L1 loss of each element x, which is (scalar * x)^2 / 2 near 0, and linear with slope 1 elsewhere.
    inputs: [data]
    params: {scalar: float = 1}
    positional: [scalar, data]
    formulas:
      sharpness: scalar * scalar
      output: abs(data) - 0.5 / sharpness if abs(data) * sharpness > 1 else 0.5 * sharpness * data * data
    gradients: {data: "grad * limit(scalar * scalar * data, 1)"}
    example: {data: [1, -3], result: [0.5, 2.5]}

  _contrib_round_ste:
    doc: Each element rounded as by round. The gradient passes unchanged.
    inputs: [data]
    formulas: {output: trunc(data) + sign(data) * (abs(data - trunc(data)) >= 0.5)}
    gradients: {data: grad}
    example: {data: [-2.5, 0.25], result: [-3, 0]}

  _contrib_sign_ste:
    doc: The sign of each element. The gradient passes unchanged.
    inputs: [data]
    formulas: {output: (data > 0) - (data < 0)}
    gradients: {data: grad}
    example: {data: [-2, 3], result: [-1, 1]}

  _contrib_quadratic:
    doc: The polynomial with the coefficients a, b and c, at each element.
    inputs: [data]
    params: {a: float = 0, b: float = 0, c: float = 0}
    formulas: {output: (a * data + b) * data + c}
    gradients: {data: grad * (2 * a * data + b)}
    example: {data: [1, 2], a: 1, c: 1, result: [2, 5]}

  _contrib_gradientmultiplier:
    doc: The data, unchanged. Its gradient is multiplied by scalar.
    inputs: [data]
    params:
      scalar: float = 1
      is_int: {type: bool, default: true, doc: "Accepted for saved graphs, and ignored."}
    formulas: {output: data}
    gradients: {data: grad * scalar}
    onnx: activation.first
    example: {data: [1, 2], result: [1, 2]}
