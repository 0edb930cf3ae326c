title: Parameters and blocks
position: 3
rules:
  PA-1:
    title: Initializing
    text: >
      One value is drawn, by default uniform within 0.07 of 0, for all contexts, and gradients begin
      as zeros. A second `initialize` warns, unless `force_reinit`. `data` gives the only copy or
      the current context's, and is a runtime error if there is none.
  PA-2:
    title: Unknown dimensions
    text: >
      A dimension of 0 is unknown. Initializing is then a value error, or with `allow_deferred_init`
      waits for the first forward pass; until then `list_ctx` works, and reading the data is a
      `deferred_initialization` error. Changing a known dimension is an assertion error.
  PA-3:
    title: Precedence of initializers
    text: >
      First the one given to `Parameter.initialize`, then the parameter's own, then the one given to
      its dictionary or block, whatever the name. Layers make biases, betas and running means 0, and
      gammas and running variances 1.
  PA-4:
    title: Dictionaries
    text: >
      `get` finds prefix plus name in the dictionary or the one it shares, or creates it, and fills
      in unknown dimensions. Lookup takes the full name. A conflicting attribute, or a second object
      under one name, is an assertion error.
  PA-5:
    title: Prefixes of blocks
    text: >
      The default prefix is a name, a counter and `_`. That name is the class in lower case, `conv`,
      or an activation's function. In a parent's name scope, the counter is the parent's, and the
      parent's prefix is prepended to any prefix. A block's name lacks the final `_`.
  PA-6:
    title: Collecting parameters
    text: >
      `params` has a block's own, and `collect_params` also its descendants', in the order of
      registration; a pattern selects names from their start. A block given another's `params` uses
      the same objects.
  PA-7:
    title: Keys in files
    text: >
      `save_parameters` keys by attribute path, a dictionary's `save` by full name without
      `strip_prefix` (a value error if a name lacks it), and `export` by `arg:` or `aux:` and full
      name. Values are the mean over contexts.
  PA-8:
    title: Loading
    text: >
      Keys are paths if any has a dot, and otherwise names, with `arg:` and `aux:` dropped. Loading
      initializes parameters and completes their shapes. A missing key, an extra key or a different
      dtype is an assertion error unless allowed. A different shape or different contexts are
      assertion errors too.
  PA-9:
    title: Splitting a batch
    text: >
      `split_and_load` gives a list of equal, consecutive slices, one on each context. A size that
      does not divide is a value error unless `even_split` is false.
  PA-10:
    title: Uneven splits
    text: >
      The remainder goes to the first slices, one each: 8 samples over 3 contexts are split into 3,
      3 and 2.
  PA-11:
    title: Casting a graph to float16
    text: >
      A SymbolBlock that is cast to float16 keeps BatchNorm's parameters in float32.
