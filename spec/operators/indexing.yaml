enums:
  TakeMode:
    doc: How to handle an index that is out of range.
    values: [clip, wrap, raise]
  PickMode:
    doc: How to handle an index that is out of range.
    values: [clip, wrap]

operators:
  slice:
    doc: >-
      The block from begin up to end, in steps of step, on the leading axes. A negative position
      counts from the end, and an entry that is none reaches as far as possible.
    aliases: [crop]
    inputs: [data]
    params:
      begin: per_axis<index?>
      end: per_axis<int?>
      step: per_axis<int?> = []
    methods: [slice]
    positional: [begin, end, data]
    kernel: tensor.slicing.Slice
    onnx: slicing.by_settings
    example: {data: [[1, 2, 3], [4, 5, 6]], begin: [0, 1], end: [2, 3], result: [[2, 3], [5, 6]]}

  slice_axis:
    doc: The part from begin up to end on one axis. A negative position counts from the end.
    inputs: [data]
    params: {axis: axis, begin: index, end: "int?"}
    methods: [slice_axis]
    positional: [axis, begin, end, data]
    kernel: tensor.slicing.SliceAxis
    onnx: slicing.by_settings
    example: {data: [[1, 2, 3]], axis: 1, begin: 1, end: 3, result: [[2, 3]]}

  take:
    doc: The slices of a along an axis, at the zero-based positions that indices holds.
    inputs: [a, indices]
    params: {axis: axis = 0, mode: TakeMode = clip}
    methods: [take]
    positional: [a, indices]
    kernel: tensor.indexing.Take
    onnx: indexing.take
    example: {a: [[1, 2], [3, 4]], indices: [1, 1], result: [[3, 4], [3, 4]]}

  pick:
    doc: One element from each vector along an axis, at the zero-based position that index holds.
    aliases: [choose_element_0index]
    inputs: [data, index]
    params:
      axis: axis = -1
      keepdims: {type: bool, default: false, doc: Keep the axis with size 1.}
      mode: PickMode = clip
    methods: [pick]
    positional: [data, index]
    kernel: tensor.indexing.Pick
    onnx: indexing.pick
    example: {data: [[1, 2], [3, 4]], index: [1, 0], result: [2, 3]}

  one_hot:
    doc: >-
      For each zero-based index, a vector of depth elements that holds on_value at that position
      and off_value elsewhere. An index that is out of range gives off_value everywhere.
    inputs: [indices]
    params:
      depth: {type: int, min: 0}
      on_value: float = 1
      off_value: float = 0
      dtype: DType = float32
    methods: [one_hot]
    positional: [depth, indices]
    kernel: tensor.indexing.OneHot
    onnx: indexing.one_hot
    example: {indices: [2, 0], depth: 3, result: [[0, 0, 1], [1, 0, 0]]}

  Embedding:
    doc: The vector that weight holds for each zero-based index in data, clipped to the table.
    inputs: [data, weight]
    params: &embedding
      input_dim: {type: int, min: 1, doc: The number of vectors.}
      output_dim: {type: int, min: 1, doc: The length of each vector.}
      dtype: {type: DType, default: float32, doc: The dtype of weight if it cannot be inferred.}
      sparse_grad: {type: bool, default: false, doc: Give weight a row_sparse gradient.}
    positional: [input_dim, output_dim, data]
    kernel: tensor.indexing.Embedding
    onnx: indexing.embedding
    example: {data: [1], weight: [[1, 2], [3, 4]], input_dim: 2, output_dim: 2, result: [[3, 4]]}

  _contrib_SparseEmbedding:
    doc: Embedding, with a row_sparse gradient whatever sparse_grad says.
    inputs: [data, weight]
    params: *embedding
    kernel: tensor.indexing.SparseEmbedding
    onnx: indexing.embedding
    example: {data: [1], weight: [[1, 2], [3, 4]], input_dim: 2, output_dim: 2, result: [[3, 4]]}
