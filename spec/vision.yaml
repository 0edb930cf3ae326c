namespace: gluon.data.vision
namespaces:
  gluon.data.vision:
    doc: Datasets of images. A sample is an image, with its channels last, and a label.
    python_submodules: [datasets]

objects:
  PublishedDataset:
    doc: A well-known dataset in memory. Files that its folder lacks are downloaded.
    runtime: data.gluon.stored.PublishedDataset
    extends: Dataset
    properties:
      images: {type: NDArray, settable: true, aliases: [_data], doc: "All images, as uint8."}
      labels: {type: array, settable: true, aliases: [_label], doc: "All labels, as int32."}
  MNIST:
    doc: Handwritten digits of 28 x 28 pixels, from IDX files.
    runtime: data.gluon.stored.MNIST
    extends: PublishedDataset
    extensible: true
    constructor:
      params:
        root: &root {type: "path?", doc: "By default a folder in `datasets`, below `MXNET_HOME` or `~/.mxnet`."}
        train: bool = true
        transform: SampleFunction?
  FashionMNIST: {doc: "Ten kinds of clothes, in MNIST's form.", runtime: data.gluon.stored.FashionMNIST, extends: MNIST, constructor: {inherits: true}}
  CIFAR10:
    doc: Colour images of 32 x 32 pixels in ten classes, from the binary version.
    runtime: data.gluon.stored.CIFAR10
    extends: PublishedDataset
    extensible: true
    constructor: {params: {root: *root, train: bool = true, transform: "SampleFunction?"}}
  CIFAR100:
    doc: Like CIFAR10, in 20 classes or with `fine_label` in 100.
    runtime: data.gluon.stored.CIFAR100
    extends: CIFAR10
    constructor: {params: {root: *root, fine_label: bool = false, train: bool = true, transform: "SampleFunction?"}}
  ImageRecordDataset:
    doc: The images of a record file.
    runtime: data.gluon.stored.ImageRecordDataset
    extends: RecordFileDataset
    constructor:
      params:
        filename: path
        flag: &flag {type: int, default: 1, doc: "0 gives one gray channel, and 1 three channels."}
        transform: SampleFunction?
    properties:
      flag: &decoding {type: int, settable: true, aliases: [_flag], doc: Whether images are decoded in colour.}
  ImageFolderDataset:
    doc: The JPEG and PNG files in the folders below `root`. Each folder is a class, numbered from 0 in the order of their names.
    runtime: data.gluon.stored.ImageFolderDataset
    extends: Dataset
    constructor: {params: {root: path, flag: *flag, transform: "SampleFunction?"}}
    properties:
      flag: *decoding
      root: {type: string, settable: true, aliases: [_root], doc: The folder that was listed.}
      synsets: {type: list<string>, live: true, doc: The name of each class.}
      items: {type: list<LabelledFile>, live: true, doc: The file and the class of each sample.}

records:
  LabelledFile: {doc: An image file and its class., fields: {file: string, label: int}}
