title: Jobs of several ranks
position: 13
rules:
  DIST-1:
    title: Joining a job
    text: >
      `dist_sync` and `dist_device_sync` make a store that spans the job. `rank` counts from 0 and
      `num_workers` is the job's size; without a launcher they are 0 and 1. `barrier` returns once
      every rank has called it, and at once on any other store. The KV rules hold on every rank.
  DIST-2:
    title: "`init` takes rank 0's value"
    text: >
      Every rank calls `init` or `broadcast` with the same keys, shapes, dtypes and storage types.
      All then hold rank 0's values.
  DIST-3:
    title: A push sums over all ranks
    text: >
      Every rank pushes the same keys in one call, in any order, with any number of arrays and any
      priority. The sum is that of all arrays of all ranks. Each rank's optimizer or updater gets
      that sum, so all ranks hold the same values. A pull waits for no other rank.
  DIST-4:
    title: Row-sparse values in a job
    text: >
      Row-sparse pushes sum to a value with the rows of all ranks; a rank may push no rows. Each
      rank pulls the rows that it wants, whenever it wants.
  DIST-5:
    title: Trainers and modules in a job
    text: >
      A distributed store is used even with one context, and by default it updates the weights, also
      from sparse gradients. When the store is set up, every rank gets rank 0's weights. Each update
      sums the gradients of all ranks. A module's default `rescale_grad` is one over the samples of
      all ranks' batches; `Trainer.step` divides by what it is given. Under `ignore_stale_grad`, a
      gradient that is fresh on any rank updates every rank, and the stale ones count as zero.
  DIST-6:
    title: Shards of an iterator
    text: >
      Of `n` samples, an iterator with `num_parts` reads the `ceil(n / num_parts)` that begin at
      `floor(n * part_index / num_parts)`, and shuffles only those. So all parts have the same
      number of batches, and every sample is in some part. A `part_index` that is not below
      `num_parts`, and more parts than samples, are errors.
    difference: >
      In MXNet, `NDArrayIter` and `CSVIter` have no parts. Those of `MNISTIter` may differ by one
      sample, and so by one batch, for which the job then waits forever.
  DIST-7:
    title: Ranks that disagree
    text: >
      If ranks differ in the call that they make, in its keys, shapes, dtypes or storage types, or
      in the settings of the store's optimizer, each gets an error that says "ranks disagree". If
      some ranks reject a call, the others get an error that names one of them. No store changes,
      and the job can go on.
  DIST-8:
    title: A rank that ends
    text: >
      A job whose ranks all end normally exits with 0. Once a rank has ended, a call that needs it
      is an error that names it. A rank that is killed, or has an uncaught exception, ends the job
      with a nonzero status.
  DIST-9:
    title: An asynchronous store
    text: >
      In `dist_async`, each push of each rank is one update of the job's only copy of the values
      and optimizer states, with that rank's learning rate and `rescale_grad`. No push or pull
      waits for another rank, and a pull sees the rank's own pushes. A module's default
      `rescale_grad` is one over its own batch size. A push before an optimizer is set,
      `set_updater`, an optimizer or scheduler of the host's, and a trainer or module that does not
      update on the store, are errors.
