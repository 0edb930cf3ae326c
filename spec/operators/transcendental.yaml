operators:
  tan:
    doc: The tangent of each element, in radians.
    aliases: [_npi_tan]
    inputs: [data]
    methods: [tan]
    formulas: {output: tan(data)}
    gradients: {data: grad * (1 + output * output)}
    example: {data: [0, 1], result: [0, 1.5574077]}

  arcsin:
    doc: The angle whose sine is each element, in radians.
    aliases: [_npi_arcsin]
    inputs: [data]
    methods: [arcsin]
    formulas: {output: arcsin(data)}
    gradients: {data: grad / sqrt(1 - data * data)}
    example: {data: [0, 1], result: [0, 1.5707963]}

  arccos:
    doc: The angle whose cosine is each element, in radians.
    aliases: [_npi_arccos]
    inputs: [data]
    methods: [arccos]
    formulas: {output: arccos(data)}
    gradients: {data: -grad / sqrt(1 - data * data)}
    example: {data: [0, 1], result: [1.5707963, 0]}

  arctan:
    doc: The angle whose tangent is each element, in radians.
    aliases: [_npi_arctan]
    inputs: [data]
    methods: [arctan]
    formulas: {output: arctan(data)}
    gradients: {data: grad / (1 + data * data)}
    example: {data: [0, 1], result: [0, 0.78539816]}

  sinh:
    doc: The hyperbolic sine of each element.
    aliases: [_npi_sinh]
    inputs: [data]
    methods: [sinh]
    formulas: {output: sinh(data)}
    gradients: {data: grad * cosh(data)}
    example: {data: [0, 1], result: [0, 1.1752012]}

  cosh:
    doc: The hyperbolic cosine of each element.
    aliases: [_npi_cosh]
    inputs: [data]
    methods: [cosh]
    formulas: {output: cosh(data)}
    gradients: {data: grad * sinh(data)}
    example: {data: [0, 1], result: [1, 1.5430806]}

  arcsinh:
    doc: The inverse hyperbolic sine of each element.
    aliases: [_npi_arcsinh]
    inputs: [data]
    methods: [arcsinh]
    formulas: {output: arcsinh(data)}
    gradients: {data: grad / sqrt(data * data + 1)}
    example: {data: [0, 1], result: [0, 0.88137359]}

  arccosh:
    doc: The inverse hyperbolic cosine of each element.
    aliases: [_npi_arccosh]
    inputs: [data]
    methods: [arccosh]
    formulas: {output: arccosh(data)}
    gradients: {data: grad / sqrt(data * data - 1)}
    example: {data: [1, 2], result: [0, 1.3169579]}

  arctanh:
    doc: The inverse hyperbolic tangent of each element.
    aliases: [_npi_arctanh]
    inputs: [data]
    methods: [arctanh]
    formulas: {output: arctanh(data)}
    gradients: {data: grad / (1 - data * data)}
    example: {data: [0, 0.5], result: [0, 0.54930614]}

  degrees:
    doc: Each angle, converted from radians to degrees.
    aliases: [_npi_degrees]
    inputs: [data]
    methods: [degrees]
    formulas: {output: data * 57.29577951308232}
    gradients: {data: grad * 57.29577951308232}
    example: {data: [0, 1], result: [0, 57.29578]}

  radians:
    doc: Each angle, converted from degrees to radians.
    aliases: [_npi_radians]
    inputs: [data]
    methods: [radians]
    formulas: {output: data * 0.017453292519943295}
    gradients: {data: grad * 0.017453292519943295}
    example: {data: [0, 90], result: [0, 1.5707963]}

  expm1:
    doc: The exponential of each element, minus 1. It is accurate near 0.
    aliases: [_npi_expm1]
    inputs: [data]
    methods: [expm1]
    formulas: {output: expm1(data)}
    gradients: {data: grad * exp(data)}
    example: {data: [0, 1], result: [0, 1.7182818]}

  log1p:
    doc: The natural logarithm of 1 plus each element. It is accurate near 0.
    aliases: [_npi_log1p]
    inputs: [data]
    methods: [log1p]
    formulas: {output: log1p(data)}
    gradients: {data: grad / (1 + data)}
    example: {data: [0, 1], result: [0, 0.69314718]}

  log2:
    doc: The logarithm of each element to the base 2.
    aliases: [_npi_log2]
    inputs: [data]
    methods: [log2]
    formulas: {output: log2(data)}
    gradients: {data: grad * 1.4426950408889634 / data}
    example: {data: [1, 8], result: [0, 3]}

  log10:
    doc: The logarithm of each element to the base 10.
    aliases: [_npi_log10]
    inputs: [data]
    methods: [log10]
    formulas: {output: log10(data)}
    gradients: {data: grad * 0.4342944819032518 / data}
    example: {data: [1, 100], result: [0, 2]}

  cbrt:
    doc: The cube root of each element.
    aliases: [_npi_cbrt]
    inputs: [data]
    methods: [cbrt]
    formulas: {output: cbrt(data)}
    gradients: {data: grad / (3 * output * output)}
    example: {data: [8, -27], result: [2, -3]}

  rcbrt:
    doc: One over the cube root of each element.
    inputs: [data]
    methods: [rcbrt]
    formulas: {output: 1 / cbrt(data)}
    gradients: {data: -grad * output / (3 * data)}
    example: {data: [8, -1], result: [0.5, -1]}

  erf:
    doc: The error function of each element.
    inputs: [data]
    formulas: {output: erf(data)}
    gradients: {data: grad * 1.1283791670955126 * exp(-data * data)}
    example: {data: [0, 1], result: [0, 0.84270079]}

  erfinv:
    doc: The inverse error function of each element.
    inputs: [data]
    formulas: {output: erfinv(data)}
    gradients: {data: grad * 0.886226925452758 * exp(output * output)}
    example: {data: [0, 0.5], result: [0, 0.47693628]}

  gamma:
    doc: The gamma function of each element, which for an integer n is the factorial of n - 1.
    inputs: [data]
    formulas: {output: gamma(data)}
    gradients: {data: grad * output * digamma(data)}
    example: {data: [1, 4], result: [1, 6]}

  gammaln:
    doc: The logarithm of the absolute value of the gamma function of each element.
    inputs: [data]
    formulas: {output: gammaln(data)}
    gradients: {data: grad * digamma(data)}
    example: {data: [1, 3], result: [0, 0.69314718]}
