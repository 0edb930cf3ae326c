namespace: base
namespaces:
  base:
    doc: Errors and the state of the library itself.
    python_includes: [basics, c_values]

errors:
  error: {name: MXNetError, python_base: RuntimeError, doc: A call was rejected or failed.}
  value: {name: InvalidValueError, parent: error, python_base: ValueError, doc: An argument has the right type but a wrong value.}
  type: {name: InvalidTypeError, parent: error, python_base: TypeError, doc: An argument is missing or has a wrong type.}
  index: {name: InvalidIndexError, parent: error, python_base: IndexError, doc: A position is out of range.}
  key: {name: UnknownKeyError, parent: error, python_base: KeyError, doc: A name or a key was not found.}
  assertion: {name: PreconditionError, parent: error, python_base: AssertionError, doc: "A call came too early, or its arguments contradict each other."}
  runtime: {name: StateError, parent: error, doc: The object is not in a state that allows the call.}
  deferred_initialization: {name: DeferredInitializationError, parent: error, doc: A parameter has no value until the first forward pass gives its shape.}
  user_warning: {name: UsageError, parent: error, python_base: UserWarning, doc: "A likely mistake, such as a step with a stale gradient."}
  not_implemented: {name: UnimplementedError, parent: error, python_base: NotImplementedError, doc: A subclass lacks a method that it must have.}
  io: {name: FileError, parent: error, python_base: OSError, doc: A file could not be opened or written.}
  memory: {name: AllocationError, parent: error, python_base: MemoryError, doc: There is not enough memory.}
  interrupt: {name: InterruptError, parent: error, doc: The user interrupted the call.}
  library: {name: LibraryError, parent: error, doc: "The native library is missing, cannot start, or was built from another spec."}

enums:
  LogLevel: {doc: The severity of a message., values: [info, warning]}

callbacks:
  LogHandler:
    doc: Receives warnings and progress lines.
    params: {level: LogLevel, message: string}

functions:
  live_handles:
    doc: The number of runtime objects that the host has handles to. Use it to find leaks.
    returns: int
    runtime: abi.handles.live_count
  inherited:
    doc: The same object without its subclass's overrides. An override calls its base method on this.
    params: {value: any}
    returns: any
    runtime: abi.subclasses.inherited
  deep_copy:
    doc: >-
      An independent copy of an object, or of a list or map of objects. Shared references stay
      shared in the copy. Callbacks are not copied.
    params:
      value: any
      share_overrides: {type: bool, default: false, doc: "Also copies an object that was given functions as overrides. The copy runs the same functions, so they must not refer to the original or its parts."}
    returns: any
    runtime: abi.copying.deep_copy
  to_bytes:
    doc: >-
      Serializes what `deep_copy` would copy, for `from_bytes` in any language. It rejects callbacks
      and subclasses, which are code.
    params: {value: any}
    returns: bytes
    runtime: abi.copying.to_bytes
  from_bytes:
    doc: Rebuilds what `to_bytes` serialized. The bytes hold only data, and can name only the library's own copyable classes.
    params: {data: bytes}
    returns: any
    runtime: abi.copying.from_bytes
  dry_run:
    doc: >-
      In a block of code, calls of some functions are not run. Each fails with a `StateError` that
      shows its arguments as JSON, as the runtime received them. Use it to test a binding.
    params:
      keys: {type: many<string>, doc: "The functions' keys in the spec, such as `KVStore.push`."}
      objects: {type: "map<string, any>?", doc: The names by which objects are shown.}
    returns: scope
    runtime: core.dry_run.dry_run
  call_override:
    doc: Calls a subclass's override as the runtime would, and gives its result. Use it to test a binding.
    params:
      instance: any
      key: {type: string, doc: "The overridden member's key in the spec, such as `Block.cast`."}
      arguments: {type: list<any>, doc: In the order of the member's parameters.}
    returns: any
    runtime: core.dry_run.call_override
  set_log_handler:
    doc: Sends warnings and progress lines to a function instead of standard error.
    params: {handler: "LogHandler?"}
    support: true
    runtime: abi.log.set_handler
  describe:
    doc: A readable form of any object.
    params: {value: any}
    returns: string
    support: true
    runtime: abi.log.describe
