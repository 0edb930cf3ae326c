title: Gluon's library
position: 12
rules:
  LIB-1:
    title: Layers
    text: >
      A layer computes its operator with its own parameters, whose names and shapes are MXNet's. A
      transposed convolution's weight has the input's channels first.
  LIB-2:
    title: Losses
    text: >
      A loss is multiplied by the samples' weights and by its own, and then averaged over every axis
      but that of the samples. KLDivLoss is summed instead.
  LIB-3:
    title: Recurrent layers and cells
    text: >
      An LSTM's gates are in the order input, forget, candidate, output, and a GRU's reset, update,
      candidate. A layer gives what its cell gives when unrolled. States begin as zeros.
  LIB-4:
    title: Datasets and loaders
    text: >
      A loader stacks each field of its samples along a new first axis. By default it keeps a last
      batch that is too small. A transform runs each time that a sample is read.
  LIB-5:
    title: CSV files
    text: >
      Each row is one sample. CSVIter fills its last batch from the first rows, says how many in
      `pad`, and begins the next epoch after them.
  LIB-6:
    title: Headers and invalid cells in CSV files
    text: >
      Headings above the table and blank lines are skipped. A missing value, a row of them, or any
      other cell that is not a number is an error that names its line, before the first batch.
    difference: >
      MXNet rejects headings, and names no line.
  LIB-7:
    title: Scoring and predicting begin at the first sample
    text: >
      Unless told not to reset the iterator, `score` and `predict` discard what its last epoch
      carried over to the next.
    difference: >
      After a padded last batch, MXNet leaves out a CSVIter's first rows.
  LIB-8:
    title: A loader's workers
    text: >
      Workers prefetch batches, and change neither the batches nor their order.
  LIB-9:
    title: Hybrid blocks
    text: >
      Until it is hybridized, a block's `hybrid_forward` runs in every call and can read its arrays.
      After that it runs once, on symbols. The results and the gradients are the same. This holds
      for a `HybridLambda`'s function too. In Python and Perl, that of a `Lambda` or `HybridLambda`
      may have any number of inputs and outputs.
  LIB-10:
    title: Hooks and summaries
    text: >
      A block's hooks run in the order of registration, before or after each of its forward passes,
      until they are detached. An operator hook gets each array that a hybridized block computes.
      A summary has a row for each block that runs, and is an assertion error if one is hybridized.
  LIB-11:
    title: The model zoo
    text: >
      Each model's blocks and parameters have MXNet's names and paths, so that files written by
      either load in the other. An unknown model is a value error.
