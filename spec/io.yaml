namespace: io
namespaces:
  io: {doc: Batches of data and the iterators that yield them., python_submodules: [io, utils]}

enums:
  LastBatch:
    doc: "How to handle a last batch that is too small: filled from the start, dropped, or kept for the next epoch."
    values: [pad, discard, roll_over]

records:
  NamedShape: {doc: A name and its shape., fields: {name: string, shape: shape}}

unions:
  InputDesc: {doc: "An input's description, or just its name and shape.", of: [DataDesc, NamedShape]}
  Samples:
    doc: One array of samples, several in order, or several by name.
    of: [NDArray, array, list<ArrayLike>, "map<string, ArrayLike>"]

objects:
  DataDesc:
    doc: Describes an input. The `N` of its layout marks the axis of the samples.
    runtime: data.batch.DataDesc
    copyable: true
    constructor: {params: {name: string, shape: shape, dtype: DType = float32, layout: string = NCHW}}
    properties:
      name: {type: string, doc: The name of the graph's argument.}
      shape: {type: shape, doc: The shape of a whole batch.}
      dtype: {type: DType, doc: The type of the elements.}
      layout: {type: string, doc: "One letter for each axis, in row-major order."}
    methods:
      get_batch_axis:
        static: true
        doc: "The row-major position of `N` in a layout, counted from 0; -1 if it has none, and 0 without a layout."
        params: {layout: "string?"}
        returns: int
      get_list:
        static: true
        doc: Descriptions from names with shapes, and the dtypes of those names.
        params: {shapes: list<NamedShape>, dtypes: "map<string, DType>?"}
        returns: list<DataDesc>

  DataBatch:
    doc: The inputs and labels of one step.
    runtime: data.batch.DataBatch
    copyable: true
    constructor:
      params:
        data: {type: list<NDArray>, mismatch: assertion}
        label: {type: "list<NDArray>?", mismatch: assertion}
        pad: {type: "int?", min: 0}
        index: any?
        bucket_key: Key?
        provide_data: list<InputDesc>?
        provide_label: list<InputDesc>?
    properties:
      data: {type: list<NDArray>, live: true, doc: One array for each input.}
      label: {type: "list<NDArray>?", live: true, doc: One array for each label.}
      pad: {type: "int?", settable: true, doc: The number of padding samples at the end.}
      index: {type: "any?", typing: dynamic, settable: true, doc: Whatever the iterator uses to identify the samples.}
      bucket_key: {type: "Key?", settable: true, doc: The bucket that a BucketingModule switches to.}
      provide_data: {type: "list<DataDesc>?", live: true, doc: The inputs of that bucket.}
      provide_label: {type: "list<DataDesc>?", live: true, doc: The labels of that bucket.}

  DataIter:
    doc: The base of all iterators. A subclass overrides `next` and `reset`, and describes its inputs.
    runtime: data.batch.DataIter
    copyable: true
    extensible: true
    constructor: {params: {batch_size: {type: int, default: 0, min: 0}}}
    properties:
      batch_size: {type: int, settable: true, doc: The number of samples in a batch.}
      provide_data: {type: list<InputDesc>, overridable: true, live: true, doc: The inputs of a batch.}
      provide_label: {type: "list<InputDesc>?", overridable: true, live: true, doc: The labels of a batch.}
    methods:
      next: {doc: "The next batch, or none at the end of an epoch.", returns: "DataBatch?", overridable: true, mutates: true}
      reset: {doc: Starts a new epoch., overridable: true, mutates: true}

  NDArrayIter:
    doc: Batches from arrays in memory, whose first row-major axis indexes the samples.
    runtime: data.arrays.NDArrayIter
    extends: DataIter
    constructor:
      params:
        data: Samples
        label: Samples?
        batch_size: {type: int, default: 1, min: 1}
        shuffle: bool = false
        last_batch_handle: LastBatch = pad
        data_name: string = data
        label_name: string = softmax_label
        num_parts: &parts {type: int, default: 1, min: 1, doc: "Splits the samples into this many shards of equal length, one for each worker."}
        part_index: &part {type: int, default: 0, min: 0, doc: "The part to read, counted from 0 as ranks are."}
        layout: {type: string, default: NCHW, doc: Its `N` marks another row-major axis of the data as that of the samples.}
    attributes: [shuffle, last_batch_handle]
    properties:
      num_data: {type: int, doc: The number of samples.}
      idx: {type: array, runtime: order, doc: "The samples of this epoch in order, counted from 0."}
      named_data: {type: "map<string, NDArray>", support: true, doc: The arrays of data.}
      named_label: {type: "map<string, NDArray>", support: true, doc: The arrays of labels.}
    methods:
      hard_reset: {doc: "Starts a new epoch, and drops the samples that the last one kept for it.", mutates: true}

  CSVIter:
    doc: Batches from CSV files with one sample in each row. Headings and blank lines are skipped.
    runtime: data.tables.CSVIter
    copyable: false
    extends: DataIter
    constructor:
      params:
        data_csv: {type: path, doc: "A file, or a folder whose files are read in the order of their names."}
        data_shape: {type: shape, min: 1, doc: The shape of one sample.}
        batch_size: {type: int, min: 1}
        label_csv: {type: "path?", doc: Without it every label is 0.}
        label_shape: {type: shape, default: [1], min: 1}
        round_batch: {type: bool, default: true, doc: "Fills the last batch from the start, and begins the next epoch after those rows."}
        dtype: DType = float32
        data_name: string = data
        label_name: string = softmax_label
        prefetch_buffer: {type: int, default: 4, doc: "The number of batches to prefetch, if the table has spilled to disk."}
        num_parts: *parts
        part_index: *part

  MNISTIter:
    doc: Batches from IDX files, gzipped or not. Pixels are divided by 256; a partial last batch is dropped.
    runtime: data.mnist.MNISTIter
    extends: DataIter
    constructor:
      params:
        image: path = ./train-images-idx3-ubyte
        label: path = ./train-labels-idx1-ubyte
        batch_size: {type: int, default: 128, min: 1}
        shuffle: {type: bool, default: true, doc: "Shuffles once, by `seed`."}
        flat: {type: bool, default: false, doc: Gives each image as one vector.}
        seed: {type: int, default: 0, min: 0}
        silent: {type: bool, default: false, doc: Does not log what was read.}
        input_shape: {type: "shape?", doc: Images with a different number of pixels are an error. `flat` decides the batches' shape.}
        data_shape: {type: "shape?", doc: The same as `input_shape`.}
        data_name: string = data
        label_name: string = softmax_label
        num_parts: *parts
        part_index: *part

functions:
  seed_shuffles:
    doc: Lets a language's own generator seed the shuffles, in a program that has not called `random.seed`.
    params: {seed_state: {type: int, min: 0}}
    typing: dynamic
    support: true
    runtime: data.shuffling.seed_by_host
