namespace: io

objects:
  LibSVMIter:
    doc: Batches of csr rows from a LibSVM file, whose columns count from 0 in every language.
    runtime: data.libsvm.LibSVMIter
    extends: DataIter
    copyable: false
    constructor:
      params:
        data_libsvm: {type: path, doc: "A file, or a folder whose files are read in the order of their names."}
        data_shape: {type: shape, min: 1, doc: The number of columns.}
        batch_size: {type: int, min: 1}
        label_libsvm: {type: "path?", doc: A file whose rows replace the labels.}
        label_shape: {type: shape, default: [1], min: 1}
        round_batch: {type: bool, default: true, doc: Begins the next epoch after the rows that filled the last batch.}
        dtype: DType = float32
        data_name: string = data
        label_name: string = softmax_label
        prefetch_buffer: {type: int, default: 4, doc: "Has no effect, since the rows are in memory."}
        num_parts: {type: int, default: 1, min: 1}
        part_index: {type: int, default: 0, min: 0}
  ResizeIter:
    doc: Epochs of exactly `size` batches, for which another iterator is restarted whenever it ends.
    runtime: data.wrappers.ResizeIter
    extends: DataIter
    constructor:
      params:
        data_iter: DataIter
        size: {type: int, min: 0}
        reset_internal: {type: bool, default: true, doc: Whether a new epoch restarts the other iterator too.}
  PrefetchingIter:
    doc: Joins the batches of several iterators. In a Python program, a thread for each reads one batch ahead.
    runtime: data.wrappers.PrefetchingIter
    extends: DataIter
    copyable: false
    constructor:
      params:
        iters: many<DataIter>
        rename_data: {type: "list<map<string, string>>?", doc: "For each iterator, the new name of each input."}
        rename_label: list<map<string, string>>?
  DataLoaderIter:
    doc: A loader of data and labels as an iterator with named inputs. A last batch that is too small is padded with zeros.
    runtime: data.wrappers.DataLoaderIter
    extends: DataIter
    constructor: {params: {loader: DataLoader, data_name: string = data, label_name: string = softmax_label, dtype: DType = float32}}
