operators:
  broadcast_add:
    doc: The sum of lhs and rhs, with broadcasting.
    aliases: [broadcast_plus]
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs + rhs}
    gradients: {lhs: grad, rhs: grad}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[3, 4], [4, 5]]}

  broadcast_sub:
    doc: The difference of lhs and rhs, with broadcasting.
    aliases: [broadcast_minus]
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs - rhs}
    gradients: {lhs: grad, rhs: -grad}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[1, 0], [2, 1]]}

  broadcast_mul:
    doc: The product of lhs and rhs, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs * rhs}
    gradients: {lhs: grad * rhs, rhs: grad * lhs}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[2, 4], [3, 6]]}

  broadcast_div:
    doc: The quotient of lhs and rhs, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs / rhs}
    gradients: {lhs: grad / rhs, rhs: -grad * lhs / (rhs * rhs)}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[2, 1], [3, 1.5]]}

  broadcast_mod:
    doc: The remainder of lhs divided by rhs, with the divisor's sign (0 for a divisor of 0), with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: 0 if rhs == 0 else lhs % rhs}
    gradients: {lhs: grad, rhs: -grad * floor(lhs / rhs)}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[0, 0], [0, 1]]}

  broadcast_power:
    doc: The value of lhs to the power of rhs, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs ** rhs}
    gradients: {lhs: grad * rhs * lhs ** (rhs - 1), rhs: grad * output * log(lhs)}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[2, 4], [3, 9]]}

  broadcast_maximum:
    doc: The larger of lhs and rhs, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas:
      output: max(lhs, rhs)
    gradients: {lhs: grad * (lhs >= rhs), rhs: grad * (lhs < rhs)}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[2, 2], [3, 3]]}

  broadcast_minimum:
    doc: The smaller of lhs and rhs, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas:
      output: min(lhs, rhs)
    gradients: {lhs: grad * (lhs <= rhs), rhs: grad * (lhs > rhs)}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[1, 2], [1, 2]]}

  broadcast_equal:
    doc: 1 where lhs equals rhs and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs == rhs}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[0, 1], [0, 0]]}

  broadcast_not_equal:
    doc: 1 where lhs differs from rhs and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs != rhs}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[1, 0], [1, 1]]}

  broadcast_greater:
    doc: 1 where lhs is above rhs and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs > rhs}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[1, 0], [1, 1]]}

  broadcast_greater_equal:
    doc: 1 where lhs is at least rhs and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs >= rhs}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[1, 1], [1, 1]]}

  broadcast_lesser:
    doc: 1 where lhs is below rhs and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs < rhs}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[0, 0], [0, 0]]}

  broadcast_lesser_equal:
    doc: 1 where lhs is at most rhs and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs <= rhs}
    example: {lhs: [[2], [3]], rhs: [[1, 2]], result: [[0, 1], [0, 0]]}

  broadcast_logical_and:
    doc: 1 where both lhs and rhs are not 0, and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs and rhs}
    example: {lhs: [[0], [3]], rhs: [[0, 2]], result: [[0, 0], [0, 1]]}

  broadcast_logical_or:
    doc: 1 where lhs or rhs is not 0, and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: lhs or rhs}
    example: {lhs: [[0], [3]], rhs: [[0, 2]], result: [[0, 1], [1, 1]]}

  broadcast_logical_xor:
    doc: 1 where exactly one of lhs and rhs is 0, and 0 elsewhere, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: (lhs == 0) != (rhs == 0)}
    example: {lhs: [[0], [3]], rhs: [[0, 2]], result: [[0, 1], [1, 0]]}

  broadcast_hypot:
    doc: The hypotenuse of a right triangle with the legs lhs and rhs, with broadcasting.
    inputs: [lhs, rhs]
    broadcasts: true
    formulas: {output: "hypot(lhs, rhs)"}
    gradients: {lhs: grad * lhs / output, rhs: grad * rhs / output}
    example: {lhs: [[5], [9]], rhs: [[12]], result: [[13], [15]]}
