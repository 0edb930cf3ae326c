namespace: image

records:
  LabelledImage: {doc: An image and a row for each of its objects., fields: {image: NDArray, label: array}}

unions:
  AugmenterLike: {doc: An augmenter or a function of an image., of: [Augmenter, ArrayFunction]}
  ChannelStatistic: {doc: "A value for each channel, or true for ImageNet's.", of: [bool, NDArray, array]}

objects:
  Augmenter:
    doc: A step that changes an image. A subclass overrides `apply`, and gives the settings that `dumps` shows.
    runtime: data.image.augmenters.Augmenter
    copyable: true
    helpers: [data.image.augmenters.FunctionAug]
    extensible: true
    constructor: &described {params: {settings: {type: "map<string, any>", keywords: true}}}
    methods:
      apply: {doc: The changed image., params: {src: NDArray}, returns: NDArray, call_operator: true, overridable: true}
      dumps: &dumps {doc: "Its name and settings as JSON or, if it has parts, a list of its name and theirs.", returns: any, typing: dynamic, overridable: true}
  SequentialAug:
    doc: Several steps in order.
    runtime: data.image.augmenters.SequentialAug
    extends: Augmenter
    constructor: {params: {ts: list<AugmenterLike>}}
  RandomOrderAug:
    doc: Several steps in a random order.
    runtime: data.image.augmenters.RandomOrderAug
    extends: Augmenter
    constructor: {params: {ts: list<AugmenterLike>}}
  ResizeAug:
    doc: Applies `resize_short`.
    runtime: data.image.augmenters.ResizeAug
    extends: Augmenter
    constructor: {params: {size: int, interp: int = 2}}
  ForceResizeAug:
    doc: Resizes to a width and a height, whatever the image's ratio.
    runtime: data.image.augmenters.ForceResizeAug
    extends: Augmenter
    constructor: &sized {params: {size: list<int>, interp: int = 2}}
  RandomCropAug: {doc: Applies `random_crop`., runtime: data.image.augmenters.RandomCropAug, extends: Augmenter, constructor: *sized}
  CenterCropAug: {doc: Applies `center_crop`., runtime: data.image.augmenters.CenterCropAug, extends: Augmenter, constructor: *sized}
  RandomSizedCropAug:
    doc: Applies `random_size_crop`.
    runtime: data.image.augmenters.RandomSizedCropAug
    extends: Augmenter
    constructor: {params: {size: list<int>, area: many<float>, ratio: list<float>, interp: int = 2}}
  BrightnessJitterAug:
    doc: Multiplies the image by a factor that is at most this far from 1.
    runtime: data.image.augmenters.BrightnessJitterAug
    extends: Augmenter
    constructor: {params: {brightness: float}}
  ContrastJitterAug:
    doc: Multiplies the distance from the mean gray by a factor that is at most this far from 1.
    runtime: data.image.augmenters.ContrastJitterAug
    extends: Augmenter
    constructor: {params: {contrast: float}}
  SaturationJitterAug:
    doc: Multiplies each pixel's distance from its gray by a factor that is at most this far from 1.
    runtime: data.image.augmenters.SaturationJitterAug
    extends: Augmenter
    constructor: {params: {saturation: float}}
  HueJitterAug:
    doc: Turns the hue by at most this share of half a circle.
    runtime: data.image.augmenters.HueJitterAug
    extends: Augmenter
    constructor: {params: {hue: float}}
  ColorJitterAug:
    doc: Changes brightness, contrast and saturation in a random order.
    runtime: data.image.augmenters.ColorJitterAug
    extends: RandomOrderAug
    constructor: {params: {brightness: float, contrast: float, saturation: float}}
  LightingAug:
    doc: Adds a random mix of the principal components of colour.
    runtime: data.image.augmenters.LightingAug
    extends: Augmenter
    constructor: {params: {alphastd: float, eigval: ArrayLike, eigvec: ArrayLike}}
  ColorNormalizeAug:
    doc: Applies `color_normalize`.
    runtime: data.image.augmenters.ColorNormalizeAug
    extends: Augmenter
    constructor: {params: {mean: "PixelValues?", std: "PixelValues?"}}
  RandomGrayAug:
    doc: Makes the three channels gray, with this probability.
    runtime: data.image.augmenters.RandomGrayAug
    extends: Augmenter
    constructor: &chance {params: {p: float}}
  HorizontalFlipAug: {doc: "Mirrors the image, with this probability.", runtime: data.image.augmenters.HorizontalFlipAug, extends: Augmenter, constructor: *chance}
  CastAug:
    doc: Converts the elements.
    runtime: data.image.augmenters.CastAug
    extends: Augmenter
    constructor: {params: {typ: DType = float32}}

  DetAugmenter:
    doc: >-
      A step that changes an image and its objects. An object's row is its class, and then its left,
      top, right and bottom edge from 0 to 1. A subclass overrides `apply`.
    runtime: data.image.detection.DetAugmenter
    copyable: true
    extensible: true
    constructor: *described
    methods:
      apply: {doc: The changed image and objects., params: {src: NDArray, label: array}, returns: LabelledImage, call_operator: true, overridable: true}
      dumps: *dumps
  DetBorrowAug:
    doc: A step that leaves the objects as they are.
    runtime: data.image.detection.DetBorrowAug
    extends: DetAugmenter
    constructor: {params: {augmenter: Augmenter}}
  DetRandomSelectAug:
    doc: One of several steps at random or, with the probability `skip_prob`, none.
    runtime: data.image.detection.DetRandomSelectAug
    extends: DetAugmenter
    constructor: {params: {aug_list: many<DetAugmenter>, skip_prob: float = 0}}
  DetHorizontalFlipAug:
    doc: Mirrors the image and its objects, with this probability.
    runtime: data.image.detection.DetHorizontalFlipAug
    extends: DetAugmenter
    constructor: *chance
  DetRandomCropAug:
    doc: A random part of the image, or all of it if no attempt meets the limits.
    runtime: data.image.detection.DetRandomCropAug
    extends: DetAugmenter
    constructor:
      params:
        min_object_covered: {type: float, default: 0.1, doc: The part must hold more than this share of each object that it touches.}
        aspect_ratio_range: many<float> = [0.75, 1.33]
        area_range: many<float> = [0.05, 1]
        min_eject_coverage: {type: float, default: 0.3, doc: An object stays only if the part holds more than this share of it.}
        max_attempts: int = 50
  DetRandomPadAug:
    doc: Puts the image at a random place on a larger canvas.
    runtime: data.image.detection.DetRandomPadAug
    extends: DetAugmenter
    constructor:
      params:
        aspect_ratio_range: many<float> = [0.75, 1.33]
        area_range: many<float> = [1, 3]
        max_attempts: int = 50
        pad_val: many<float> = [128, 128, 128]

