operators:
  _plus_scalar:
    doc: The sum of data and scalar.
    aliases: [_PlusScalar, _scatter_plus_scalar]
    inputs: [data]
    params: &scalar
      scalar: {type: float, default: 1, doc: The number. It is converted to the dtype of data.}
      is_int: {type: bool, default: true, doc: "If false, integers become float64. Booleans otherwise become int64."}
    formulas: {output: data + cast(scalar)}
    gradients: {data: grad}
    example: {data: [1, 2, 4], scalar: 2, result: [3, 4, 6]}

  _minus_scalar:
    doc: The difference of data and scalar.
    aliases: [_MinusScalar, _scatter_minus_scalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data - cast(scalar)}
    gradients: {data: grad}
    example: {data: [1, 2, 4], scalar: 2, result: [-1, 0, 2]}

  _rminus_scalar:
    doc: The difference of scalar and data.
    aliases: [_RMinusScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: cast(scalar) - data}
    gradients: {data: -grad}
    example: {data: [1, 2, 4], scalar: 2, result: [1, 0, -2]}

  _mul_scalar:
    doc: The product of data and scalar.
    aliases: [_MulScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data * cast(scalar)}
    gradients: {data: grad * cast(scalar)}
    example: {data: [1, 2, 4], scalar: 2, result: [2, 4, 8]}

  _div_scalar:
    doc: The quotient of data and scalar.
    aliases: [_DivScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data / cast(scalar)}
    gradients: {data: grad / cast(scalar)}
    example: {data: [1, 2, 4], scalar: 2, result: [0.5, 1, 2]}

  _rdiv_scalar:
    doc: The quotient of scalar and data.
    aliases: [_RDivScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: cast(scalar) / data}
    gradients: {data: -grad * cast(scalar) / (data * data)}
    example: {data: [1, 2, 4], scalar: 2, result: [2, 1, 0.5]}

  _mod_scalar:
    doc: The remainder of data divided by scalar, with the divisor's sign (0 for a divisor of 0).
    aliases: [_ModScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: 0 if cast(scalar) == 0 else data % cast(scalar)}
    gradients: {data: grad}
    example: {data: [1, 2, 4], scalar: 2, result: [1, 0, 0]}

  _rmod_scalar:
    doc: The remainder of scalar divided by data, with the divisor's sign (0 for a divisor of 0).
    aliases: [_RModScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: 0 if data == 0 else cast(scalar) % data}
    gradients: {data: -grad * floor(cast(scalar) / data)}
    example: {data: [1, 2, 4], scalar: 2, result: [0, 0, 2]}

  _power_scalar:
    doc: The value of data to the power of scalar.
    aliases: [_PowerScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data ** cast(scalar)}
    gradients: {data: grad * cast(scalar) * data ** (cast(scalar) - 1)}
    example: {data: [1, 2, 4], scalar: 2, result: [1, 4, 16]}

  _rpower_scalar:
    doc: The value of scalar to the power of data.
    aliases: [_RPowerScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: cast(scalar) ** data}
    gradients: {data: grad * output * log(cast(scalar))}
    example: {data: [1, 2, 4], scalar: 2, result: [2, 4, 16]}

  _maximum_scalar:
    doc: The larger of data and scalar.
    aliases: [_MaximumScalar]
    inputs: [data]
    params: *scalar
    formulas:
      output: max(data, cast(scalar))
    gradients: {data: grad * (data >= cast(scalar))}
    example: {data: [1, 2, 4], scalar: 2, result: [2, 2, 4]}

  _minimum_scalar:
    doc: The smaller of data and scalar.
    aliases: [_MinimumScalar]
    inputs: [data]
    params: *scalar
    formulas:
      output: min(data, cast(scalar))
    gradients: {data: grad * (data <= cast(scalar))}
    example: {data: [1, 2, 4], scalar: 2, result: [1, 2, 2]}

  _equal_scalar:
    doc: 1 where data equals scalar and 0 elsewhere.
    aliases: [_EqualScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data == cast(scalar)}
    example: {data: [1, 2, 4], scalar: 2, result: [0, 1, 0]}

  _not_equal_scalar:
    doc: 1 where data differs from scalar and 0 elsewhere.
    aliases: [_NotEqualScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data != cast(scalar)}
    example: {data: [1, 2, 4], scalar: 2, result: [1, 0, 1]}

  _greater_scalar:
    doc: 1 where data is above scalar and 0 elsewhere.
    aliases: [_GreaterScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data > cast(scalar)}
    example: {data: [1, 2, 4], scalar: 2, result: [0, 0, 1]}

  _greater_equal_scalar:
    doc: 1 where data is at least scalar and 0 elsewhere.
    aliases: [_GreaterEqualScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data >= cast(scalar)}
    example: {data: [1, 2, 4], scalar: 2, result: [0, 1, 1]}

  _lesser_scalar:
    doc: 1 where data is below scalar and 0 elsewhere.
    aliases: [_LesserScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data < cast(scalar)}
    example: {data: [1, 2, 4], scalar: 2, result: [1, 0, 0]}

  _lesser_equal_scalar:
    doc: 1 where data is at most scalar and 0 elsewhere.
    aliases: [_LesserEqualScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data <= cast(scalar)}
    example: {data: [1, 2, 4], scalar: 2, result: [1, 1, 0]}

  _logical_and_scalar:
    doc: 1 where both data and scalar are not 0, and 0 elsewhere.
    aliases: [_LogicalAndScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data and cast(scalar)}
    example: {data: [0, 4], scalar: 2, result: [0, 1]}

  _logical_or_scalar:
    doc: 1 where data or scalar is not 0, and 0 elsewhere.
    aliases: [_LogicalOrScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: data or cast(scalar)}
    example: {data: [0, 4], scalar: 2, result: [1, 1]}

  _logical_xor_scalar:
    doc: 1 where exactly one of data and scalar is 0, and 0 elsewhere.
    aliases: [_LogicalXorScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: (data == 0) != (cast(scalar) == 0)}
    example: {data: [0, 4], scalar: 2, result: [1, 0]}

  _hypot_scalar:
    doc: The hypotenuse of a right triangle with the legs data and scalar.
    aliases: [_HypotScalar]
    inputs: [data]
    params: *scalar
    formulas: {output: "hypot(data, cast(scalar))"}
    gradients: {data: grad * data / output}
    example: {data: [5, 9], scalar: 12, result: [13, 15]}
