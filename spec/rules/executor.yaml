title: Symbols and executors
position: 6
rules:
  EX-1:
    title: Names in a graph
    text: >
      Arguments are listed depth first, and variables that share a name stay distinct. An omitted
      input is named `NODE_INPUT` and an output `NODE_output`, and auxiliary states have their own
      list. Default names are the operator in lower case and a counter. A group has no name.
  EX-2:
    title: Binding arrays
    text: >
      `bind` uses the given arrays without copying them, by position or name; a missing one is a
      value error. `forward` copies its inputs into them, with a value error for a wrong shape and a
      type error for an unknown name, and reuses its output arrays.
  EX-3:
    title: "`simple_bind`"
    text: >
      It allocates zeros of the inferred shapes and types, with a gradient for every argument unless
      `grad_req` is `null`. It is a runtime error if too little is given to infer them.
  EX-4:
    title: Gradients of an executor
    text: >
      `write` overwrites, `add` accumulates, and `null` or an unlisted name leaves the array alone.
      The gradients from all uses of a variable are summed. Without head gradients, `backward` is an
      error except for losses.
  EX-5:
    title: Context groups
    text: >
      Nodes made in a `ctx_group` scope, and their automatic variables, live on the context that
      `group2ctx` gives, and other variables on the default one. A group that the map lacks is an
      error. Without a map, groups do nothing.
  EX-6:
    title: Inference
    text: >
      Inference returns three lists of shapes or types, for the arguments, outputs and auxiliary
      states. If any is unknown, it warns and returns three nulls. Partial inference gives an empty
      shape or a 0 instead. Inference works forwards and backwards through the graph. An unknown
      name is an error.
  EX-7:
    title: Conflicts name their node
    text: >
      A conflict of shapes or types is an error that says `Error in operator NAME:` with the node's
      name. From `simple_bind` it is a runtime error that also lists the shapes.
  EX-8:
    title: Monitors
    text: >
      At the first `tic` and once each interval, `toc` lists the number of tics, a name and a
      statistic for every output of a node, every gradient of its inputs (`fc_backward_output1`) and
      then every argument. The default statistic is the root mean square.
  EX-9:
    title: Sharing memory
    text: >
      A new executor shares the auxiliary states of `shared_exec`, and its arguments in
      `shared_arg_names` with their gradients. Other arguments reuse the start of an array in
      `shared_buffer`, or replace that array with a warning. `reshape` shares memory in the same
      way, including the outputs, and growing without `allow_up_sizing` is an error.
  EX-10:
    title: Attributes
    text: >
      Values are strings, or it is a value error. A node's own attributes override an inner scope's,
      which override an outer scope's. `ctx_group` is also listed as `__ctx_group__`, and a missing
      attribute is null.
