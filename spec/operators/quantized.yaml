enums:
  QuantizedType:
    doc: The dtype of a quantized array. `auto` is uint8 for a calibrated range without negative values, and else int8.
    values: [auto, int8, uint8]

# A quantized array comes with two arrays of one element: its lowest and its highest real value.
operators:
  _contrib_quantize:
    doc: >-
      data as 8-bit integers, with the limits of its range. The limit that is larger in magnitude maps
      to the dtype's largest integer, and 0 maps to 0.
    inputs: &ranged [data, min_range, max_range]
    params: {out_type: QuantizedType = uint8}
    outputs: &quantized [output, min_output, max_output]
    kernel: quantized.conversions.Quantize
    through_host: true
    example: {data: [0, 1], min_range: [0], max_range: [5], result: [[0, 51], [0], [5]]}

  _contrib_quantize_v2:
    doc: quantize, for the calibrated range or else that of data. Data that is already quantized is kept.
    inputs: [data]
    params:
      out_type: QuantizedType = int8
      min_calib_range: &low {type: "float?", doc: The lowest real value of the result.}
      max_calib_range: &high {type: "float?", doc: The highest real value of the result.}
    outputs: *quantized
    kernel: quantized.conversions.QuantizeCalibrated
    through_host: true
    example: {data: [2, 0], result: [[127, 0], [-2], [2]]}

  _contrib_quantize_asym:
    doc: data times a scale plus a shift as uint8, such that its range maps to 0 to 255.
    inputs: [data]
    params: {min_calib_range: *low, max_calib_range: *high}
    outputs: [output, scale, shift]
    kernel: quantized.conversions.QuantizeAsymmetric
    through_host: true
    example: {data: [-1, 4], result: [[0, 255], [51], [51]]}

  _contrib_requantize:
    doc: Quantized int32 data as 8-bit integers, for the calibrated range or else that of its real values.
    inputs: *ranged
    params: {out_type: QuantizedType = int8, min_calib_range: *low, max_calib_range: *high}
    outputs: *quantized
    kernel: quantized.conversions.Requantize
    through_host: true
    example: {data: [0, -8], min_range: [0], max_range: [2147483648], dtypes: [int32], result: [[0, -127], [-8], [8]]}

  _contrib_dequantize:
    doc: The real values of quantized data, as float32.
    inputs: *ranged
    params: {out_type: {type: DType, default: float32, doc: Must be float32.}}
    kernel: quantized.conversions.Dequantize
    through_host: true
    example: {data: [0, 127], min_range: [0], max_range: [255], dtypes: [int8], result: [0, 254]}

  _contrib_calibrate_entropy:
    doc: >-
      The limit at which to clip values, from their histogram, such that quantizing them loses the least
      information. The second output is that Kullback-Leibler divergence.
    inputs: [hist, hist_edges]
    params: {num_quantized_bins: {type: int, default: 255, min: 1}}
    outputs: [threshold, divergence]
    kernel: quantized.calibration.CalibrateEntropy
    through_host: true
    example: {hist: [0, 4, 0], hist_edges: [-3, -1, 1, 3], num_quantized_bins: 3, result: [[3], [0]]}

  _contrib_quantized_act:
    doc: The ReLU of quantized data.
    inputs: &data [data, min_data, max_data]
    params: {act_type: ActivationType}
    outputs: *quantized
    kernel: quantized.layers.Activation
    through_host: true
    example: {data: [-3, 3], min_data: [-1], max_data: [1], act_type: relu, dtypes: [int8], result: [[0, 3], [-1], [1]]}

  _contrib_quantized_flatten:
    doc: Flatten, for quantized data.
    inputs: *data
    outputs: *quantized
    kernel: quantized.layers.Flatten
    through_host: true
    example: {data: [[[1], [2]]], min_data: [-1], max_data: [1], dtypes: [int8], result: [[[1, 2]], [-1], [1]]}

  _contrib_quantized_pooling:
    doc: Maximum or average Pooling, for quantized data.
    inputs: *data
    params:
      kernel: {type: shape, default: []}
      pool_type: PoolType = max
      global_pool: {type: bool, default: false}
      cudnn_off: {type: bool, default: false}
      pooling_convention: PoolingConvention = valid
      stride: {type: shape, default: []}
      pad: {type: shape, default: []}
      p_value: {type: "int?", min: 1}
      count_include_pad: {type: "bool?"}
      layout: {type: "Layout?"}
    outputs: *quantized
    kernel: quantized.layers.Pooling
    through_host: true
    example: {data: [[[[1, 2]]]], min_data: [-1], max_data: [1], kernel: [1, 2], dtypes: [int8], result: [[[[[2]]]], [-1], [1]]}

  _contrib_quantized_conv:
    doc: Convolution for quantized data and int8 parameters. The result is int32.
    inputs: &product
      - data
      - weight
      - {name: bias, unless: no_bias}
      - min_data
      - max_data
      - min_weight
      - max_weight
      - {name: min_bias, unless: no_bias}
      - {name: max_bias, unless: no_bias}
    params:
      kernel: {type: shape}
      stride: {type: shape, default: []}
      dilate: {type: shape, default: []}
      pad: {type: shape, default: []}
      num_filter: {type: int, min: 1}
      num_group: {type: int, default: 1, min: 1}
      workspace: {type: int, default: 1024, min: 0}
      no_bias: {type: bool, default: false}
      cudnn_tune: {type: "CudnnTune?"}
      cudnn_off: {type: bool, default: false}
      layout: {type: "Layout?"}
    outputs: *quantized
    kernel: quantized.layers.Convolution
    through_host: true
    example: {data: [[[[2]]]], weight: [[[[3]]]], min_data: [0], max_data: [127], min_weight: [0], max_weight: [127], kernel: [1, 1],
      num_filter: 1, no_bias: true, dtypes: [int8, int8], result: [[[[[6]]]], [-2147483648], [2147483648]]}

  _contrib_quantized_fully_connected:
    doc: FullyConnected for quantized data and int8 parameters. The result is int32.
    inputs: *product
    params:
      num_hidden: {type: int, min: 1}
      no_bias: {type: bool, default: false}
      flatten: {type: bool, default: true}
    outputs: *quantized
    kernel: quantized.layers.FullyConnected
    through_host: true
    example: {data: [[2]], weight: [[3]], min_data: [0], max_data: [127], min_weight: [0], max_weight: [127], num_hidden: 1,
      no_bias: true, dtypes: [int8, int8], result: [[[6]], [-2147483648], [2147483648]]}

  _contrib_quantized_batch_norm:
    doc: BatchNorm with the moving statistics, for quantized data. The result is int8.
    inputs: [data, gamma, beta, {name: moving_mean, auxiliary: true}, {name: moving_var, auxiliary: true}, min_data, max_data]
    params:
      eps: {type: float, default: 0.001}
      momentum: {type: float, default: 0.9}
      fix_gamma: {type: bool, default: true}
      use_global_stats: {type: bool, default: false}
      output_mean_var: {type: bool, default: false}
      axis: {type: axis, default: 1}
      cudnn_off: {type: bool, default: false}
      min_calib_range: {type: "float?"}
      max_calib_range: {type: "float?"}
    outputs: *quantized
    kernel: quantized.layers.BatchNorm
    through_host: true
    example: {data: [[5]], gamma: [1], beta: [0], moving_mean: [1], moving_var: [4], min_data: [0], max_data: [127], eps: 0,
      min_calib_range: 0, max_calib_range: 127, dtypes: [int8], result: [[[2]], [0], [127]]}

  _contrib_quantized_concat:
    doc: Concat for quantized arrays, which are followed by the two limits of each.
    inputs: [{name: data, variadic: true}]
    params:
      num_args: {type: int, min: 1, doc: The number of arrays to join.}
      dim: axis = 1
    outputs: *quantized
    kernel: quantized.layers.Concat
    through_host: true
    example: {data: [[4], [4], [0], [1], [0], [2]], num_args: 2, dim: 0, dtypes: [int8, int8], result: [[2, 4], [0], [2]]}

  _contrib_quantized_elemwise_add:
    doc: The sum of two quantized arrays. It is int32 unless its range is calibrated.
    inputs: &pair [lhs, rhs, lhs_min, lhs_max, rhs_min, rhs_max]
    params: {min_calib_range: *low, max_calib_range: *high}
    outputs: *quantized
    kernel: quantized.layers.Add
    through_host: true
    example: {lhs: [2], rhs: [4], lhs_min: [0], lhs_max: [1], rhs_min: [0], rhs_max: [1], min_calib_range: 0, max_calib_range: 2,
      dtypes: [int8, int8], result: [[3], [0], [2]]}

  _contrib_quantized_elemwise_mul:
    doc: The product of two int8 arrays. It is int32 unless its range is calibrated, or it is float32.
    inputs: *pair
    params:
      min_calib_range: *low
      max_calib_range: *high
      enable_float_output: {type: bool, default: false, doc: Return the real values alone.}
    variable_outputs: true
    kernel: quantized.layers.Multiply
    through_host: true
    example: {lhs: [2], rhs: [4], lhs_min: [0], lhs_max: [127.5], rhs_min: [0], rhs_max: [127.5], enable_float_output: true,
      dtypes: [int8, int8], result: [8]}

  _contrib_quantized_embedding:
    doc: Embedding, with an int8 table.
    inputs: [data, weight, min_weight, max_weight]
    params:
      input_dim: {type: int, min: 1}
      output_dim: {type: int, min: 1}
      dtype: {type: DType, default: float32}
      sparse_grad: {type: bool, default: false}
    outputs: *quantized
    kernel: quantized.layers.Embedding
    through_host: true
    example: {data: [1], weight: [[5], [6]], min_weight: [-1], max_weight: [1], input_dim: 2, output_dim: 1, dtypes: [float32, int8],
      result: [[[6]], [-1], [1]]}

  _contrib_quantized_rnn:
    doc: An LSTM, as in RNN, for data that quantize_asym has quantized.
    inputs: [data, parameters, state, state_cell, data_scale, data_shift]
    params:
      state_size: {type: int, min: 1}
      num_layers: {type: int, min: 1}
      bidirectional: bool = false
      mode: RecurrentMode
      p: {type: float, default: 0, min: 0, max: 1}
      state_outputs: {type: bool, default: false}
      projection_size: {type: "int?", min: 1}
      lstm_state_clip_min: float?
      lstm_state_clip_max: float?
      lstm_state_clip_nan: {type: bool, default: false}
      use_sequence_length: {type: bool, default: false}
    variable_outputs: true
    kernel: quantized.layers.Recurrent
    through_host: true
    example: {data: [[[9]]], parameters: [1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], state: [[[0]]], state_cell: [[[0]]],
      data_scale: [2], data_shift: [9], state_size: 1, num_layers: 1, mode: lstm, dtypes: [uint8], result: [[[0]]]}
