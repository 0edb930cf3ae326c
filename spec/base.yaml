namespace: base
namespaces:
  base: {doc: Errors and the state of the library itself.}

errors:
  error: {name: MXNetError, python_base: RuntimeError, doc: The library refused or failed a call.}
  value: {name: InvalidValueError, parent: error, python_base: ValueError, doc: An argument has the right type but a wrong value.}
  type: {name: InvalidTypeError, parent: error, python_base: TypeError, doc: An argument is missing or has a wrong type.}
  index: {name: InvalidIndexError, parent: error, python_base: IndexError, doc: A position is out of range.}
  key: {name: UnknownKeyError, parent: error, python_base: KeyError, doc: Nothing goes by that name.}
  assertion: {name: PreconditionError, parent: error, python_base: AssertionError, doc: "A call came too early, or its arguments contradict each other."}
  runtime: {name: StateError, parent: error, doc: The object is not in a state that allows the call.}
  deferred_initialization: {name: DeferredInitializationError, parent: error, doc: A parameter has no value until the first forward pass gives its shape.}
  user_warning: {name: UsageError, parent: error, python_base: UserWarning, doc: "A likely slip, such as a step with a stale gradient."}
  not_implemented: {name: UnimplementedError, parent: error, python_base: NotImplementedError, doc: A subclass lacks a method that it must have.}
  io: {name: FileError, parent: error, python_base: OSError, doc: A file could not be opened or written.}
  memory: {name: AllocationError, parent: error, python_base: MemoryError, doc: There is not enough memory.}
  interrupt: {name: InterruptError, parent: error, doc: The user interrupted the call.}
  library: {name: LibraryError, parent: error, doc: "The native library is missing, cannot start, or was built from another spec."}

enums:
  LogLevel: {doc: How urgent a message is., values: [info, warning]}

callbacks:
  LogHandler:
    doc: Receives warnings and progress lines.
    params: {level: LogLevel, message: string}

functions:
  live_handles:
    doc: The number of runtime objects that hosts hold. It shows leaks.
    returns: int
    runtime: abi.handles.live_count
  inherited:
    doc: The same object without its subclass's overrides. An override calls its base method on this.
    params: {value: any}
    returns: any
    runtime: abi.subclasses.inherited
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
