namespace: gluon.data.vision.transforms
namespaces:
  gluon.data.vision.transforms:
    doc: Blocks that prepare an image. They take its channels last, except for those that follow `ToTensor`. A size is one side, or a width and a height.

unions:
  TransformLike: {doc: A block or a function of an image., of: [Block, ArrayFunction]}

objects:
  Compose:
    doc: Several transforms in order.
    runtime: training.gluon.transforms.Compose
    extends: Sequential
    constructor: {params: {transforms: list<TransformLike>}}
  RandomApply:
    doc: Applies its transforms with the probability `p`.
    runtime: training.gluon.transforms.RandomApply
    extends: Sequential
    constructor: {params: {transforms: many<TransformLike>, p: float = 0.5}}
  Cast: {doc: Converts the elements., runtime: training.gluon.transforms.Cast, extends: HybridBlock, constructor: {params: {dtype: DType = float32}}}
  ToTensor: {doc: "Puts the channels first, and divides by 255 into float32.", runtime: training.gluon.transforms.ToTensor, extends: HybridBlock, constructor: {}}
  Normalize:
    doc: Subtracts a mean from each channel of a tensor, and divides by a deviation.
    runtime: training.gluon.transforms.Normalize
    extends: HybridBlock
    constructor: {params: {mean: "many<float> = [0]", std: "many<float> = [1]"}}
  Resize:
    doc: Resizes an image or a batch. With `keep_ratio`, a single size is that of the shorter side.
    runtime: training.gluon.transforms.Resize
    extends: HybridBlock
    constructor: {params: {size: many<int>, keep_ratio: bool = false, interpolation: int = 1}}
  CropResize:
    doc: A fixed part of an image or a batch, resized if a size is given.
    runtime: training.gluon.transforms.CropResize
    extends: HybridBlock
    constructor: {params: {x: int, y: int, width: int, height: int, size: "many<int>?", interpolation: "int?"}}
  CenterCrop:
    doc: Applies `image.center_crop`.
    runtime: training.gluon.transforms.CenterCrop
    extends: Block
    constructor: {params: {size: many<int>, interpolation: int = 1}}
  RandomResizedCrop:
    doc: Applies `image.random_size_crop`.
    runtime: training.gluon.transforms.RandomResizedCrop
    extends: Block
    constructor:
      params: {size: many<int>, scale: "many<float> = [0.08, 1]", ratio: "list<float> = [0.75, 1.3333333333333333]", interpolation: int = 1}
  Rotate:
    doc: Applies `image.imrotate` to a tensor.
    runtime: training.gluon.transforms.Rotate
    extends: Block
    constructor: {params: {rotation_degrees: PixelValues, zoom_in: bool = false, zoom_out: bool = false}}
  RandomRotation:
    doc: Applies `image.random_rotate` to a tensor.
    runtime: training.gluon.transforms.RandomRotation
    extends: Block
    constructor:
      params:
        angle_limits: list<float>
        zoom_in: bool = false
        zoom_out: bool = false
        rotate_with_proba: {type: float, default: 1, min: 0, max: 1}
  RandomFlipLeftRight: {doc: Mirrors every other image., runtime: training.gluon.transforms.RandomFlipLeftRight, extends: HybridBlock, constructor: {}}
  RandomFlipTopBottom: {doc: Flips every other image upside down., runtime: training.gluon.transforms.RandomFlipTopBottom, extends: HybridBlock, constructor: {}}
  RandomBrightness:
    doc: Changes the brightness by a factor that is at most this far from 1.
    runtime: training.gluon.transforms.RandomBrightness
    extends: HybridBlock
    constructor: {params: {brightness: float}}
  RandomContrast:
    doc: Changes the contrast by a factor that is at most this far from 1.
    runtime: training.gluon.transforms.RandomContrast
    extends: HybridBlock
    constructor: {params: {contrast: float}}
  RandomSaturation:
    doc: Changes the saturation by a factor that is at most this far from 1.
    runtime: training.gluon.transforms.RandomSaturation
    extends: HybridBlock
    constructor: {params: {saturation: float}}
  RandomHue:
    doc: Turns the hue by at most this share of a circle.
    runtime: training.gluon.transforms.RandomHue
    extends: HybridBlock
    constructor: {params: {hue: float}}
  RandomColorJitter:
    doc: Changes brightness, contrast, saturation and hue in a random order.
    runtime: training.gluon.transforms.RandomColorJitter
    extends: HybridBlock
    constructor: {params: {brightness: float = 0, contrast: float = 0, saturation: float = 0, hue: float = 0}}
  RandomLighting:
    doc: Adds AlexNet's lighting noise, with this deviation.
    runtime: training.gluon.transforms.RandomLighting
    extends: HybridBlock
    constructor: {params: {alpha: float}}
