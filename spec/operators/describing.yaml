operators:
  shape_array:
    doc: The shape of data as an int64 vector, the outermost axis first.
    inputs: [data]
    methods: [shape_array]
    kernel: math.describing.ShapeArray
    onnx: creation.shape_array
    example: {data: [[1, 2]], result: [1, 2]}

  size_array:
    doc: The number of elements, as int64.
    inputs: [data]
    methods: [size_array]
    kernel: math.describing.SizeArray
    onnx: creation.size_array
    example: {data: [[1, 2]], result: [2]}

  all_finite:
    doc: 1 if no element is infinite or NaN, and else 0.
    inputs: [data]
    params:
      init_output: {type: bool, default: true, doc: Must be true.}
    kernel: math.describing.AllFinite
    example: {data: [1, 2], result: [1]}

  multi_all_finite:
    doc: 1 if no element of any array is infinite or NaN, and else 0.
    inputs: [{name: data, variadic: true}]
    params:
      num_arrays: {type: int, default: 1, doc: "The number of inputs, for MXNet."}
      init_output: {type: bool, default: true, doc: Must be true.}
    kernel: math.describing.AllFinite
    example: {data: [[1], [2]], num_arrays: 2, result: [1]}

  multi_sum_sq:
    doc: The sum of the squares of each array, as float32.
    inputs: [{name: data, variadic: true}]
    params:
      num_arrays: {type: int, doc: "The number of inputs, for MXNet."}
    kernel: math.describing.SumsOfSquares
    example: {data: [[1, 2], [3]], num_arrays: 2, result: [5, 9]}

  _contrib_index_array:
    doc: >-
      Each element's zero-based positions on the listed axes, by default on all in row-major order.
    inputs: [data]
    params: {axes: "many<axis>?"}
    kernel: math.describing.IndexArray
    onnx: creation.index_array
    example: {data: [[7, 7]], result: [[[0, 0], [0, 1]]]}

  _contrib_arange_like:
    doc: Evenly spaced values in the shape of data, or a vector as long as one of its axes.
    inputs: [data]
    params:
      start: float = 0
      step: float = 1
      repeat: {type: int, default: 1, min: 1}
      ctx: {type: string, default: "", doc: "Accepted for saved graphs, and ignored."}
      axis: axis?
    kernel: math.describing.ArangeLike
    onnx: creation.arange_like
    example: {data: [7, 7], start: 1, result: [1, 2]}

  _contrib_allclose:
    doc: 1 as uint8 if every element of a is within `atol + rtol * abs(b)` of that of b, and else 0.
    inputs: [a, b]
    params:
      rtol: float = 1.0e-5
      atol: float = 1.0e-8
      equal_nan: {type: bool, default: true, doc: NaN is close to NaN.}
    kernel: math.counting.AllClose
    example: {a: [1, 2], b: [1, 2.5], atol: 1, result: 1}

  _histogram:
    doc: The int64 counts and the edges, for the edges in bins or for bin_cnt equal bins over a range.
    inputs: [data, {name: bins, when: {bin_cnt: null}}]
    params:
      bin_cnt: {type: "int?", min: 1}
      range: list<float>?
    outputs: [counts, edges]
    kernel: math.counting.Histogram
    through_host: true
    example: {data: [0, 3, 4], bin_cnt: 2, range: [0, 4], result: [[1, 2], [0, 2, 4]]}
