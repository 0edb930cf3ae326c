operators:
  elemwise_add:
    doc: The sum of lhs and rhs, for arrays of the same shape.
    aliases: [_plus, _Plus, _add, _grad_add]
    inputs: [lhs, rhs]
    formulas: {output: lhs + rhs}
    gradients: {lhs: grad, rhs: grad}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [3, 4, 10]}

  elemwise_sub:
    doc: The difference of lhs and rhs, for arrays of the same shape.
    aliases: [_minus, _Minus, _sub]
    inputs: [lhs, rhs]
    formulas: {output: lhs - rhs}
    gradients: {lhs: grad, rhs: -grad}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [-1, 0, 2]}

  elemwise_mul:
    doc: The product of lhs and rhs, for arrays of the same shape.
    aliases: [_mul, _Mul]
    inputs: [lhs, rhs]
    formulas: {output: lhs * rhs}
    gradients: {lhs: grad * rhs, rhs: grad * lhs}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [2, 4, 24]}

  elemwise_div:
    doc: The quotient of lhs and rhs, for arrays of the same shape.
    aliases: [_div, _Div, _scatter_elemwise_div]
    inputs: [lhs, rhs]
    formulas: {output: lhs / rhs}
    gradients: {lhs: grad / rhs, rhs: -grad * lhs / (rhs * rhs)}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [0.5, 1, 1.5]}

  _mod:
    doc: The remainder of lhs divided by rhs, with the divisor's sign (0 for a divisor of 0), for arrays of the same shape.
    aliases: [_Mod]
    inputs: [lhs, rhs]
    formulas: {output: 0 if rhs == 0 else lhs % rhs}
    gradients: {lhs: grad, rhs: -grad * floor(lhs / rhs)}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [1, 0, 2]}

  _power:
    doc: The value of lhs to the power of rhs, for arrays of the same shape.
    aliases: [_Power]
    inputs: [lhs, rhs]
    formulas: {output: lhs ** rhs}
    gradients: {lhs: grad * rhs * lhs ** (rhs - 1), rhs: grad * output * log(lhs)}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [1, 4, 1296]}

  _maximum:
    doc: The larger of lhs and rhs, for arrays of the same shape.
    aliases: [_Maximum]
    inputs: [lhs, rhs]
    formulas:
      output: max(lhs, rhs)
    gradients: {lhs: grad * (lhs >= rhs), rhs: grad * (lhs < rhs)}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [2, 2, 6]}

  _minimum:
    doc: The smaller of lhs and rhs, for arrays of the same shape.
    aliases: [_Minimum]
    inputs: [lhs, rhs]
    formulas:
      output: min(lhs, rhs)
    gradients: {lhs: grad * (lhs <= rhs), rhs: grad * (lhs > rhs)}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [1, 2, 4]}

  _equal:
    doc: 1 where lhs equals rhs and 0 elsewhere, for arrays of the same shape.
    aliases: [_Equal]
    inputs: [lhs, rhs]
    formulas: {output: lhs == rhs}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [0, 1, 0]}

  _not_equal:
    doc: 1 where lhs differs from rhs and 0 elsewhere, for arrays of the same shape.
    aliases: [_Not_Equal]
    inputs: [lhs, rhs]
    formulas: {output: lhs != rhs}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [1, 0, 1]}

  _greater:
    doc: 1 where lhs is above rhs and 0 elsewhere, for arrays of the same shape.
    aliases: [_Greater]
    inputs: [lhs, rhs]
    formulas: {output: lhs > rhs}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [0, 0, 1]}

  _greater_equal:
    doc: 1 where lhs is at least rhs and 0 elsewhere, for arrays of the same shape.
    aliases: [_Greater_Equal]
    inputs: [lhs, rhs]
    formulas: {output: lhs >= rhs}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [0, 1, 1]}

  _lesser:
    doc: 1 where lhs is below rhs and 0 elsewhere, for arrays of the same shape.
    aliases: [_Lesser]
    inputs: [lhs, rhs]
    formulas: {output: lhs < rhs}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [1, 0, 0]}

  _lesser_equal:
    doc: 1 where lhs is at most rhs and 0 elsewhere, for arrays of the same shape.
    aliases: [_Lesser_Equal]
    inputs: [lhs, rhs]
    formulas: {output: lhs <= rhs}
    example: {lhs: [1, 2, 6], rhs: [2, 2, 4], result: [1, 1, 0]}

  _logical_and:
    doc: 1 where both lhs and rhs are not 0, and 0 elsewhere, for arrays of the same shape.
    aliases: [_Logical_And]
    inputs: [lhs, rhs]
    formulas: {output: lhs and rhs}
    example: {lhs: [0, 0, 6], rhs: [0, 2, 4], result: [0, 0, 1]}

  _logical_or:
    doc: 1 where lhs or rhs is not 0, and 0 elsewhere, for arrays of the same shape.
    aliases: [_Logical_Or]
    inputs: [lhs, rhs]
    formulas: {output: lhs or rhs}
    example: {lhs: [0, 0, 6], rhs: [0, 2, 4], result: [0, 1, 1]}

  _logical_xor:
    doc: 1 where exactly one of lhs and rhs is 0, and 0 elsewhere, for arrays of the same shape.
    aliases: [_Logical_Xor]
    inputs: [lhs, rhs]
    formulas: {output: (lhs == 0) != (rhs == 0)}
    example: {lhs: [0, 0, 6], rhs: [0, 2, 4], result: [0, 1, 0]}

  _hypot:
    doc: The hypotenuse of a right triangle with the legs lhs and rhs, for arrays of the same shape.
    aliases: [_Hypot]
    inputs: [lhs, rhs]
    formulas: {output: "hypot(lhs, rhs)"}
    gradients: {lhs: grad * lhs / output, rhs: grad * rhs / output}
    example: {lhs: [3, 5], rhs: [4, 12], result: [5, 13]}
