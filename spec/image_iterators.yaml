namespace: image

records:
  EncodedSample: {doc: A label and the contents of an image file., fields: {label: RecordLabel, content: bytes}}

objects:
  BaseImageIter:
    doc: The steps from an image file or a record to a batch, each of which a subclass can override.
    runtime: data.image.iterators.BaseImageIter
    extends: DataIter
    copyable: false
    properties:
      data_shape: {type: shape, doc: The shape of one image in a batch.}
      num_image: {type: int, doc: The number of images in an epoch.}
      shuffle: {type: bool, settable: true, doc: Whether each epoch has a new order.}
    methods:
      hard_reset: {doc: "Starts a new epoch, and drops the samples that the last one kept for it.", mutates: true}
      next_sample: {doc: "The next label and encoded image, or none at the end of an epoch.", returns: "EncodedSample?", overridable: true, mutates: true}
      read_image: {doc: The contents of a file below `path_root`., params: {fname: path}, returns: bytes, overridable: true}
      imdecode: {doc: Decodes an image., params: {s: bytes}, returns: NDArray, overridable: true}
      check_data_shape: {doc: Refuses a shape that is not three channels of pixels., params: {data_shape: shape}, overridable: true}
      check_valid_image: {doc: Refuses an image without pixels., params: {data: NDArray}, overridable: true}
      postprocess_data: {doc: Puts an augmented image's channels first., params: {datum: NDArray}, returns: NDArray, overridable: true}

  ImageIter:
    doc: Batches of augmented images, from a record file or from a list of image files.
    runtime: data.image.iterators.ImageIter
    extends: BaseImageIter
    extensible: true
    constructor:
      params:
        batch_size: {type: int, min: 1}
        data_shape: {type: shape, min: 1}
        label_width: {type: int, default: 1, min: 1}
        path_imgrec: path?
        path_imglist: &listing {type: "path?", doc: "A file with an id, labels and a file's name on each line, between tabs."}
        path_root: &root {type: "path?", doc: The folder that the listed names are relative to.}
        path_imgidx: path?
        shuffle: bool = false
        part_index: {type: int, default: 0, min: 0}
        num_parts: {type: int, default: 1, min: 1}
        aug_list: list<AugmenterLike>?
        imglist: &entries {type: "list<list<any>>?", doc: "For each image, its labels and then its file's name."}
        data_name: string = data
        label_name: string = softmax_label
        dtype: {type: DType, default: float32, doc: "Has no effect, since batches are float32."}
        last_batch_handle: LastBatch = pad
        settings: {type: "map<string, any>", keywords: true, doc: "For `create_augmenter`, if there is no `aug_list`."}
    properties:
      label_width: {type: int, doc: The number of labels of an image.}
      auglist: {type: list<Augmenter>, live: true, doc: The steps that each image goes through.}
    methods:
      augmentation_transform: {doc: Applies all steps., params: {data: NDArray}, returns: NDArray, overridable: true}

  ImageDetIter:
    doc: >-
      Batches of augmented images and their objects, padded with rows of -1. A stored label is the
      width of its header, the width of an object, the rest of the header, and the objects.
    runtime: data.image.iterators.ImageDetIter
    extends: BaseImageIter
    extensible: true
    constructor:
      params:
        batch_size: {type: int, min: 1}
        data_shape: {type: shape, min: 1}
        path_imgrec: path?
        path_imglist: *listing
        path_root: *root
        path_imgidx: path?
        shuffle: bool = false
        part_index: {type: int, default: 0, min: 0}
        num_parts: {type: int, default: 1, min: 1}
        aug_list: list<DetAugmenter>?
        imglist: *entries
        data_name: string = data
        label_name: string = label
        last_batch_handle: LastBatch = pad
        settings: {type: "map<string, any>", keywords: true, doc: "For `create_det_augmenter`, if there is no `aug_list`."}
    properties:
      label_shape: {type: shape, doc: The most objects in an image and the width of each.}
      auglist: {type: list<DetAugmenter>, live: true, doc: The steps that each image goes through.}
    methods:
      augmentation_transform: {doc: Applies all steps., params: {data: NDArray, label: array}, returns: LabelledImage, overridable: true}
      check_label_shape: {doc: Refuses a shape that the labels do not fit., params: {label_shape: shape}}
      reshape: {doc: Changes the shape of an image or of its label in the batches., params: {data_shape: "shape?", label_shape: "shape?"}, mutates: true}
      sync_label_shape:
        doc: Gives both iterators the larger of their label shapes, and returns the other one.
        params: {it: ImageDetIter, verbose: bool = false}
        returns: ImageDetIter
        mutates: true
