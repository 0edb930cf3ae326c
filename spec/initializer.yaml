namespace: initializer
namespaces:
  initializer: {doc: The initial values of parameters., aliases: [init], python_includes: [training.initializers]}

enums:
  Distribution: {doc: What an initializer draws from., values: [uniform, gaussian]}
  FanMode: {doc: "What scales the draw: the mean of fan-in and fan-out, the fan-in, or the fan-out.", values: [avg, in, out]}

callbacks:
  InitFunction: {doc: Fills the array of the parameter with this name., params: {name: string, array: NDArray}}
  InitializerFactory:
    doc: Makes an initializer from its settings.
    params: {settings: "map<string, any>"}
    returns: Initializer

unions:
  InitializerLike:
    doc: An initializer, its name (such as `xavier` or `zeros`), or a function that fills every array.
    of: [Initializer, string, InitFunction]

objects:
  Initializer:
    doc: The base of all initializers. A subclass usually overrides `init_weight`.
    runtime: training.initializer.base.Initializer
    options: true
    copyable: true
    helpers: [training.initializer.registry.FromFunction]
    extensible: true
    constructor:
      params: {settings: {type: "map<string, any>", keywords: true, doc: What `dumps` records of a subclass.}}
    methods:
      fill:
        doc: "Fills an array by its name's suffix: `weight` is drawn, `bias` and `beta` are 0, `gamma` is 1."
        params: {name: string, array: NDArray}
        overridable: true
        call_operator: true
      init_weight:
        doc: Fills a weight.
        params: {name: string, array: NDArray}
        aliases: [_init_weight]
        overridable: true
      init_bias:
        doc: Fills a bias, by default with zeros.
        params: {name: string, array: NDArray}
        aliases: [_init_bias]
        overridable: true
      init_gamma:
        doc: Fills a normalization's scale, by default with ones.
        params: {name: string, array: NDArray}
        aliases: [_init_gamma]
        overridable: true
      init_beta:
        doc: Fills a normalization's shift, by default with zeros.
        params: {name: string, array: NDArray}
        aliases: [_init_beta]
        overridable: true
      init_zero:
        doc: Fills a running mean, by default with zeros.
        params: {name: string, array: NDArray}
        aliases: [_init_zero]
        overridable: true
      init_one:
        doc: Fills a running variance, by default with ones.
        params: {name: string, array: NDArray}
        aliases: [_init_one]
        overridable: true
      init_default:
        doc: Fills an array whose name has no known suffix; by default an error.
        params: {name: string, array: NDArray}
        aliases: [_init_default]
        overridable: true
      set_verbosity:
        doc: Makes `fill` log each array's root mean square, or what a function gives for it. Returns this initializer.
        params: {verbose: bool = false, print_func: "ValueFunction?"}
        returns: Initializer
        mutates: true
      dumps: {doc: "The name and settings as JSON, as graphs store them.", returns: string, overridable: true}
  Zero: {doc: Fills weights with 0., runtime: training.initializer.builtin.Zero, extends: Initializer, constructor: {}}
  One: {doc: Fills weights with 1., runtime: training.initializer.builtin.One, extends: Initializer, constructor: {}}
  Constant:
    doc: Fills weights with a number or an array.
    runtime: training.initializer.builtin.Constant
    extends: Initializer
    constructor: {params: {value: Assignable}}
    attributes: [value]
  Uniform:
    doc: Draws weights from [-scale, scale).
    runtime: training.initializer.builtin.Uniform
    extends: Initializer
    constructor: {params: {scale: {type: float, default: 0.07, min: 0}}}
    attributes: [scale]
  Normal:
    doc: Draws weights with mean 0 and standard deviation `sigma`.
    runtime: training.initializer.builtin.Normal
    extends: Initializer
    constructor: {params: {sigma: {type: float, default: 0.01, min: 0}}}
    attributes: [sigma]
  Xavier:
    doc: Draws weights with the scale `sqrt(magnitude / fan)`, where `factor_type` chooses the fan.
    runtime: training.initializer.builtin.Xavier
    extends: Initializer
    constructor:
      params:
        rnd_type: {type: Distribution, default: uniform, mismatch: value}
        factor_type: {type: FanMode, default: avg, mismatch: value}
        magnitude: {type: float, default: 3, min: 0}
    attributes: [rnd_type, factor_type, magnitude]
  MSRAPrelu:
    doc: Xavier with normal draws, scaled for rectifiers with this slope.
    runtime: training.initializer.builtin.MSRAPrelu
    extends: Initializer
    constructor: {params: {factor_type: FanMode = avg, slope: float = 0.25}}
    attributes: [factor_type, slope]
  Orthogonal:
    doc: Draws a weight whose rows or columns are orthogonal and of length `scale`.
    runtime: training.initializer.builtin.Orthogonal
    extends: Initializer
    constructor: {params: {scale: float = 1.414, rand_type: string = uniform}}
    attributes: [scale, rand_type]
  Bilinear:
    doc: Fills the last two axes with the kernel of bilinear upsampling.
    runtime: training.initializer.builtin.Bilinear
    extends: Initializer
    constructor: {}
  LSTMBias:
    doc: Fills the bias of four LSTM gates with 0, and its forget gate with `forget_bias`.
    runtime: training.initializer.builtin.LSTMBias
    extends: Initializer
    constructor: {params: {forget_bias: float = 1}}
    attributes: [forget_bias]
  Mixed:
    doc: Uses the initializer of the first regular expression that matches the start of a name.
    runtime: training.initializer.registry.Mixed
    extends: Initializer
    constructor: {params: {patterns: list<string>, initializers: list<InitializerLike>}}
  Load:
    doc: Copies saved values by name, and leaves the rest to `default_init`.
    runtime: training.initializer.registry.Load
    extends: Initializer
    constructor: {params: {param: "map<string, NDArray>", default_init: "InitializerLike?", verbose: bool = false}}
  FusedRNN:
    doc: Fills the one vector of an RNN operator gate by gate, with `init` or else with the module's initializer.
    runtime: training.initializer.recurrent.FusedRNN
    extends: Initializer
    constructor:
      params:
        init: InitializerLike?
        num_hidden: {type: int, min: 1}
        num_layers: {type: int, min: 1}
        mode: string
        bidirectional: bool = false
        forget_bias: {type: float, default: 1, doc: Fills both biases of an LSTM's forget gate.}

functions:
  create:
    doc: The initializer of this name, or of the JSON that `dumps` gave.
    params: {initializer: InitializerLike}
    returns: Initializer
    runtime: training.initializer.registry.resolve
  register:
    doc: Makes an initializer of the host language available by name, also to saved graphs.
    params: {name: string, factory: InitializerFactory}
    runtime: training.initializer.registry.register
