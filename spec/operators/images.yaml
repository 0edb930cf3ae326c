enums:
  UpSamplingType:
    doc: Whether pixels are repeated, or interpolated with a bilinear weight.
    values: [nearest, bilinear]
  UpSamplingJoin:
    doc: How several enlarged inputs are combined.
    values: [concat, sum]
  ResizeMode:
    doc: "What determines the new size: the settings, another input, or the nearest even or odd size."
    values: [size, odd_scale, like, to_even_down, to_even_up, to_odd_down, to_odd_up]
  GridTransform:
    doc: Whether a grid comes from an affine transform for each sample, or from an optical flow in pixels.
    values: [affine, warp]
  SpatialTransform:
    doc: The kind of transform in SpatialTransformer.
    values: [affine]
  SamplerType:
    doc: How SpatialTransformer interpolates between pixels.
    values: [bilinear]

operators:
  UpSampling:
    doc: >-
      Images enlarged by the factor scale. The nearest kind takes any number of inputs, and brings
      all to the size of the first. The bilinear kind takes data and a weight.
    inputs: [{name: data, variadic: true}]
    params:
      scale: {type: int, min: 1}
      num_filter: {type: int, default: 0, doc: "The number of channels, which MXNet needs for bilinear."}
      sample_type: UpSamplingType
      multi_input_mode: UpSamplingJoin = concat
      workspace: {type: int, default: 512, doc: A hint to MXNet's back ends. No result depends on it.}
    count_param: num_args
    kernel: vision.resizing.UpSampling
    onnx: images.up_sampling
    example: {data: [[[[[1, 2]]]]], scale: 2, sample_type: nearest, result: [[[[1, 1, 2, 2], [1, 1, 2, 2]]]]}

  _contrib_BilinearResize2D:
    doc: Images resized by bilinear interpolation. Height and width are row-major.
    inputs: [data, {name: like, when: {mode: like}}]
    params:
      height: {type: int, default: 1, min: 1}
      width: {type: int, default: 1, min: 1}
      scale_height: {type: "float?", doc: Replaces height.}
      scale_width: {type: "float?", doc: Replaces width.}
      mode: ResizeMode = size
      align_corners: {type: bool, default: true, doc: "Match the centers of the corner pixels, and not their outer edges."}
    kernel: vision.resizing.BilinearResize
    onnx: images.bilinear_resize
    example: {data: [[[[1, 3]]]], width: 3, result: [[[[1, 2, 3]]]]}

  _contrib_AdaptiveAvgPooling2D:
    doc: Images resized by average pooling, where each output pixel is the mean of the input pixels that it overlaps.
    inputs: [data]
    params:
      output_size: {type: shape, default: [], doc: "One size for both axes, or two; by default 1."}
    kernel: vision.resizing.AdaptiveAvgPooling
    onnx: images.adaptive_average
    example: {data: [[[[1, 3, 5]]]], output_size: [1, 2], result: [[[[2, 4]]]]}

  GridGenerator:
    doc: For each pixel, the x and y from -1 to 1 at which BilinearSampler should read.
    inputs: [data]
    params:
      transform_type: GridTransform
      target_shape: shape = [0, 0]
    kernel: vision.warping.GridGenerator
    onnx: warping.grid_generator
    example: {data: [[1, 0, 0, 0, 1, 0]], transform_type: affine, target_shape: [2, 2], result: [[[[-1, 1], [-1, 1]], [[-1, -1], [1, 1]]]]}

  BilinearSampler:
    doc: Images sampled at the x and y of a grid, where -1 and 1 are the edges, with zeros outside.
    inputs: [data, grid]
    params:
      cudnn_off: {type: "bool?", doc: A hint to MXNet's back ends. No result depends on it.}
    kernel: vision.warping.BilinearSampler
    onnx: warping.bilinear_sampler
    example: {data: [[[[1, 3]]]], grid: [[[[0]], [[0]]]], result: [[[[2]]]]}

  SpatialTransformer:
    doc: Images sampled at the grid given by the affine transforms in loc.
    inputs: [data, loc]
    params:
      target_shape: shape = [0, 0]
      transform_type: SpatialTransform
      sampler_type: SamplerType
      cudnn_off: {type: "bool?", doc: A hint to MXNet's back ends. No result depends on it.}
    kernel: vision.warping.SpatialTransformer
    onnx: warping.spatial_transformer
    example: {data: [[[[1, 2], [3, 4]]]], loc: [[-1, 0, 0, 0, 1, 0]], target_shape: [2, 2], transform_type: affine, sampler_type: bilinear, result: [[[[2, 1], [4, 3]]]]}

  im2col:
    doc: The elements of each sliding window as a column, in (batch, channel and kernel element, window).
    inputs: [data]
    params:
      kernel: &kernel {type: shape, doc: The size of a window on each spatial axis.}
      stride: &stride {type: shape, default: [], doc: The step between windows; by default 1.}
      dilate: &dilate {type: shape, default: [], doc: The step within a window; by default 1.}
      pad: &pad {type: shape, default: [], doc: The padding on both sides; by default 0.}
    kernel: vision.patches.Im2Col
    onnx: windows.im2col
    example: {data: [[[1, 2, 3]]], kernel: [2], result: [[[1, 2], [2, 3]]]}

  col2im:
    doc: The adjoint of im2col, which adds each column to the window that im2col would read it from.
    inputs: [data]
    params:
      output_size: shape
      kernel: *kernel
      stride: *stride
      dilate: *dilate
      pad: *pad
    kernel: vision.patches.Col2Im
    example: {data: [[[1, 2], [2, 3]]], output_size: [3], kernel: [2], result: [[[1, 4, 3]]]}

  Correlation:
    doc: >-
      The mean product of each patch of data1 with the nearby ones of data2, one channel for each
      shift.
    inputs: [data1, data2]
    params:
      kernel_size: {type: int, default: 1, min: 1, doc: An odd number.}
      max_displacement: {type: int, default: 1, min: 0}
      stride1: {type: int, default: 1, min: 1, doc: The step between patches.}
      stride2: {type: int, default: 1, min: 1, doc: The step between shifts.}
      pad_size: {type: int, default: 0, min: 0}
      is_multiply: {type: bool, default: true, doc: "If false, take absolute differences."}
    kernel: vision.patches.Correlation
    onnx: windows.correlation
    example: {data1: [[[[2]]]], data2: [[[[3]]]], max_displacement: 0, result: [[[[6]]]]}

  _contrib_DeformableConvolution:
    doc: Convolution in two dimensions, in which each kernel element is displaced vertically and horizontally by offset.
    inputs: [data, offset, weight, {name: bias, unless: no_bias}]
    params:
      kernel: *kernel
      stride: *stride
      dilate: *dilate
      pad: *pad
      num_filter: {type: int, min: 1}
      num_group: {type: int, default: 1, min: 1}
      num_deformable_group: {type: int, default: 1, min: 1, doc: The groups of channels with offsets of their own.}
      workspace: {type: int, default: 1024, doc: A hint to MXNet's back ends. No result depends on it.}
      no_bias: bool = false
      layout: Layout?
    kernel: vision.warping.DeformableConvolution
    onnx: warping.deformable_convolution
    example: {data: [[[[1, 3]]]], offset: [[[[0, 0]], [[0.5, -1]]]], weight: [[[[1]]]], bias: [0], kernel: [1, 1], num_filter: 1, result: [[[[2, 1]]]]}

  _contrib_ModulatedDeformableConvolution:
    doc: Convolution in two dimensions, in which each kernel element is displaced by offset and weighted by mask.
    inputs: [data, offset, mask, weight, {name: bias, unless: no_bias}]
    params:
      kernel: *kernel
      stride: *stride
      dilate: *dilate
      pad: *pad
      num_filter: {type: int, min: 1}
      num_group: {type: int, default: 1, min: 1}
      num_deformable_group: {type: int, default: 1, min: 1, doc: The groups of channels with offsets of their own.}
      workspace: {type: int, default: 1024, doc: A hint to MXNet's back ends. No result depends on it.}
      no_bias: bool = false
      im2col_step: {type: int, default: 64, doc: A hint to MXNet's back ends. No result depends on it.}
      layout: Layout?
    kernel: vision.warping.ModulatedDeformableConvolution
    onnx: warping.deformable_convolution
    example: {data: [[[[1, 3]]]], offset: [[[[0, 0]], [[0.5, -1]]]], mask: [[[[2, 1]]]], weight: [[[[1]]]], bias: [0], kernel: [1, 1], num_filter: 1, result: [[[[4, 1]]]]}
