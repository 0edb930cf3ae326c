operators:
  shape_array:
    doc: The shape of data as an int64 vector, the outermost axis first.
    inputs: [data]
    methods: [shape_array]
    kernel: math.describing.ShapeArray
    example: {data: [[1, 2]], result: [1, 2]}

  size_array:
    doc: The number of elements, as int64.
    inputs: [data]
    methods: [size_array]
    kernel: math.describing.SizeArray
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
    example: {data: [7, 7], start: 1, result: [1, 2]}