functions:
  create_augmenter:
    aliases: [CreateAugmenter]
    doc: The usual steps for classification, which resize, crop, mirror, convert to float32, change the colours and normalize.
    params:
      data_shape: shape
      resize: int = 0
      rand_crop: bool = false
      rand_resize: bool = false
      rand_mirror: bool = false
      mean: ChannelStatistic?
      std: ChannelStatistic?
      brightness: float = 0
      contrast: float = 0
      saturation: float = 0
      hue: float = 0
      pca_noise: float = 0
      rand_gray: float = 0
      inter_method: int = 2
    returns: list<Augmenter>
    runtime: data.image.augmenters.create_augmenter
  create_multi_rand_crop_augmenter:
    aliases: [CreateMultiRandCropAugmenter]
    doc: A random choice among crops. Each setting of `DetRandomCropAug` is given once, or as a list with one for each crop.
    params:
      min_object_covered: many<float> = [0.1]
      aspect_ratio_range: list<any> = [0.75, 1.33]
      area_range: list<any> = [0.05, 1]
      min_eject_coverage: many<float> = [0.3]
      max_attempts: many<int> = [50]
      skip_prob: float = 0
    returns: DetAugmenter
    runtime: data.image.detection.create_multi_rand_crop_augmenter
  create_det_augmenter:
    aliases: [CreateDetAugmenter]
    doc: The usual steps for detection. `rand_crop`, `rand_pad` and `rand_gray` are probabilities.
    params:
      data_shape: shape
      resize: int = 0
      rand_crop: float = 0
      rand_pad: float = 0
      rand_gray: float = 0
      rand_mirror: bool = false
      mean: ChannelStatistic?
      std: ChannelStatistic?
      brightness: float = 0
      contrast: float = 0
      saturation: float = 0
      pca_noise: float = 0
      hue: float = 0
      inter_method: int = 2
      min_object_covered: many<float> = [0.1]
      aspect_ratio_range: list<any> = [0.75, 1.33]
      area_range: list<any> = [0.05, 3]
      min_eject_coverage: many<float> = [0.3]
      max_attempts: many<int> = [50]
      pad_val: many<float> = [127, 127, 127]
    returns: list<DetAugmenter>
    runtime: data.image.detection.create_det_augmenter
