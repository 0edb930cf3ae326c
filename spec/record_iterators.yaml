namespace: io

enums:
  CropEmitMode: {doc: "Which objects stay in a crop: those whose centre is in it, or those that overlap it enough.", values: [center, overlap]}
  FitMode:
    doc: "How an image gets the batch's size: stretched, or with its ratio kept and either shrunk if need be or scaled to fit."
    values: [force, shrink, fit]

objects:
  ImageRecordIter:
    doc: Batches from a record file, whose images several threads decode and augment. Channels come first, and red first.
    runtime: data.image.record_iter.ImageRecordIter
    aliases: [ImageRecordIter_v1]
    extends: DataIter
    copyable: false
    constructor:
      params:
        path_imgrec: path
        data_shape: {type: shape, min: 1}
        batch_size: {type: int, min: 1}
        label_width: {type: int, default: 1, min: 1}
        <<: &common
          path_imgidx: {type: "path?", doc: An index. Without one the file is scanned once.}
          path_imglist: {type: "path?", doc: A list whose labels replace those in the records.}
          shuffle: bool = false
          seed: {type: int, default: 0, doc: "Seeds the order and, without `seed_aug`, the augmentation."}
          seed_aug: int?
          round_batch: {type: bool, default: true, doc: "Fills the last batch from the next epoch, which begins after those images."}
          num_parts: {type: int, default: 1, min: 1}
          part_index: {type: int, default: 0, min: 0}
          preprocess_threads: {type: int, default: 4, min: 1, doc: At most as many as kernels use.}
          prefetch_buffer: {type: int, default: 4, min: 0, doc: The number of batches that are read ahead in a Python program.}
          dtype: DType?
          data_name: string = data
          label_name: string = softmax_label
          resize: {type: int, default: -1, doc: The length that the shorter side gets first.}
          inter_method: {type: int, default: 1, doc: As the `interp` of `image.imresize`.}
          mean_img: {type: "path?", doc: "A saved image to subtract. If the file is missing, the mean of all images is saved there."}
          mean_r: float = 0
          mean_g: float = 0
          mean_b: float = 0
          mean_a: float = 0
          std_r: float = 1
          std_g: float = 1
          std_b: float = 1
          std_a: float = 1
          scale: {type: float, default: 1, doc: Multiplies the normalized image.}
          ignored: {type: "map<string, any>", keywords: true, doc: "Other settings have no effect. Unless they only tune MXNet's reader, they give a warning."}
        rand_crop: {type: bool, default: false, doc: "Crops at a random place, and not in the middle."}
        random_resized_crop: {type: bool, default: false, doc: "Crops a random area and ratio, and resizes that."}
        min_random_area: {type: float, default: 1, min: 0}
        max_random_area: {type: float, default: 1, min: 0}
        min_aspect_ratio: {type: "float?", doc: "Without it, the ratio is at most `max_aspect_ratio` away from 1."}
        max_aspect_ratio: float = 0
        min_crop_size: {type: int, default: -1, doc: "With `max_crop_size`, crops a square of a random side, and resizes that."}
        max_crop_size: int = -1
        min_random_scale: float = 1
        max_random_scale: float = 1
        min_img_size: float = 0
        max_img_size: float = 1e10
        max_rotate_angle: {type: int, default: 0, min: 0}
        rotate: {type: int, default: -1, doc: A fixed angle in degrees.}
        max_shear_ratio: float = 0
        pad: {type: int, default: 0, doc: The pixels of `fill_value` that are added on each side before cropping.}
        fill_value: int = 255
        mirror: bool = false
        rand_mirror: bool = false
        brightness: float = 0
        contrast: float = 0
        saturation: float = 0
        pca_noise: float = 0
        random_h: {type: int, default: 0, doc: "The largest shift of the hue, which goes up to 180."}
        random_s: int = 0
        random_l: int = 0
        max_random_contrast: float = 0
        max_random_illumination: float = 0
  ImageRecordUInt8Iter:
    doc: Gives the pixels as uint8, without normalizing them.
    runtime: data.image.record_iter.ImageRecordUInt8Iter
    aliases: [ImageRecordUInt8Iter_v1]
    extends: ImageRecordIter
    constructor: {inherits: true}
  ImageRecordInt8Iter:
    doc: Gives the pixels less the rounded means, as int8.
    runtime: data.image.record_iter.ImageRecordInt8Iter
    extends: ImageRecordIter
    constructor: {inherits: true}

  ImageDetRecordIter:
    doc: >-
      Like `ImageRecordIter`, for images with objects. A label in a batch is the image's channels,
      height and width, the length of the stored label, that label, and padding.
    runtime: data.image.record_iter.ImageDetRecordIter
    extends: DataIter
    copyable: false
    constructor:
      params:
        path_imgrec: path
        data_shape: {type: shape, min: 1}
        batch_size: {type: int, min: 1}
        label_width: {type: int, default: -1, doc: "The length of every stored label, if they have one length."}
        <<: *common
        label_pad_width: {type: int, default: 0, doc: By default the length of the longest label.}
        label_pad_value: float = -1
        resize_mode: FitMode = force
        rand_mirror_prob: float = 0
        rand_pad_prob: float = 0
        max_pad_scale: float = 1
        fill_value: int = 127
        rand_crop_prob: float = 0
        num_crop_sampler: {type: int, default: 1, min: 1, max: 1000, doc: Each limit of a crop is given once or this many times.}
        min_crop_scales: many<float> = [0]
        max_crop_scales: many<float> = [1]
        min_crop_aspect_ratios: many<float> = [1]
        max_crop_aspect_ratios: many<float> = [1]
        min_crop_overlaps: many<float> = [0]
        max_crop_overlaps: many<float> = [1]
        min_crop_sample_coverages: many<float> = [0]
        max_crop_sample_coverages: many<float> = [1]
        min_crop_object_coverages: many<float> = [0]
        max_crop_object_coverages: many<float> = [1]
        max_crop_trials: many<int> = [25]
        crop_emit_mode: CropEmitMode = center
        emit_overlap_thresh: float = 0.3
        random_hue_prob: float = 0
        max_random_hue: int = 0
        random_saturation_prob: float = 0
        max_random_saturation: int = 0
        random_illumination_prob: float = 0
        max_random_illumination: int = 0
        random_contrast_prob: float = 0
        max_random_contrast: float = 0
