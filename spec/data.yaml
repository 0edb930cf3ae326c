namespace: gluon.data
namespaces:
  gluon.data: {doc: "Datasets, and the loader that makes batches of their samples."}

enums:
  Remainder:
    doc: "How to handle a last batch that is too small: used, dropped, or put before the next epoch."
    values: [keep, discard, rollover]

callbacks:
  SampleFunction: {doc: Changes a sample. Python passes its fields as separate arguments., params: {sample: any}, returns: any}
  ValueFunction: {doc: Computes one value from another., params: {value: any}, returns: any}
  FieldsFunction: {doc: Changes the fields of a sample., params: {fields: list<NDArray>}, returns: list<NDArray>}
  FieldsTest: {doc: Says whether to keep a sample., params: {fields: list<NDArray>}, returns: bool}

unions:
  Column: {doc: One field of every sample., of: [NDArray, array, Dataset, list<any>]}

objects:
  Dataset:
    doc: Samples by position. A subclass gives their number and each of them.
    runtime: data.gluon.datasets.Dataset
    copyable: true
    helpers:
      - data.gluon.datasets.Listed
      - data.gluon.datasets.Derived
      - data.gluon.datasets.HostRows
      - data.gluon.datasets.ArrayRows
      - data.gluon.datasets.OnFirstField
    extensible: true
    constructor: {}
    methods:
      length: {doc: The number of samples., returns: int, overridable: true}
      item: {doc: "One sample, which is a value or a list of fields.", params: {idx: index}, returns: any, typing: dynamic, overridable: true}
      arrays:
        doc: The fields of one sample. A number is an array of one element.
        params: {idx: index}
        returns: list<NDArray>
        typing: static
        overridable: true
      take: {doc: The first samples., params: {count: {type: "int?", min: 0}}, returns: Dataset}
      shard:
        doc: One of several consecutive parts, whose lengths differ by at most one.
        params: {num_shards: {type: int, min: 1}, index: index}
        returns: Dataset
      filter: {doc: The samples that a function accepts., params: {fn: ValueFunction}, returns: Dataset, typing: dynamic}
      transform:
        doc: Applies a function to each sample, whenever it is read or, without `lazy`, once now.
        params: {fn: SampleFunction, lazy: bool = true}
        returns: Dataset
        typing: dynamic
      transform_first:
        doc: Like `transform`, for the first field alone.
        params: {fn: ValueFunction, lazy: bool = true}
        returns: Dataset
        typing: dynamic
      filter_arrays: {spelled: filter, doc: The samples that a function accepts., params: {fn: FieldsTest}, returns: Dataset, typing: static}
      transform_arrays:
        spelled: transform
        doc: Applies a function to each sample, whenever it is read or, without `lazy`, once now.
        params: {fn: FieldsFunction, lazy: bool = true}
        returns: Dataset
        typing: static
      transform_first_array:
        spelled: transform_first
        doc: Like `transform`, for the first field alone.
        params: {fn: ArrayFunction, lazy: bool = true}
        returns: Dataset
        typing: static
  SimpleDataset:
    doc: The items of a list as samples.
    runtime: data.gluon.datasets.SimpleDataset
    extends: Dataset
    constructor: {params: {data: list<any>}}
  ArrayDataset:
    doc: Samples with one field from each array, whose first row-major axis indexes the samples.
    runtime: data.gluon.datasets.ArrayDataset
    extends: Dataset
    constructor: {params: {columns: {type: list<Column>, variadic: true}}}

  Sampler:
    doc: The order of an epoch. A subclass gives single positions, or whole batches of them.
    runtime: data.gluon.samplers.Sampler
    copyable: true
    extensible: true
    constructor: {}
    methods:
      indices: {doc: The positions of one epoch., returns: list<index>, overridable: true}
      batches: {doc: The positions of each batch of one epoch., returns: list<list<index>>, overridable: true}
      length: {doc: The number of positions or of batches in an epoch., returns: int, overridable: true}
  SequentialSampler:
    doc: Consecutive positions.
    runtime: data.gluon.samplers.SequentialSampler
    extends: Sampler
    constructor: {params: {length: {type: int, min: 0}, start: index = 0}}
  RandomSampler:
    doc: Every position, in a new random order for each epoch.
    runtime: data.gluon.samplers.RandomSampler
    extends: Sampler
    constructor: {params: {length: {type: int, min: 0}}}
  BatchSampler:
    doc: Groups the positions of another sampler into batches.
    runtime: data.gluon.samplers.BatchSampler
    extends: Sampler
    constructor: {params: {sampler: Sampler, batch_size: {type: int, min: 1}, last_batch: Remainder = keep}}
    attributes: [batch_size]

  DataLoader:
    doc: Stacks a dataset's samples into batches. As an iterator, its data is their first field and its labels are the rest.
    runtime: data.gluon.loader.DataLoader
    helpers: [data.gluon.epoch.Workers]
    extends: DataIter
    constructor:
      params:
        dataset: Dataset
        batch_size: {type: "int?", min: 1}
        shuffle: bool = false
        sampler: Sampler?
        last_batch: Remainder?
        batch_sampler: Sampler?
        batchify_fn: {type: "ValueFunction?", doc: Makes a batch from a list of samples.}
        num_workers: {type: int, default: 0, min: 0, doc: "The number of threads that prefetch batches. The order does not change. Code in Perl, Haskell or Julia is run by the caller's thread, as is an epoch that begins while autograd records."}
        pin_memory: {type: bool, default: false, doc: "Has no effect, since all arrays reach a GPU through pinned memory."}
        pin_device_id: {type: int, default: 0, doc: "Has no effect, since pinned memory serves every GPU."}
        prefetch: {type: "int?", doc: The number of batches to prefetch; by default two for each worker.}
        thread_pool: {type: bool, default: false, doc: "Has no effect, since the workers are always threads."}
        timeout: {type: float, default: 120, doc: "The seconds to wait for a worker's batch before that is an error. With 0 or less, there is no limit."}
    methods:
      length: {doc: The number of batches in an epoch., returns: int}
      epoch: {doc: "A new epoch, for `take`.", returns: DataIter, support: true}
      take: {doc: "A list of the epoch's next batch, which is empty at its end.", params: {epoch: DataIter}, returns: list<any>, support: true}
