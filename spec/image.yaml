namespace: image
namespaces:
  image:
    doc: Reading, changing and iterating over images. An image's row-major axes are height, width and channel, and a size is a width and a height.
    aliases: [img]
    python_submodules: [image, detection]

records:
  ImageSize: {doc: A size in pixels., fields: {width: int, height: int}}
  CropBox: {doc: "A part of an image, by its top left corner, counted from 0, and its size.", fields: {x: int, y: int, width: int, height: int}}
  CroppedImage: {doc: An image and the part of another that it shows., fields: {image: NDArray, box: CropBox}}

unions:
  EncodedImage: {doc: The contents of an image file., of: [bytes, NDArray, array]}
  PixelValues: {doc: One number or an array of them., of: [NDArray, float, array]}

functions:
  imread:
    doc: Reads an image file. Its EXIF orientation is ignored.
    params:
      filename: path
      flag: &flag {type: int, default: 1, doc: "0 gives one gray channel, and any other value three channels."}
      to_rgb: &to_rgb {type: bool, default: true, doc: "Puts red first, and otherwise blue."}
      out: NDArray?
    returns: NDArray
    runtime: data.image.functions.imread
  imdecode:
    doc: Decodes the contents of an image file.
    params: {buf: {type: EncodedImage, mismatch: value}, flag: *flag, to_rgb: *to_rgb, out: "NDArray?"}
    returns: NDArray
    runtime: data.image.functions.imdecode
  imresize:
    doc: The image at another size.
    params:
      src: NDArray
      w: int
      h: int
      interp: {type: int, default: 1, doc: "0 is nearest, 1 linear, 2 cubic, 3 by area, 4 Lanczos, 9 chosen by the sizes, and 10 at random."}
      out: NDArray?
    returns: NDArray
    runtime: data.image.functions.imresize
  interpolation_for:
    aliases: [_get_interp_method]
    doc: The method from 0 to 4 that an `interp` stands for, given the old height and width and the new ones.
    params: {interp: int, sizes: "list<int> = []"}
    returns: int
    runtime: data.image.functions.interpolation_for
  copy_make_border:
    aliases: [copyMakeBorder]
    doc: The image with a border around it.
    params:
      src: NDArray
      top: &border {type: int, min: 0}
      bot: *border
      left: *border
      right: *border
      type: {type: int, default: 0, doc: "0 is constant, 1 repeats the edge, 2 mirrors, 3 wraps around, and 4 mirrors without the edge."}
      value: float = 0
      values: {type: many<float>, default: [], doc: A constant for each channel.}
      out: NDArray?
    returns: NDArray
    runtime: data.image.functions.copy_make_border
  scale_down:
    doc: Shrinks `size`, keeping its ratio, until it fits into `src_size`.
    params: {src_size: list<int>, size: list<int>}
    returns: ImageSize
    runtime: data.image.functions.scale_down
  resize_short:
    doc: Resizes the image, keeping its ratio, so that its shorter side has this length.
    params: {src: NDArray, size: int, interp: int = 2}
    returns: NDArray
    runtime: data.image.functions.resize_short
  fixed_crop:
    doc: A part of the image, resized if a size is given.
    params: {src: NDArray, x0: int, y0: int, w: int, h: int, size: "list<int>?", interp: int = 2}
    returns: NDArray
    runtime: data.image.functions.fixed_crop
  random_crop:
    doc: A part of this size at a random place. From a smaller image, a part of that ratio is enlarged.
    params: &cropping {src: NDArray, size: list<int>, interp: int = 2}
    returns: CroppedImage
    spread: true
    runtime: data.image.functions.random_crop
  center_crop:
    doc: Like `random_crop`, in the middle.
    params: *cropping
    returns: CroppedImage
    spread: true
    runtime: data.image.functions.center_crop
  random_size_crop:
    doc: A part of a random area and ratio, resized.
    params:
      src: NDArray
      size: list<int>
      area: {type: many<float>, doc: "The least share of the image's area and, by default 1, the most."}
      ratio: {type: list<float>, doc: The least and the most width for a height of 1.}
      interp: int = 2
    returns: CroppedImage
    spread: true
    runtime: data.image.functions.random_size_crop
  color_normalize:
    doc: A new image, with `mean` subtracted and divided by `std`.
    params: {src: NDArray, mean: "PixelValues?", std: "PixelValues?"}
    returns: NDArray
    runtime: data.image.functions.color_normalize
  imrotate:
    doc: Rotates a float32 image or batch, with its channels first, counterclockwise.
    params:
      src: NDArray
      rotation_degrees: {type: PixelValues, doc: "One angle, or one for each image of a batch."}
      zoom_in: &zoom_in {type: bool, default: false, doc: Enlarges it until no corner is empty.}
      zoom_out: &zoom_out {type: bool, default: false, doc: Shrinks it until all of it is visible.}
    returns: NDArray
    runtime: data.image.functions.imrotate
  random_rotate:
    doc: Rotates each image by a random angle between two limits.
    params: {src: NDArray, angle_limits: list<float>, zoom_in: *zoom_in, zoom_out: *zoom_out}
    returns: NDArray
    runtime: data.image.functions.random_rotate
