title: File formats
position: 10
rules:
  FMT-1:
    title: Files of arrays
    text: >
      In little-endian order, as 64-bit integers: 0x112, 0 and the count; the records; the count of
      names, and each name's length before its UTF-8. A file without names is a list. A wrong magic
      number, a truncated file or a wrong count of names is an error.
  FMT-2:
    title: Dense records
    text: >
      The magic 0xF993FAC9, storage type 0, the rank and 64-bit dimensions, the context, the dtype
      and row-major data.
  FMT-3:
    title: Sparse records
    text: >
      The same magic, storage type 1 or 2, the stored and the full shape, the context and the dtype,
      each index array's dtype and shape, the values, and the indices.
  FMT-4:
    title: Older records
    text: >
      Version 1 (0xF993FAC8) has no storage type. The oldest has no magic either, and 32-bit
      dimensions. Both load, in any mixture.
  FMT-5:
    title: Records with NumPy's shapes
    text: >
      Version 3 (0xF993FACA) always loads. It is written for dense arrays under `np_shape`, and for
      a scalar; otherwise version 2 is.
    difference: >
      MXNet loads each of the two only in its own shape mode.
  FMT-6:
    title: Graphs as JSON
    text: >
      `nodes` in topological order, with `arg_nodes`, `heads`, `node_row_ptr` and the version 10901.
      An input is a node, an output and a version, which is 1 for an auxiliary state.
  FMT-7:
    title: Older graphs
    text: >
      `attr` or `param` may stand for `attrs`, inputs may lack the version, and BatchNorm its
      auxiliary inputs. `lr_mult` and `ctx_group` are renamed to `__lr_mult__` and `__ctx_group__`.
      Before version 0.9.5, an `axis` of -1 in `argmax` and `argmin` means no axis. Before 0.9.4,
      PReLU's slope starts at 0.25.
  FMT-8:
    title: Spellings of settings
    text: >
      Tuples may have brackets, `L` suffixes or a final comma, and booleans any case or a digit. Any
      name of the form `__x__` is allowed. An unknown operator or setting is an error.
  FMT-9:
    title: Files of optimizer states
    text: >
      Every language writes the same format, which includes the update counts. MXNet's pickles are
      read too, as data: one that names any class but its optimizers, schedulers and arrays is
      rejected.
    difference: >
      MXNet runs whatever a pickle names. It saves no counts for a module, so Adam starts its count
      again.
  FMT-10:
    title: IDX files
    text: >
      MNISTIter reads big-endian IDX, divides pixels by 256, shuffles by default, and drops a last
      partial batch.
  FMT-11:
    title: A failed save changes nothing
    text: >
      The files of a checkpoint are saved atomically: either all are replaced or none is.
    difference: >
      MXNet writes over one file after another, so a failure can leave a new graph with old values.
  FMT-12:
    title: A failed load changes nothing
    text: >
      A block, a module, a trainer or a store that rejects a file keeps its values and its states.
      Likewise, `initialize` and `reset_ctx` change all parameters or none.
    difference: >
      MXNet keeps the parameters that it had set before it came to the wrong one.
  FMT-13:
    title: Limits
    text: >
      An array has at most 32 dimensions, an operator 65,536 outputs, and JSON 64 levels. An array
      that cannot be allocated is an error of the kind `memory`, and the library goes on working.
    difference: >
      MXNet has no such limits.
  FMT-14:
    title: Files of later versions and other builds
    text: >
      MXNet 2's `.npz` and `.npy` files load. bfloat16 loads as float32, int16 and uint16 as int32,
      and uint32 and uint64 as int64. A graph's settings for back ends such as cuBLAS are dropped.
    difference: >
      MXNet 1.9.1 keeps bfloat16, and rejects the rest.
  FMT-15:
    title: No stale optimizer states
    text: >
      When a checkpoint without optimizer states replaces an epoch's parameters, that epoch's old
      states are deleted.
    difference: >
      MXNet leaves them, and resumes from them.
