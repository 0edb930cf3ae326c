namespaces:
  nd.image: {doc: "Operators on images, whose row-major axes are height, width and channel."}
  sym.image: {doc: "Operators on images in graphs, whose row-major axes are height, width and channel."}

operators:
  _image_to_tensor:
    doc: An image or a batch with its channels first, divided by 255 into float32.
    inputs: [data]
    kernel: vision.image.ToTensor
    onnx: images.to_tensor
    example: {data: [[[0], [255]]], result: [[[0, 1]]]}
  _image_normalize:
    doc: Each channel less its mean and divided by its deviation, for an image or a batch with its channels first.
    inputs: [data]
    params: {mean: "many<float> = [0]", std: "many<float> = [1]"}
    kernel: vision.image.Normalize
    onnx: images.normalize
    example: {data: [[[3, 5]]], mean: [1], std: [2], result: [[[1, 2]]]}
  _image_resize:
    doc: An image or a batch at another size. It has no gradient.
    inputs: [data]
    params:
      size: {type: many<int>, default: [], doc: "One side, or a width and a height."}
      keep_ratio: {type: bool, default: false, doc: Makes a single size that of the shorter side.}
      interp: {type: int, default: 1, doc: "0 is nearest, 1 linear, 2 cubic, 3 by area and 4 Lanczos."}
    kernel: vision.image.Resize
    onnx: images.resize
    through_host: true
    example: {data: [[[0], [4]]], size: [4, 1], result: [[[0], [1], [3], [4]]]}
  _image_crop:
    doc: A part of an image or a batch. Its corner is counted from 0.
    inputs: [data]
    params: {x: int, y: int, width: int, height: int}
    kernel: vision.image.Crop
    onnx: images.crop
    example: {data: [[[1], [2]], [[3], [4]]], x: 1, y: 0, width: 1, height: 2, result: [[[2]], [[4]]]}
  _image_flip_left_right:
    doc: The mirrored image.
    inputs: [data]
    kernel: vision.image.FlipLeftRight
    onnx: images.flip
    example: {data: [[[1], [2]]], result: [[[2], [1]]]}
  _image_flip_top_bottom:
    doc: The image upside down.
    inputs: [data]
    kernel: vision.image.FlipTopBottom
    onnx: images.flip
    example: {data: [[[1]], [[2]]], result: [[[2]], [[1]]]}
  _image_random_flip_left_right:
    doc: The image, which half of the time is mirrored.
    inputs: [data]
    kernel: vision.image.RandomFlipLeftRight
    example: {data: [[[1]], [[2]]], result: [[[1]], [[2]]]}
  _image_random_flip_top_bottom:
    doc: The image, which half of the time is upside down.
    inputs: [data]
    kernel: vision.image.RandomFlipTopBottom
    example: {data: [[[1], [2]]], result: [[[1], [2]]]}
  _image_random_brightness:
    doc: The image times a random factor.
    inputs: [data]
    params: &factors {min_factor: {type: float, min: 0}, max_factor: {type: float, min: 0}}
    kernel: vision.image.RandomBrightness
    through_host: true
    example: {data: [[[1], [2]]], min_factor: 2, max_factor: 2, result: [[[2], [4]]]}
  _image_random_contrast:
    doc: The image, with its distance from its mean gray multiplied by a random factor.
    inputs: [data]
    params: *factors
    kernel: vision.image.RandomContrast
    through_host: true
    example: {data: [[[1], [3]]], min_factor: 2, max_factor: 2, result: [[[0], [4]]]}
  _image_random_saturation:
    doc: The image, with each pixel's distance from its gray multiplied by a random factor.
    inputs: [data]
    params: *factors
    kernel: vision.image.RandomSaturation
    through_host: true
    example: {data: [[[0, 0, 250]]], min_factor: 0, max_factor: 0, result: [[[28.5, 28.5, 28.5]]]}
  _image_random_hue:
    doc: An image of values up to 255, with its hue turned by a random share of a circle.
    inputs: [data]
    params: *factors
    kernel: vision.image.RandomHue
    through_host: true
    example: {data: [[[255, 0, 0]]], min_factor: 0.5, max_factor: 0.5, result: [[[0, 255, 255]]]}
  _image_random_color_jitter:
    doc: The image with its brightness, contrast, saturation and hue each changed by at most this much, in a random order.
    inputs: [data]
    params: {brightness: float, contrast: float, saturation: float, hue: float}
    kernel: vision.image.RandomColorJitter
    through_host: true
    example: {data: [[[1], [2]]], brightness: 0, contrast: 0, saturation: 0, hue: 0, result: [[[1], [2]]]}
  _image_adjust_lighting:
    doc: The image plus the three principal components of ImageNet's colours, weighted by alpha.
    inputs: [data]
    params: {alpha: list<float>}
    kernel: vision.image.AdjustLighting
    through_host: true
    example: {data: [[[40, 40, 40]]], alpha: [1, 0, 0], result: [[[8.52645, 7.788832, 7.633544]]]}
  _image_random_lighting:
    doc: Like `adjust_lighting`, with weights from a normal distribution.
    inputs: [data]
    params: {alpha_std: float = 0.05}
    kernel: vision.image.RandomLighting
    through_host: true
    example: {data: [[[1, 2, 3]]], alpha_std: 0, result: [[[1, 2, 3]]]}
