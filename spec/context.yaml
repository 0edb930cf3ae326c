namespaces:
  context:
    doc: The devices that hold arrays.
    reexports: [Context, cpu, gpu, current_context, num_gpus]
    python_includes: [devices]

enums:
  DeviceType: {doc: "A kind of device. All but `gpu` use the host's ordinary memory.", values: [cpu, gpu, cpu_pinned, cpu_shared]}

objects:
  Context:
    doc: A device. `cpu(0)` and `cpu(1)` are separate contexts with separate buffers.
    runtime: core.context.Context
    copyable: true
    constructor:
      params: {device_type: DeviceType, device_id: {type: int, default: 0, min: 0, max: 2147483647}}
    properties:
      device_type: {type: DeviceType, doc: The kind of device.}
      device_id: {type: int, doc: Its number among the devices of its kind.}
    methods:
      as_default: {doc: Makes this the default context for a block of code., returns: scope}
      empty_cache: {doc: Returns a GPU's unused memory to its driver., support: true}
      memory_info: {doc: A GPU's free and total bytes., returns: list<int>, support: true}
      compute_capability: {doc: "A GPU's architecture, such as 90.", returns: int, support: true}

functions:
  cpu:
    doc: The CPU context with this number.
    params: &device {device_id: {type: int, default: 0, min: 0, max: 2147483647}}
    returns: Context
    runtime: core.context.cpu
  gpu:
    doc: The GPU context with this number. Putting an array on one that does not exist is an error.
    params: *device
    returns: Context
    runtime: core.context.gpu
  current_context:
    doc: The context that is used where none is given; at first `cpu(0)`.
    returns: Context
    runtime: core.context.current_context
  num_gpus:
    doc: The number of GPUs that can hold arrays.
    returns: int
    runtime: backends.cuda.discovery.num_gpus
