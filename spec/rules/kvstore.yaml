title: KVStore
position: 1
rules:
  KV-1:
    title: Creating a store
    text: >
      Every `kvstore.create` gives a new store with no keys, of type `local` by default. Its `type`
      is the name in lower case, and it is worker 0 of 1. `device` gives the same values as `local`.
      A name that is not a string is a type error.
  KV-2:
    title: Initializing keys
    text: >
      `init` keeps a copy of one array for each new key. Lists of keys and arrays that differ in
      length are an assertion error. A key that is initialized twice, or with two arrays, is an
      error that says "duplicate init of key".
  KV-3:
    title: Pushes are summed
    text: >
      One `push` adds up every array that it is given for a key, from any context and from repeats
      in a key list, and changes none of them. Without an updater, the sum becomes the stored value.
  KV-4:
    title: Pulling
    text: >
      `pull` writes the stored value to each output, in that output's dtype and context. An output
      of another shape is an error.
  KV-5:
    title: The updater
    text: >
      With an optimizer or an updater, a push calls it once for each distinct key, with the key, the
      sum and the stored value to change. Integer keys go in ascending order, strings in the order
      of their `init`. No other method calls it.
  KV-6:
    title: "`pushpull` and `broadcast`"
    text: >
      `pushpull` pushes and then pulls, into the pushed arrays if there is no `out`. `broadcast`
      initializes and then pulls, so its key must be new.
  KV-7:
    title: One kind of key
    text: >
      The first key decides whether a store has integer or string keys. The other kind is then an
      error that says "Mixed key types". Both kinds in one list, or a key of any other type, is an
      assertion error.
  KV-8:
    title: Unknown keys
    text: >
      It is an error to push or pull a key that has not been initialized.
  KV-9:
    title: A failed call changes nothing
    text: >
      These fail and leave the store as it was: a pull of an unknown key, a push of another shape,
      and a push whose updater throws. `nccl`, `local_update_cpu`, `local_allreduce_cpu` and
      `local_allreduce_device` are valid names. An unknown name gives a local store and a warning.
      It is an error if it contains `dist` or `sync`, or in a job of several ranks.
    difference: >
      MXNet takes any name without `dist`, counts a failed pull of an integer key as its `init`, lets a push change
      the stored shape, cuts integer keys to 32 bits, and only prints an updater's exception.
  KV-10:
    title: A push copies
    text: >
      Writing to an array after pushing it does not change the store.
    difference: >
      Without an updater, MXNet stores the array itself when one dense array is pushed.
  KV-11:
    title: Row-sparse values
    text: >
      The sum of row-sparse arrays is row-sparse, and has the rows of all of them. `row_sparse_pull`
      leaves only the wanted rows in its output, with zeros for those not stored. Ids may be
      integers or floats, repeated and in any order. A stored value or an output that is not
      row-sparse is an error.
  KV-12:
    title: Sparse outputs of `pull`
    text: >
      `pull` leaves a sparse output alone unless `ignore_sparse` is false. A dense output gets the
      whole value of any key. Pushing csr arrays is an error.
  KV-13:
    title: Priorities
    text: >
      A priority changes no result: calls on a key take effect in their order.
  KV-14:
    title: Optimizer states
    text: >
      `save_optimizer_states` writes each key's state, the optimizer too with `dump_optimizer`, and
      no stored value. `load_optimizer_states` restores what was written. Either is an assertion
      error before `set_optimizer`.
