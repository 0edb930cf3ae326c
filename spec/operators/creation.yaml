operators:
  _zeros:
    doc: An array of zeros. In a graph, a dimension of 0 is inferred from its consumers.
    aliases: [_npi_zeros]
    inputs: []
    params: &filled
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: tensor.creation.Zeros
    onnx: creation.full
    example: {shape: [2], result: [0, 0]}

  _ones:
    doc: An array of ones.
    aliases: [_npi_ones]
    inputs: []
    params: *filled
    kernel: tensor.creation.Ones
    onnx: creation.full
    example: {shape: [2], result: [1, 1]}

  _full:
    doc: An array that holds one value everywhere.
    inputs: []
    params:
      shape: shape = []
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
      value: float
    kernel: tensor.creation.Full
    onnx: creation.full
    example: {shape: [2], value: 7, result: [7, 7]}

  _arange:
    doc: Numbers from start up to but excluding stop. Without stop, from 0 up to start.
    inputs: []
    params:
      start: float
      stop: float?
      step: float = 1
      repeat: {type: int, default: 1, min: 1, doc: How often each number appears.}
      infer_range: {type: bool, default: false, doc: "Without stop, the length is inferred from the consumers."}
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: tensor.creation.Arange
    onnx: creation.arange
    example: {start: 1, stop: 5, step: 2, repeat: 2, result: [1, 1, 3, 3]}

  _eye:
    doc: A row-major matrix of N rows and M columns, with ones on a diagonal.
    aliases: [eye]
    inputs: []
    params:
      N: {type: int, min: 1}
      M: {type: int, default: 0, min: 0, doc: By default N.}
      k: {type: int, default: 0, doc: How far above the main diagonal.}
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: tensor.creation.Eye
    onnx: creation.constant
    example: {N: 2, result: [[1, 0], [0, 1]]}

  _linspace:
    doc: num evenly spaced numbers from start to stop.
    aliases: [linspace]
    inputs: []
    params:
      start: float
      stop: float
      num: {type: int, min: 1}
      endpoint: {type: bool, default: true, doc: Include stop.}
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      dtype: DType = float32
    kernel: tensor.creation.Linspace
    onnx: creation.constant
    example: {start: 0, stop: 1, num: 3, result: [0, 0.5, 1]}
