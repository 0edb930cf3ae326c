operators:
  _contrib_interleaved_matmul_selfatt_qk:
    doc: >-
      The scaled dot products of queries and keys, for each sample and head. The input is (time,
      batch, features), row-major, with the query, key and value of each head in turn.
    inputs: [queries_keys_values]
    params: &heads {heads: {type: int, min: 1}}
    kernel: nn.attention.Scores
    onnx: products.attention_scores
    example: {queries_keys_values: [[[2, 3, 4]]], heads: 1, result: [[[6]]]}

  _contrib_interleaved_matmul_selfatt_valatt:
    doc: The attention-weighted sum of the values, which are interleaved with queries and keys.
    inputs: [queries_keys_values, attention]
    params: *heads
    kernel: nn.attention.SelfAttended
    onnx: products.attended
    example: {queries_keys_values: [[[2, 3, 4]]], attention: [[[2]]], heads: 1, result: [[[8]]]}

  _contrib_interleaved_matmul_encdec_qk:
    doc: The scaled dot products of queries and keys, where the keys are interleaved with values.
    inputs: [queries, keys_values]
    params: *heads
    kernel: nn.attention.Scores
    onnx: products.attention_scores
    example: {queries: [[[2]]], keys_values: [[[3, 4]]], heads: 1, result: [[[6]]]}

  _contrib_interleaved_matmul_encdec_valatt:
    doc: The attention-weighted sum of the values, which are interleaved with keys.
    inputs: [keys_values, attention]
    params: *heads
    kernel: nn.attention.CrossAttended
    onnx: products.attended
    example: {keys_values: [[[3, 4]]], attention: [[[2]]], heads: 1, result: [[[8]]]}

  _contrib_div_sqrt_dim:
    doc: The data divided by the square root of the size of its innermost axis.
    inputs: [data]
    kernel: nn.attention.DivSqrtDim
    onnx: products.div_sqrt_dim
    example: {data: [2, 4, 6, 8], result: [1, 2, 3, 4]}
