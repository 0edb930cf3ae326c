# NumPy mode's operators that make arrays.
operators:
  _npi_arange:
    doc: Numbers from start up to but excluding stop; perhaps none.
    inputs: []
    params:
      start: float
      stop: float?
      step: float = 1
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.creation.Arange
    onnx: creation.constant
    example: {start: 1, stop: 4, result: [1, 2, 3]}

  _npi_eye:
    doc: A matrix of N rows and M columns, with ones on a diagonal.
    inputs: []
    params:
      N: int
      M: {type: "int?", doc: By default N.}
      k: {type: int, default: 0, doc: How far above the main diagonal.}
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.creation.Eye
    onnx: creation.constant
    example: {N: 2, k: 1, result: [[0, 1], [0, 0]]}

  _npi_identity:
    doc: A matrix with ones on its main diagonal.
    inputs: []
    params:
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.creation.Identity
    onnx: creation.constant
    example: {shape: [2, 2], result: [[1, 0], [0, 1]]}

  _npi_indices:
    doc: For each axis of a grid, the position of each element along it.
    inputs: []
    params:
      dimensions: shape
      dtype: DType = int32
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
    kernel: numpy.creation.Indices
    onnx: creation.constant
    example: {dimensions: [1, 2], result: [[[0, 0]], [[0, 1]]]}

  _npi_logspace:
    doc: The powers of a base, for num evenly spaced exponents from start to stop.
    inputs: []
    params:
      start: float
      stop: float
      num: int
      endpoint: bool = true
      base: float = 10
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.creation.Logspace
    onnx: creation.constant
    example: {start: 0, stop: 2, num: 3, result: [1, 10, 100]}

  _npi_hanning:
    doc: The Hann window of M points.
    inputs: []
    params: &window
      M: int
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: numpy.creation.Hanning
    onnx: creation.constant
    example: {M: 3, result: [0, 1, 0]}

  _npi_hamming:
    doc: The Hamming window of M points.
    inputs: []
    params: *window
    kernel: numpy.creation.Hamming
    onnx: creation.constant
    example: {M: 3, result: [0.08, 1, 0.08]}

  _npi_blackman:
    doc: The Blackman window of M points.
    inputs: []
    params: *window
    kernel: numpy.creation.Blackman
    onnx: creation.constant
    example: {M: 1, result: [1]}

  _npi_full_like:
    doc: One value in the shape of a, and by default in its dtype.
    inputs: [a]
    params:
      fill_value: float
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType?
    kernel: numpy.creation.FullLike
    onnx: creation.full_like
    example: {a: [1, 2], fill_value: 7, result: [7, 7]}

  _npi_empty_like_fallback:
    doc: Zeros, by default in the shape and the dtype of the prototype.
    inputs: [prototype]
    params:
      dtype: DType?
      order: {type: string, default: C, doc: "Accepted for saved graphs, and ignored."}
      subok: {type: bool, default: false, doc: "Accepted for saved graphs, and ignored."}
      shape: shape?
    kernel: numpy.creation.EmptyLike
    example: {prototype: [1, 2], result: [0, 0]}
