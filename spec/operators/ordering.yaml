enums:
  TopKResult:
    doc: What topk returns. With both, it is the values and then the indices.
    values: [value, indices, mask, both]

operators:
  sort:
    doc: The elements in order along an axis.
    inputs: [data]
    params:
      axis: &axis {type: "axis?", default: -1, doc: None means the flattened data.}
      is_ascend: bool = true
    methods: [sort]
    positional: [data]
    kernel: math.ordering.Sort
    onnx: reductions.top_k
    example: {data: [3, 1, 2], result: [1, 2, 3]}

  argsort:
    doc: The zero-based positions of the elements in order. Equal elements keep their order.
    inputs: [data]
    params:
      axis: *axis
      is_ascend: bool = true
      dtype: &dtype {type: DType, default: float32, doc: The dtype of the indices.}
    methods: [argsort]
    positional: [data]
    kernel: math.ordering.ArgSort
    onnx: reductions.top_k
    example: {data: [3, 1, 2], result: [1, 2, 0]}

  topk:
    doc: The k largest elements along an axis, their zero-based positions, or a mask of them.
    inputs: [data]
    params:
      axis: *axis
      k: {type: int, default: 1, doc: Below 1 it means all.}
      ret_typ: TopKResult = indices
      is_ascend: {type: bool, default: false, doc: Take the smallest.}
      dtype: *dtype
    variable_outputs: true
    methods: [topk]
    kernel: math.ordering.TopK
    onnx: reductions.top_k
    example: {data: [3, 1, 2], k: 2, result: [0, 2]}
