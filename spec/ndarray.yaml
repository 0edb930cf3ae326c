namespace: nd
namespaces:
  nd:
    doc: Arrays and the operators that compute on them eagerly.
    aliases: [ndarray]
    python_includes: [array_functions, array_sharing, cached_op, number_operands]
    python_submodules: [ndarray, op, utils]

enums:
  DType:
    doc: The type of an array's elements.
    values: [float32, float64, float16, uint8, int32, int8, int64, bool]
  StorageType:
    doc: "How an array is stored: whole, as some of its rows, or as compressed sparse rows."
    values: [default, row_sparse, csr]
  GradReq:
    doc: "What backward does to a gradient array: nothing, overwrite it, or add to it."
    values: ["null", write, add]
  Arithmetic:
    doc: What an overloaded operator computes.
    values: [add, subtract, multiply, divide, modulo, power, maximum, minimum,
             equal, not_equal, greater, greater_equal, lesser, lesser_equal]
  SubscriptMark:
    doc: >
      Stands for all remaining axes, or inserts an axis of length 1. A boolean is a mask over such
      an axis.
    values: [ellipsis, new_axis, true_mask, false_mask]

records:
  AxisRange:
    doc: Positions along one axis, from `start` up to but excluding `stop`.
    fields: {start: "index?", stop: "int?", step: "int?"}

unions:
  Number: {doc: An integer or a real number., of: [int, float]}
  ArrayLike: {doc: An array of the library or of the host language., of: [NDArray, array]}
  Operand: {doc: An array or a number., of: [NDArray, int, float]}
  Assignable: {doc: What can be written into an array., of: [NDArray, int, float, array]}
  OneOrMore: {doc: One array or a list of them., of: [NDArray, list<NDArray>]}
  Arrays: {doc: "One array, a list, or a list of lists.", of: [NDArray, list<NDArray>, list<many<NDArray>>]}
  ArrayCollection: {doc: Arrays by position or by name., of: [list<NDArray>, "map<string, NDArray>"]}
  Saveable: {doc: What an array file can hold., of: [NDArray, list<NDArray>, "map<string, NDArray>"]}
  Destination: {doc: An array to overwrite or a context to copy to., of: [NDArray, Context]}
  Subscript: {doc: What is taken along one axis., of: [index, AxisRange, NDArray, SubscriptMark]}

objects:
  NDArray:
    doc: An array of one dtype on one context.
    runtime: array.ndarray.NDArray
    copyable: true
    properties:
      shape: {type: shape, doc: The length of each axis.}
      size: {type: int, doc: The number of elements.}
      ndim: {type: int, doc: The number of axes.}
      dtype: {type: DType, doc: The type of the elements.}
      context: {type: Context, aliases: [ctx], doc: The device that holds the array.}
      stype: {type: StorageType, doc: How the array is stored.}
      grad: {type: "NDArray?", doc: "The gradient array, once one is attached."}
      has_fresh_grad: {type: bool, settable: true, support: true, doc: Whether backward has written the gradient since a trainer last used it.}
      T: {type: NDArray, typing: dynamic, runtime: transposed, doc: A copy with the axes reversed.}
    methods:
      to_array: {doc: Copies the elements into an array of the host language., returns: array}
      asscalar: {doc: The only element., returns: Number, typing: dynamic}
      to_scalar: {doc: The only element., returns: float, runtime: asscalar}
      assign:
        doc: Overwrites every element. The value is broadcast, and converted to this dtype.
        params: {value: Assignable}
        mutates: true
      astype:
        doc: The array converted to a dtype. If `copy` is false, an array that already has that dtype is not copied.
        params: {dtype: DType, copy: bool = true}
        returns: NDArray
      copy: {doc: A copy on the same context., returns: NDArray}
      copyto:
        doc: Copies into another array of this shape, or to a context, and returns the copy.
        params: {other: Destination}
        returns: NDArray
      as_in_context:
        doc: The array itself if it is on that context, and else a copy there.
        params: {context: Context}
        returns: NDArray
        aliases: [as_in_ctx]
      reshape:
        doc: A view with another shape, which may use the special values of the Reshape operator.
        params: {shape: shape, reverse: bool = false}
        returns: NDArray
      front_view:
        doc: A view of the first elements, with a shape that may be smaller than the array.
        params: {shape: shape}
        returns: NDArray
      tostype:
        doc: A copy with another storage type.
        params: {stype: StorageType}
        returns: NDArray
      attach_grad:
        doc: Gives the array a gradient of zeros, and makes it a leaf of recorded graphs.
        params: {grad_req: GradReq = write, stype: "StorageType?"}
        mutates: true
      detach: {doc: A view that belongs to no recorded graph., returns: NDArray}
      backward:
        doc: Writes the gradients of this recorded result. `out_grad` is ones by default.
        params: {out_grad: "NDArray?", retain_graph: bool = false, train_mode: bool = true}
      wait_to_read: {doc: Waits until its GPU has finished. On a CPU every call has finished when it returns.}
      get_at:
        doc: The selected elements; a view if they are contiguous. Missing axes are whole.
        params: {subscripts: per_axis<Subscript>}
        returns: NDArray
        support: true
      set_at:
        doc: Overwrites the selected elements.
        params: {subscripts: per_axis<Subscript>, value: Assignable}
        support: true
        mutates: true
      combine:
        doc: Arithmetic with broadcasting. With `reflected`, this array is the right operand.
        params: {operation: Arithmetic, other: Operand, reflected: bool = false}
        returns: NDArray
        support: true
      combine_in_place:
        doc: Arithmetic whose result overwrites this array.
        params: {operation: Arithmetic, other: Operand}
        support: true
        mutates: true
      combine_exactly:
        doc: Like `combine`, but an integer array is promoted where its dtype would truncate the number.
        params: {operation: Arithmetic, other: Operand, reflected: bool = false}
        returns: NDArray
        support: true
      combine_exactly_in_place:
        doc: Overwrites this array with what `combine_exactly` gives, which its dtype must hold.
        params: {operation: Arithmetic, other: Operand}
        support: true
        mutates: true

