namespace: gluon.nn
namespaces:
  gluon.nn:
    doc: The usual layers. An input size of 0 is inferred in the first forward pass.
    reexports: [Block, HybridBlock, SymbolBlock]
    python_submodules: [activations, basic_layers, conv_layers]

callbacks:
  ArrayFunction: {doc: Computes an array from another., params: {x: NDArray}, returns: NDArray}
  GraphFunction: {doc: Computes with the operators of `F`., params: {F: Frontend, x: Symbol}, returns: Symbol}
  VariadicFunction: {doc: Computes any number of outputs from any number of inputs., params: {F: Frontend, args: list<any>}, returns: any}

unions:
  LambdaFunction: {doc: An operator's name or a function of an array., of: [string, ArrayFunction]}
  HybridLambdaFunction: {doc: An operator's name or a function like `hybrid_forward`., of: [string, GraphFunction]}

objects:
  Sequential:
    doc: Blocks that run one after another.
    runtime: training.gluon.containers.Sequential
    extends: Block
    constructor: {inherits: true}
    methods: &container
      add: {doc: Appends blocks., params: {blocks: {type: list<Block>, variadic: true}}, mutates: true}
      layers: {doc: The blocks in order., returns: list<Block>}
  HybridSequential:
    doc: Hybrid blocks that run one after another.
    runtime: training.gluon.containers.HybridSequential
    extends: HybridBlock
    constructor: {inherits: true}
    methods: *container
  Dense:
    doc: A fully connected layer, with an activation if one is named.
    runtime: training.gluon.layers.Dense
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        units: {type: int, min: 0}
        activation: ActivationType?
        use_bias: bool = true
        flatten: {type: bool, default: true, doc: "If false, acts on the last axis alone."}
        dtype: DType = float32
        weight_initializer: InitializerLike?
        bias_initializer: InitializerLike? = zeros
        in_units: {type: int, default: 0, min: 0}
    properties:
      weight: {type: Parameter, doc: The weight.}
      bias: {type: "Parameter?", doc: The bias.}
  Activation:
    doc: An activation function as a layer.
    runtime: training.gluon.layers.Activation
    extends: HybridBlock
    constructor: {inherits: true, params: {activation: ActivationType}}
  Dropout:
    doc: In training mode, zeroes this fraction of the elements and scales up the rest.
    runtime: training.gluon.layers.Dropout
    extends: HybridBlock
    constructor: {inherits: true, params: {rate: {type: float, min: 0, max: 1}, axes: "many<axis> = []"}}
    properties:
      rate: {type: float, settable: true, min: 0, max: 1, aliases: [_rate], doc: The fraction of elements that are zeroed. A hybridized parent sees a change after its next `hybridize`.}
  Flatten:
    doc: Turns each sample into a vector.
    runtime: training.gluon.layers.Flatten
    extends: HybridBlock
    constructor: {inherits: true}
  Embedding:
    doc: Looks up a row of its weight for each index.
    runtime: training.gluon.layers.Embedding
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        input_dim: {type: int, min: 1}
        output_dim: {type: int, min: 1}
        dtype: DType = float32
        weight_initializer: InitializerLike?
        sparse_grad: {type: bool, default: false, doc: Makes the gradient row_sparse.}
    properties:
      weight: {type: Parameter, doc: The table.}
  Lambda:
    doc: A function as a block. In Python and Perl it may have any number of inputs and outputs.
    runtime: training.gluon.containers.Lambda
    extends: Block
    constructor: {params: {function: LambdaFunction, prefix: "string?"}}
    methods: &variadic
      set_variadic:
        doc: Replaces the function with one whose inputs and outputs are untyped.
        params: {function: VariadicFunction}
        mutates: true
        typing: dynamic
        support: true
  HybridLambda:
    doc: >-
      A function as a hybrid block. Like `hybrid_forward`, it runs on arrays in every call until `hybridize`, and
      then once, to build the graph. In Python and Perl it may have any number of inputs and outputs.
    runtime: training.gluon.containers.HybridLambda
    extends: HybridBlock
    constructor: {params: {function: HybridLambdaFunction, prefix: "string?"}}
    methods: *variadic
  LeakyReLU:
    doc: Multiplies negative elements by `alpha`.
    runtime: training.gluon.activations.LeakyReLU
    extends: HybridBlock
    constructor: {inherits: true, params: {alpha: {type: float, min: 0}}}
  PReLU:
    doc: Multiplies negative elements by a trained factor, one for all or one for each channel.
    runtime: training.gluon.activations.PReLU
    extends: HybridBlock
    constructor:
      inherits: true
      params:
        alpha_initializer: {type: "InitializerLike?", doc: By default the constant 0.25.}
        in_channels: {type: int, default: 1, min: 0}
    properties:
      alpha: {type: Parameter, doc: The factors.}
  ELU:
    doc: Turns each negative element into `alpha * (exp(x) - 1)`.
    runtime: training.gluon.activations.ELU
    extends: HybridBlock
    constructor: {inherits: true, params: {alpha: float = 1}}
  SELU:
    doc: An ELU that is scaled to keep a mean of 0 and a variance of 1.
    runtime: training.gluon.activations.SELU
    extends: HybridBlock
    constructor: {inherits: true}
  GELU:
    doc: Weights each element by the standard normal CDF of that element.
    runtime: training.gluon.activations.GELU
    extends: HybridBlock
    constructor: {inherits: true}
  Swish:
    doc: Computes `x * sigmoid(beta * x)`.
    runtime: training.gluon.activations.Swish
    extends: HybridBlock
    constructor: {inherits: true, params: {beta: float = 1}}
