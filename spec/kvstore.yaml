namespace: kvstore
namespaces:
  kvstore: {doc: Stores that sum gradients over contexts and distribute weights., aliases: [kv], python_includes: [stores], python_submodules: [base, kvstore]}

unions:
  Keys: {doc: "One key or a list. A store's keys are all integers or all strings.", of: [int, string, list<Key>]}
  KVStoreLike: {doc: A store or the name of a kind of store., of: [KVStore, string]}

callbacks:
  UpdateFunction:
    doc: Changes `stored` in place, given the sum of the arrays that were pushed to its key.
    params: {key: Key, pushed: NDArray, stored: NDArray}
  ExchangeFunction: {doc: Overwrites a key's arrays with what all workers agree on., params: {key: Key, arrays: list<NDArray>}}

objects:
  KVStore:
    doc: >
      Arrays by key. One key goes with one array or a list of them, and a list of keys with a list
      as long. Priorities are accepted, and have no effect on results. A call that fails changes
      nothing.
    runtime: training.kvstore.store.KVStore
    copyable: true
    properties:
      type: {type: string, doc: The name that the store was made with.}
      rank: {type: int, doc: The number of this worker.}
      num_workers: {type: int, doc: The number of workers.}
      updater: {type: "Updater?", aliases: [_updater], doc: The updater that `set_optimizer` made.}
    methods:
      init:
        doc: Stores a copy of one array under each new key.
        params: {key: &key {type: Keys, mismatch: assertion}, value: &arrays {type: Arrays, mismatch: assertion}}
        mutates: true
      push:
        doc: Sums the arrays of each key. The sum goes to the updater, or else replaces the value.
        params: {key: *key, value: *arrays, priority: int = 0}
        mutates: true
      pull:
        doc: Copies each key's value into its arrays. Sparse ones are skipped under `ignore_sparse`.
        params: {key: *key, out: *arrays, priority: int = 0, ignore_sparse: bool = true}
      pushpull:
        doc: Pushes, then pulls into `out`, or into the pushed arrays.
        params: {key: *key, value: *arrays, out: {type: "Arrays?", mismatch: assertion}, priority: int = 0}
        mutates: true
      broadcast:
        doc: Initializes new keys, then pulls them.
        params: {key: *key, value: *arrays, out: *arrays, priority: int = 0}
        mutates: true
      row_sparse_pull:
        doc: Replaces each row_sparse output with some rows. Give one array of ids, or one for each output.
        params: {key: *key, out: *arrays, priority: int = 0, row_ids: *arrays}
      set_gradient_compression:
        doc: Has no effect, since gradients are always summed exactly. The type must be `2bit`.
        params: {compression_params: "map<string, any>"}
      barrier: {doc: Waits until every worker has called it., aliases: [_barrier]}
      set_optimizer: {doc: Sets an optimizer that updates the stored value on each push., params: {optimizer: Optimizer}, mutates: true}
      set_updater:
        doc: Sets a function that updates the stored value on each push.
        params: {updater: UpdateFunction}
        aliases: [_set_updater]
        mutates: true
      save_optimizer_states:
        doc: Writes the optimizer's states, and with `dump_optimizer` its settings, but no stored value.
        params: {fname: path, dump_optimizer: bool = false}
        writes_file: true
      load_optimizer_states:
        doc: Restores saved states, and the optimizer too if it was saved.
        params: {fname: path}
        mutates: true
        reads_file: true

functions:
  create:
    doc: >
      An empty store. `local` and `device` compute the same values. `dist_sync` and
      `dist_device_sync` also sum over the workers of an MPI job. With `dist_async` each worker's
      push is an update of its own.
    params: {name: string = local}
    returns: KVStore
    runtime: training.kvstore.choice.create_store
  external:
    doc: A store for trainers and modules that leaves its exchanges to two functions.
    params: {name: string, rank: int, num_workers: int, broadcast: ExchangeFunction, pushpull: ExchangeFunction}
    returns: KVStore
    typing: dynamic
    support: true
    runtime: training.kvstore.external.ExternalStore