functions:
  array:
    doc: Copies data into a new array. The dtype is that of an NDArray source, and else float32.
    params: {source_array: ArrayLike, ctx: "Context?", dtype: "DType?"}
    returns: NDArray
    runtime: array.creation.array
  zeros:
    doc: An array of zeros.
    params: {shape: shape, ctx: "Context?", dtype: "DType?", stype: "StorageType?"}
    returns: NDArray
    aliases: [empty]
    runtime: array.creation.zeros
  ones:
    doc: An array of ones.
    params: {shape: shape, ctx: "Context?", dtype: "DType?"}
    returns: NDArray
    runtime: array.creation.ones
  full:
    doc: An array with one value everywhere.
    params: {shape: shape, val: Number, ctx: "Context?", dtype: "DType?"}
    returns: NDArray
    runtime: array.creation.full
  arange:
    doc: Evenly spaced values below `stop`, each `repeat` times. Without `stop`, they run from 0 to `start`.
    params:
      start: float = 0
      stop: float?
      step: float = 1
      repeat: {type: int, default: 1, min: 1}
      ctx: Context?
      dtype: DType?
    returns: NDArray
    runtime: array.creation.arange
  concatenate:
    doc: Concatenates arrays along an axis, on the context of the first.
    params: {arrays: list<NDArray>, axis: axis = 0}
    returns: NDArray
    runtime: array.creation.concatenate
  maximum:
    doc: The larger of each pair, with broadcasting. One side may be a number.
    params: &operands {lhs: Operand, rhs: Operand}
    returns: NDArray
    runtime: array.arithmetic.maximum
  minimum:
    doc: The smaller of each pair, with broadcasting. One side may be a number.
    params: *operands
    returns: NDArray
    runtime: array.arithmetic.minimum
  power:
    doc: Each `base` raised to its `exp`, with broadcasting. One side may be a number.
    params: {base: Operand, exp: Operand}
    returns: NDArray
    runtime: array.arithmetic.power
  evaluate_expression:
    doc: >
      An elementwise expression with broadcasting, as a new array or assigned to `out`. Semicolons
      separate its steps. Each is a name and positions among the operands and the earlier steps, as in
      `multiply 0 1;tanh 2`.
    params: {expression: string, operands: list<Operand>, out: "NDArray?"}
    returns: NDArray
    runtime: array.expressions.evaluate
    support: true
  save:
    doc: Writes arrays to a file in MXNet's format. A failed write leaves the old file intact.
    params: {fname: path, data: {type: Saveable, mismatch: value}}
    runtime: array.files.save
    writes_file: true
  load:
    doc: Reads an array file, to a map if it has names and else to a list.
    params: {fname: path}
    returns: ArrayCollection
    runtime: array.files.load
    reads_file: true
  load_frombuffer:
    doc: Reads the bytes of an array file.
    params: {buf: bytes}
    returns: ArrayCollection
    runtime: array.files.load_frombuffer
  save_safetensors:
    doc: Writes named arrays to a safetensors file, sparse ones as dense. A failed write leaves the old file intact.
    params: {fname: path, data: "map<string, NDArray>"}
    runtime: array.files.save_safetensors
    writes_file: true
  load_safetensors:
    doc: Reads a safetensors file. bfloat16 becomes float32.
    params: {fname: path}
    returns: map<string, NDArray>
    runtime: array.files.load_safetensors
    reads_file: true
  waitall:
    doc: Waits until all GPUs have finished. On a CPU every call has finished when it returns.
    runtime: array.creation.waitall
