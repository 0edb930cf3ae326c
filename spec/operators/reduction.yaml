operators:
  sum:
    doc: The sum over some axes.
    aliases: [sum_axis]
    inputs: [data]
    params: &reduction
      axis: &axes {type: "many<axis>?", doc: The axes to reduce. None or an empty list means all.}
      keepdims: &keepdims {type: bool, default: false, doc: Keep each reduced axis with size 1.}
      exclude: {type: bool, default: false, doc: Reduce the axes that are not listed.}
    methods: [sum]
    positional: [data]
    kernel: math.reduction.Sum
    onnx: reductions.total
    example: {data: [[1, 2], [3, 4]], axis: [1], result: [3, 7]}

  mean:
    doc: The average over some axes.
    inputs: [data]
    params: *reduction
    methods: [mean]
    positional: [data]
    kernel: math.reduction.Mean
    onnx: reductions.mean
    example: {data: [[1, 2], [3, 4]], result: [2.5]}

  prod:
    doc: The product over some axes.
    inputs: [data]
    params: *reduction
    methods: [prod]
    positional: [data]
    kernel: math.reduction.Prod
    onnx: reductions.prod
    example: {data: [[1, 2], [3, 4]], axis: [0], result: [3, 8]}

  max:
    doc: The largest element over some axes. Every element that equals it gets the gradient.
    aliases: [max_axis]
    inputs: [data]
    params: *reduction
    methods: [max]
    positional: [data]
    kernel: math.reduction.Max
    onnx: reductions.maximum
    example: {data: [[1, 2], [3, 4]], axis: [1], result: [2, 4]}

  min:
    doc: The smallest element over some axes. Every element that equals it gets the gradient.
    aliases: [min_axis]
    inputs: [data]
    params: *reduction
    methods: [min]
    positional: [data]
    kernel: math.reduction.Min
    onnx: reductions.minimum
    example: {data: [[1, 2], [3, 4]], axis: [1], result: [1, 3]}

  norm:
    doc: The Euclidean norm over some axes, or with ord 1 the sum of absolute values.
    inputs: [data]
    params:
      ord: {type: int, default: 2, min: 1, max: 2}
      axis: *axes
      out_dtype: {type: "DType?", doc: The dtype of the result; by default that of data.}
      keepdims: *keepdims
    methods: [norm]
    positional: [data]
    kernel: math.reduction.Norm
    onnx: reductions.norm
    example: {data: [3, 4], result: [5]}

  argmax:
    doc: The zero-based position of the first largest element, in the dtype of data.
    inputs: [data]
    params: &search
      axis: {type: "axis?", doc: The axis to search along. None searches the flattened data.}
      keepdims: *keepdims
    methods: [argmax]
    positional: [data]
    kernel: math.reduction.ArgMax
    onnx: reductions.argmax
    example: {data: [[1, 5], [7, 7]], axis: 1, result: [1, 0]}

  argmin:
    doc: The zero-based position of the first smallest element, in the dtype of data.
    inputs: [data]
    params: *search
    methods: [argmin]
    positional: [data]
    kernel: math.reduction.ArgMin
    onnx: reductions.argmin
    example: {data: [[5, 1], [7, 7]], axis: 1, result: [1, 0]}

  nansum:
    doc: The sum over some axes, leaving out NaN.
    inputs: [data]
    params: *reduction
    methods: [nansum]
    kernel: math.reduction.NanSum
    onnx: reductions.nan_sum
    example: {data: [1, 2], result: [3]}

  nanprod:
    doc: The product over some axes, leaving out NaN.
    inputs: [data]
    params: *reduction
    methods: [nanprod]
    kernel: math.reduction.NanProd
    onnx: reductions.nan_prod
    example: {data: [3, 2], result: [6]}

  _square_sum:
    doc: The sum of the squares over some axes.
    inputs: [data]
    params: *reduction
    kernel: math.reduction.SquareSum
    onnx: reductions.square_sum
    example: {data: [3, 4], result: [25]}

  moments:
    doc: The mean and the biased variance over some axes.
    inputs: [data]
    params: {axes: *axes, keepdims: *keepdims}
    outputs: [mean, variance]
    kernel: math.reduction.Moments
    onnx: reductions.moments
    example: {data: [1, 5], result: [[3], [4]]}

  argmax_channel:
    doc: The zero-based channel of the first largest element, in the dtype of data.
    inputs: [data]
    methods: [argmax_channel]
    kernel: math.reduction.ArgMaxChannel
    onnx: reductions.argmax
    example: {data: [[1, 5], [7, 7]], result: [1, 0]}

  _np_cumsum:
    doc: The running sum along an axis; by default in the flattened data.
    aliases: [cumsum]
    inputs: [a]
    params:
      axis: axis?
      dtype: {type: "DType?", doc: The dtype of the result; by default that of a.}
    positional: [a]
    kernel: math.reduction.CumulativeSum
    onnx: reductions.cumulative_sum
    example: {a: [1, 2, 3], result: [1, 3, 6]}
