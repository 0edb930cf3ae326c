namespaces:
  util:
    doc: The switch between MXNet's classic shapes and NumPy's.
    reexports: [np_shape, set_np_shape, is_np_shape]
    python_includes: [utilities, numpy.modes, numpy.switches, numpy.ufunc_options]

functions:
  np_shape:
    doc: >
      Uses NumPy's shapes for a block of code: 0 is a length, an empty shape is that of a scalar,
      and -1 is an unknown length. In classic shapes, 0 and the empty shape mean unknown.
    params: {active: bool = true}
    returns: scope
    runtime: core.shape_convention.np_shape
  set_np_shape:
    doc: >
      Turns NumPy's shapes on or off, and returns whether they were on. That lasts to the end of
      the innermost `np_shape` block, and outside any it holds for the whole process.
    params: {active: bool}
    returns: bool
    runtime: core.shape_convention.set_np_shape
  is_np_shape:
    doc: Whether NumPy's shapes are in use.
    returns: bool
    runtime: core.shape_convention.is_np_shape
