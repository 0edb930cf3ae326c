# NumPy mode. Its functions are written in Python's target, over the few members here.
namespace: numpy
namespaces:
  numpy:
    doc: Arrays and functions that follow NumPy's, with gradients, on any context.
    targets: [python]
    aliases: [np]
    python_includes: [numpy.constants, numpy.arrays, numpy.creation, numpy.elementwise, numpy.reductions,
      numpy.shapes, numpy.joining, numpy.selection, numpy.products, numpy.fallback]
    python_submodules: [arrayprint, function_base, io, multiarray, stride_tricks, utils]
  numpy.linalg:
    doc: Norms, linear systems and decompositions.
    targets: [python]
    python_includes: [numpy.linalg, numpy.fallback_linalg]
  numpy.random:
    doc: Random draws.
    targets: [python]
    python_includes: [numpy.random]
  numpy.fallback:
    doc: The functions that NumPy itself computes, on copies and without gradients.
    targets: [python]
    python_includes: [numpy.fallback]
  numpy.fallback_linalg:
    doc: The functions of `linalg` that NumPy itself computes.
    targets: [python]
    python_includes: [numpy.fallback_linalg]
  numpy_dispatch_protocol:
    doc: Which of NumPy's own functions pass mxloom's arrays on to those of `numpy`.
    targets: [python]
    python_includes: [numpy.protocol]
  numpy_op_fallback:
    doc: Four functions of `numpy` as custom operators, which is how MXNet has them.
    targets: [python]
    python_includes: [numpy.custom_operators]
  numpy_op_signature:
    doc: Finds the function of an operator of NumPy mode.
    targets: [python]
    python_includes: [numpy.operator_functions]
  numpy_extension:
    doc: "What NumPy mode has beyond NumPy: layers, files, contexts and the switch for the mode."
    targets: [python]
    aliases: [npx]
    python_includes: [numpy.extension, numpy.surroundings]
    python_submodules: [utils]
  numpy_extension.random:
    doc: Random draws that NumPy lacks.
    targets: [python]
    python_includes: [numpy.extension_random]
  numpy_extension.image:
    doc: Operators for images, and all that `image` has.
    targets: [python]
    python_includes: [numpy.image_module, numpy.image]

  nd.numpy:
    doc: NumPy's functions, as a hybrid block finds them for arrays.
    targets: [python]
    aliases: [np]
    python_includes: [numpy.creation, numpy.elementwise, numpy.reductions, numpy.shapes, numpy.joining,
      numpy.selection, numpy.products, numpy.arrays]
  nd.numpy.linalg:
    doc: Norms, linear systems and decompositions.
    targets: [python]
    python_includes: [numpy.linalg]
  nd.numpy.random:
    doc: Random draws.
    targets: [python]
    python_includes: [numpy.random]
  nd.numpy_extension:
    doc: The layers of NumPy mode, as a hybrid block finds them for arrays.
    targets: [python]
    aliases: [npx]
    python_includes: [numpy.extension]
  nd.numpy_extension.random:
    doc: Random draws that NumPy lacks.
    targets: [python]
    python_includes: [numpy.extension_random]
  nd.numpy_extension.image:
    doc: Operators for images.
    targets: [python]
    python_includes: [numpy.image]

  sym.numpy:
    doc: NumPy's functions for symbols.
    targets: [python]
    aliases: [np]
    python_includes: [numpy.graphs.creation, numpy.elementwise, numpy.reductions, numpy.shapes, numpy.joining,
      numpy.selection, numpy.products]
  sym.numpy.linalg:
    doc: Norms, linear systems and decompositions.
    targets: [python]
    python_includes: [numpy.linalg]
  sym.numpy.random:
    doc: Nodes that draw random numbers.
    targets: [python]
    python_includes: [numpy.graphs.random]
  sym.numpy_extension:
    doc: The layers of NumPy mode, for symbols.
    targets: [python]
    aliases: [npx]
    python_includes: [numpy.extension]
  sym.numpy_extension.random:
    doc: Nodes for the random draws that NumPy lacks.
    targets: [python]
    python_includes: [numpy.graphs.extension_random]
  sym.numpy_extension.image:
    doc: Operators for images.
    targets: [python]
    python_includes: [numpy.image]

objects:
  NumpyNDArray:
    doc: A dense array whose methods and operators follow NumPy's. What is computed from it is one too.
    runtime: array.numpy_array.NumpyNDArray
    extends: NDArray
    aliases: [ndarray]
  NumpySymbol:
    doc: A symbol whose methods and operators follow NumPy's. What is built on it is one too.
    runtime: graph.symbol.numpy_symbol.NumpySymbol
    extends: Symbol

functions:
  np_array:
    doc: Makes Gluon give NumPy-mode arrays for a block of code.
    params: {active: bool}
    returns: scope
    support: true
    runtime: core.array_convention.np_array
  set_np_array:
    doc: Turns NumPy-mode arrays on or off, as `set_np_shape` does shapes, and returns whether they were on.
    params: {active: bool}
    returns: bool
    support: true
    runtime: core.array_convention.set_np_array
  is_np_array:
    doc: Whether Gluon gives NumPy-mode arrays.
    returns: bool
    support: true
    runtime: core.array_convention.is_np_array
  copy_of:
    doc: Copies data into a new NumPy-mode array.
    params: {source: ArrayLike, ctx: "Context?", dtype: DType}
    returns: NDArray
    support: true
    runtime: array.numpy_functions.copy_of
  array_view:
    doc: A NumPy-mode or a classic array with the same memory, gradient and recorded history.
    params: {array: NDArray, is_numpy: bool}
    returns: NDArray
    support: true
    runtime: array.numpy_functions.array_view
  symbol_view:
    doc: A NumPy-mode or a classic symbol with the same outputs.
    params: {symbol: Symbol, is_numpy: bool}
    returns: Symbol
    support: true
    runtime: graph.symbol.numpy_symbol.symbol_view
  compute:
    doc: Runs any operator under NumPy's shapes, and gives NumPy-mode arrays.
    params: {operator: string, inputs: list<NDArray>, settings: "map<string, any>", ctx: "Context?"}
    returns: OneOrMore
    support: true
    runtime: array.numpy_functions.compute
  combine:
    doc: Like `compute`, for a second operand that is an array or the setting `scalar`, or for none.
    params: {operator: string, array: NDArray, other: "Operand?"}
    returns: NDArray
    support: true
    runtime: array.numpy_functions.combine
  build:
    doc: Makes a node of any operator under NumPy's shapes, and gives a NumPy-mode symbol for each output.
    params: {operator: string, inputs: list<Symbol>, settings: "map<string, any>"}
    returns: list<Symbol>
    located: true
    support: true
    runtime: graph.symbol.numpy_symbol.build
