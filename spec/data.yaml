namespace: gluon.data
namespaces:
  gluon.data:
    doc: Datasets, and the loader that makes batches of their samples.
    python_includes: [data.loader_parts]
    python_submodules: [dataset, sampler, dataloader]
  gluon.contrib.data:
    doc: A further sampler, and in Python datasets of text.
    python_includes: [data.text]
    python_submodules: [sampler, text]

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
      sliced: {doc: What a slice of positions gives., params: {start: "int?", stop: "int?", step: "int?"}, returns: any, typing: dynamic, support: true}
      set_transform: {doc: Replaces the transform that the constructor took., params: {transform: "SampleFunction?"}, typing: dynamic, support: true}
      sample: {doc: The samples at the positions that a sampler gives now., params: {sampler: Sampler}, returns: Dataset}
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
  RecordFileDataset:
    doc: The records of a file, in the order of the `.idx` file beside it if there is one.
    runtime: data.gluon.stored.RecordFileDataset
    extends: Dataset
    constructor: {params: {filename: path}}
    properties:
      filename: {type: string, doc: The file of records.}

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
  FilterSampler:
    doc: The positions of the samples that a function accepts.
    runtime: data.gluon.samplers.FilterSampler
    extends: Sampler
    constructor: {params: {fn: ValueFunction, dataset: Dataset}}
  IntervalSampler:
    namespace: gluon.contrib.data
    doc: Positions that are `interval` apart. With `rollover`, it goes on from each skipped one in turn.
    runtime: data.gluon.samplers.IntervalSampler
    extends: Sampler
    constructor: {params: {length: {type: int, min: 0}, interval: {type: int, min: 1}, rollover: bool = true}}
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
        num_workers: {type: int, default: 0, min: 0, doc: "The number of threads or, for a dataset's code in Python, of processes that prefetch batches. The order does not change. Code in Perl, Haskell or Julia is run by the caller's thread, as is an epoch that begins while autograd records."}
        pin_memory: {type: bool, default: false, doc: "Gives batches the context `cpu_pinned`. All arrays reach a GPU through pinned memory, with or without it."}
        pin_device_id: {type: int, default: 0, doc: "The number of that context."}
        prefetch: {type: "int?", doc: The number of batches to prefetch; by default two for each worker.}
        thread_pool: {type: bool, default: false, doc: "Makes the workers threads in Python too."}
        timeout: {type: float, default: 120, doc: "The seconds to wait for a worker's batch before that is an error. With 0 or less, there is no limit."}
        auto_reload: {type: bool, default: false, doc: "Has no effect, since each epoch starts its own workers."}
    properties:
      dataset: {type: Dataset, support: true, doc: The dataset.}
      batch_sampler: {type: Sampler, support: true, doc: The sampler of batches.}
    methods:
      processes: {doc: "If worker processes should read an epoch: its length, their number, the prefetch and the timeout.", params: {epoch: DataIter}, returns: any, support: true}
      read: {doc: "One batch of such an epoch, as a worker reads it.", params: {epoch: DataIter, position: int}, returns: any, support: true}
      length: {doc: The number of batches in an epoch., returns: int}
      epoch: {doc: "A new epoch, for `take`.", returns: DataIter, support: true}
      take: {doc: "A list of the epoch's next batch, which is empty at its end.", params: {epoch: DataIter}, returns: list<any>, support: true}

functions:
  stack_samples: {doc: What a loader does with the samples of a batch by default., params: {samples: list<any>}, returns: any, typing: dynamic, support: true, runtime: data.gluon.loader.stacked}
