# NumPy mode's elementwise operators. Two arrays broadcast, and may differ in dtype.
operators:
  _npi_add:
    doc: The sum of lhs and rhs.
    inputs: [lhs, rhs]
    kernel: numpy.arithmetic.Add
    onnx: as broadcast_add
    example: {lhs: [5, 4], rhs: [2], result: [7, 6]}

  _npi_subtract:
    doc: The difference of lhs and rhs.
    inputs: [lhs, rhs]
    kernel: numpy.arithmetic.Subtract
    onnx: as broadcast_sub
    example: {lhs: [5, 4], rhs: [2], result: [3, 2]}

  _npi_multiply:
    doc: The product of lhs and rhs.
    inputs: [lhs, rhs]
    kernel: numpy.arithmetic.Multiply
    onnx: as broadcast_mul
    example: {lhs: [5, 4], rhs: [2], result: [10, 8]}

  _npi_true_divide:
    doc: The quotient of lhs and rhs. That of integers is float32.
    inputs: [lhs, rhs]
    kernel: numpy.arithmetic.Divide
    onnx: as broadcast_div
    example: {lhs: [5, 4], rhs: [2], result: [2.5, 2]}

  _npi_mod:
    doc: The remainder of lhs divided by rhs, with the divisor's sign.
    inputs: [lhs, rhs]
    kernel: numpy.arithmetic.Mod
    onnx: as broadcast_mod
    example: {lhs: [5, 4], rhs: [2], result: [1, 0]}

  _npi_power:
    doc: The value of lhs to the power of rhs.
    inputs: [lhs, rhs]
    kernel: numpy.arithmetic.Power
    onnx: as broadcast_power
    example: {lhs: [5, 4], rhs: [2], result: [25, 16]}

  _npi_hypot:
    doc: The hypotenuse for the legs x1 and x2.
    inputs: [x1, x2]
    kernel: numpy.arithmetic.Hypot
    onnx: as broadcast_hypot
    example: {x1: [3], x2: [4], result: [5]}

  _npi_add_scalar:
    doc: The sum of data and scalar.
    inputs: [data]
    params: &scalar
      scalar: float = 1
      is_int: {type: bool, default: true, doc: "If false, arithmetic on integer data gives float64."}
    kernel: numpy.arithmetic.AddScalar
    onnx: as _plus_scalar
    example: {data: [1, 4], scalar: 2, result: [3, 6]}

  _npi_subtract_scalar:
    doc: The difference of data and scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.SubtractScalar
    onnx: as _minus_scalar
    example: {data: [1, 4], scalar: 2, result: [-1, 2]}

  _npi_rsubtract_scalar:
    doc: The difference of scalar and data.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.SubtractFromScalar
    onnx: as _rminus_scalar
    example: {data: [1, 4], scalar: 2, result: [1, -2]}

  _npi_multiply_scalar:
    doc: The product of data and scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.MultiplyScalar
    onnx: as _mul_scalar
    example: {data: [1, 4], scalar: 2, result: [2, 8]}

  _npi_true_divide_scalar:
    doc: The quotient of data and scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.DivideByScalar
    onnx: as _div_scalar
    example: {data: [1, 4], scalar: 2, result: [0.5, 2]}

  _npi_rtrue_divide_scalar:
    doc: The quotient of scalar and data.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.DivideScalar
    onnx: as _rdiv_scalar
    example: {data: [1, 4], scalar: 2, result: [2, 0.5]}

  _npi_mod_scalar:
    doc: The remainder of data divided by scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.ModScalar
    onnx: as _mod_scalar
    example: {data: [1, 4], scalar: 2, result: [1, 0]}

  _npi_rmod_scalar:
    doc: The remainder of scalar divided by data.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.ScalarMod
    onnx: as _rmod_scalar
    example: {data: [1, 4], scalar: 2, result: [0, 2]}

  _npi_power_scalar:
    doc: The value of data to the power of scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.PowerScalar
    onnx: as _power_scalar
    example: {data: [1, 4], scalar: 2, result: [1, 16]}

  _npi_rpower_scalar:
    doc: The value of scalar to the power of data.
    inputs: [data]
    params: *scalar
    kernel: numpy.arithmetic.ScalarPower
    onnx: as _rpower_scalar
    example: {data: [1, 4], scalar: 2, result: [2, 16]}

  _npi_equal:
    doc: Whether lhs equals rhs, as booleans.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.Equal
    onnx: as broadcast_equal
    example: {lhs: [1, 2, 3], rhs: [2], result: [0, 1, 0]}

  _npi_equal_scalar:
    doc: Whether data equals scalar, as booleans.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.Equal
    onnx: as _equal_scalar
    example: {data: [1, 2, 3], scalar: 2, result: [0, 1, 0]}

  _npi_not_equal:
    doc: Whether lhs differs from rhs, as booleans.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.NotEqual
    onnx: as broadcast_not_equal
    example: {lhs: [1, 2, 3], rhs: [2], result: [1, 0, 1]}

  _npi_not_equal_scalar:
    doc: Whether data differs from scalar, as booleans.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.NotEqual
    onnx: as _not_equal_scalar
    example: {data: [1, 2, 3], scalar: 2, result: [1, 0, 1]}

  _npi_greater:
    doc: Whether lhs is above rhs, as booleans.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.Greater
    onnx: as broadcast_greater
    example: {lhs: [1, 2, 3], rhs: [2], result: [0, 0, 1]}

  _npi_greater_scalar:
    doc: Whether data is above scalar, as booleans.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.Greater
    onnx: as _greater_scalar
    example: {data: [1, 2, 3], scalar: 2, result: [0, 0, 1]}

  _npi_greater_equal:
    doc: Whether lhs is at least rhs, as booleans.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.GreaterEqual
    onnx: as broadcast_greater_equal
    example: {lhs: [1, 2, 3], rhs: [2], result: [0, 1, 1]}

  _npi_greater_equal_scalar:
    doc: Whether data is at least scalar, as booleans.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.GreaterEqual
    onnx: as _greater_equal_scalar
    example: {data: [1, 2, 3], scalar: 2, result: [0, 1, 1]}

  _npi_less:
    doc: Whether lhs is below rhs, as booleans.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.Less
    onnx: as broadcast_lesser
    example: {lhs: [1, 2, 3], rhs: [2], result: [1, 0, 0]}

  _npi_less_scalar:
    doc: Whether data is below scalar, as booleans.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.Less
    onnx: as _lesser_scalar
    example: {data: [1, 2, 3], scalar: 2, result: [1, 0, 0]}

  _npi_less_equal:
    doc: Whether lhs is at most rhs, as booleans.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.LessEqual
    onnx: as broadcast_lesser_equal
    example: {lhs: [1, 2, 3], rhs: [2], result: [1, 1, 0]}

  _npi_less_equal_scalar:
    doc: Whether data is at most scalar, as booleans.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.LessEqual
    onnx: as _lesser_equal_scalar
    example: {data: [1, 2, 3], scalar: 2, result: [1, 1, 0]}

  _npi_arctan2:
    doc: The angle of the point whose y is x1 and whose x is x2.
    inputs: [x1, x2]
    kernel: numpy.elementwise.Arctan2
    through_host: true
    example: {x1: [0], x2: [2], result: [0]}

  _npi_arctan2_scalar:
    doc: The angle of the point whose y is data and whose x is scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.Arctan2
    through_host: true
    example: {data: [0], scalar: 2, result: [0]}

  _npi_rarctan2_scalar:
    doc: The angle of the point whose y is scalar and whose x is data.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.ReflectedArctan2
    through_host: true
    example: {data: [2], scalar: 0, result: [0]}

  _npi_copysign:
    doc: The magnitude of lhs with the sign of rhs.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.CopySign
    through_host: true
    example: {lhs: [3], rhs: [-2], result: [-3]}

  _npi_copysign_scalar:
    doc: The magnitude of data with the sign of scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.CopySign
    through_host: true
    example: {data: [3], scalar: -2, result: [-3]}

  _npi_rcopysign_scalar:
    doc: The magnitude of scalar with the sign of data.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.ReflectedCopySign
    through_host: true
    example: {data: [-2], scalar: 3, result: [-3]}

  _npi_ldexp:
    doc: The value of lhs times 2 to the power of rhs.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.Ldexp
    through_host: true
    example: {lhs: [3], rhs: [2], result: [12]}

  _npi_ldexp_scalar:
    doc: The value of data times 2 to the power of scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.Ldexp
    through_host: true
    example: {data: [3], scalar: 2, result: [12]}

  _npi_rldexp_scalar:
    doc: The value of scalar times 2 to the power of data.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.ReflectedLdexp
    through_host: true
    example: {data: [2], scalar: 3, result: [12]}

  _npi_lcm:
    doc: The least common multiple of the integers lhs and rhs.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.Lcm
    through_host: true
    example: {lhs: [6], rhs: [4], dtypes: [int32, int32], result: [12]}

  _npi_lcm_scalar:
    doc: The least common multiple of the integers data and scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.Lcm
    through_host: true
    example: {data: [6], scalar: 4, dtypes: [int32], result: [12]}

  _npi_bitwise_and:
    doc: The bitwise and of the integers lhs and rhs.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.BitwiseAnd
    example: {lhs: [6], rhs: [4], dtypes: [int32, int32], result: [4]}

  _npi_bitwise_and_scalar:
    doc: The bitwise and of the integers data and scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.BitwiseAnd
    example: {data: [6], scalar: 4, dtypes: [int32], result: [4]}

  _npi_bitwise_or:
    doc: The bitwise or of the integers lhs and rhs.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.BitwiseOr
    example: {lhs: [6], rhs: [4], dtypes: [int32, int32], result: [6]}

  _npi_bitwise_or_scalar:
    doc: The bitwise or of the integers data and scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.BitwiseOr
    example: {data: [6], scalar: 4, dtypes: [int32], result: [6]}

  _npi_bitwise_xor:
    doc: The bitwise exclusive or of the integers lhs and rhs.
    inputs: [lhs, rhs]
    kernel: numpy.elementwise.BitwiseXor
    example: {lhs: [6], rhs: [4], dtypes: [int32, int32], result: [2]}

  _npi_bitwise_xor_scalar:
    doc: The bitwise exclusive or of the integers data and scalar.
    inputs: [data]
    params: *scalar
    kernel: numpy.elementwise.BitwiseXor
    example: {data: [6], scalar: 4, dtypes: [int32], result: [2]}

  _npi_bitwise_not:
    doc: Each integer with its bits inverted, or each boolean negated.
    inputs: [x]
    kernel: numpy.elementwise.BitwiseNot
    example: {x: [6], dtypes: [int32], result: [-7]}

  _npi_logical_not:
    doc: Whether each element is zero, as booleans.
    inputs: [x]
    kernel: numpy.elementwise.LogicalNot
    onnx: as logical_not
    example: {x: [0, 2], result: [1, 0]}

  _npi_isnan:
    doc: Whether each element is NaN, as booleans.
    inputs: [x]
    kernel: numpy.elementwise.IsNan
    onnx: numpy_mode.is_nan
    example: {x: [0, 2], result: [0, 0]}

  _npi_isinf:
    doc: Whether each element is infinite, as booleans.
    inputs: [x]
    kernel: numpy.elementwise.IsInf
    onnx: numpy_mode.is_inf
    example: {x: [0, 2], result: [0, 0]}

  _npi_isfinite:
    doc: Whether each element is neither infinite nor NaN, as booleans.
    inputs: [x]
    kernel: numpy.elementwise.IsFinite
    onnx: numpy_mode.is_finite
    example: {x: [0, 2], result: [1, 1]}

  _npi_isposinf:
    doc: Whether each element is positive infinity, as booleans.
    inputs: [x]
    kernel: numpy.elementwise.IsPositiveInf
    example: {x: [0, 2], result: [0, 0]}

  _npi_isneginf:
    doc: Whether each element is negative infinity, as booleans.
    inputs: [x]
    kernel: numpy.elementwise.IsNegativeInf
    example: {x: [0, 2], result: [0, 0]}

  _npi_around:
    doc: Each element rounded to some decimals; a tie goes to the even one.
    inputs: [x]
    params:
      decimals: {type: int, default: 0, min: -308, max: 308}
    kernel: numpy.elementwise.Around
    onnx: numpy_mode.around
    through_host: true
    example: {x: [0.5, 1.5], result: [0, 2]}

  _npi_nan_to_num:
    doc: The data with numbers in place of NaN and the infinities, which by default become the dtype's extremes.
    inputs: [data]
    params:
      copy: {type: bool, default: true, doc: "Accepted for saved graphs, and ignored."}
      nan: float = 0
      posinf: float?
      neginf: float?
    kernel: numpy.elementwise.NanToNum
    onnx: numpy_mode.nan_to_num
    through_host: true
    example: {data: [1, 2], result: [1, 2]}

  _npx_constraint_check:
    doc: A true scalar, or an error with the message if any element is false.
    inputs: [input]
    params:
      msg: {type: string, default: Constraint violated.}
    kernel: numpy.elementwise.ConstraintCheck
    through_host: true
    example: {input: [1, 1], dtypes: [bool], result: 1}
