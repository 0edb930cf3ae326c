namespaces:
  sym.sparse:
    doc: Nodes for sparse arrays.
    reexports: [sym.abs, sym.adam_update, sym.add_n, sym.arccos, sym.arccosh, sym.arcsin, sym.arcsinh,
      sym.arctan, sym.arctanh, sym.broadcast_add, sym.broadcast_div, sym.broadcast_mul, sym.broadcast_sub,
      sym.cast_storage, sym.cbrt, sym.ceil, sym.clip, sym.Concat, sym.cos, sym.cosh, sym.degrees, sym.dot,
      sym.elemwise_add, sym.elemwise_div, sym.elemwise_mul, sym.elemwise_sub, sym.Embedding, sym.exp,
      sym.expm1, sym.fix, sym.floor, sym.ftrl_update, sym.FullyConnected, sym.gamma, sym.gammaln,
      sym.LinearRegressionOutput, sym.log, sym.log10, sym.log1p, sym.log2, sym.LogisticRegressionOutput,
      sym.MAERegressionOutput, sym.MakeLoss, sym.mean, sym.negative, sym.norm, sym.radians, sym.relu,
      sym.rint, sym.round, sym.rsqrt, sym.sgd_mom_update, sym.sgd_update, sym.sigmoid, sym.sign, sym.sin,
      sym.sinh, sym.slice, sym.sqrt, sym.square, sym.BlockGrad, sym.sum, sym.tan, sym.tanh, sym.trunc,
      sym.where, sym.zeros_like, sym.ElementWiseSum, sym.broadcast_plus, sym.broadcast_minus, sym.make_loss,
      sym.stop_gradient]

operators:
  cast_storage:
    doc: The data with another storage type.
    inputs: [data]
    params: {stype: StorageType}
    formulas: {output: data}
    gradients: {data: grad}
    onnx: activation.first
    example: {data: [[1, 0]], stype: csr, result: [[1, 0]]}

  _sparse_retain:
    doc: The data with zeros in the rows that indices does not list.
    inputs: [data, indices]
    kernel: tensor.scattering.Retain
    example: {data: [[1], [2]], indices: [1], result: [[0], [2]]}
