title: Trainer
position: 2
rules:
  TR-1:
    title: The constructor's checks
    text: >
      The parameters come as a list or a dictionary, or it is a value error. One that is not
      initialized is a runtime error. Differing lists of contexts, or `optimizer_params` together
      with an optimizer object, is an assertion error.
  TR-2:
    title: Numbering parameters
    text: >
      A parameter's key and optimizer index is its position in the list, or among a dictionary's
      sorted names.
  TR-3:
    title: The store is set up lazily
    text: >
      The store is set up by the first step, reduction, update, saving or loading of states, or
      fetch of rows. Each parameter's first copy is then put in the store, and overwrites the other
      copies.
  TR-4:
    title: Where dense parameters are updated
    text: >
      There is a store if one is given as an object, or by name with several contexts. Updates then
      run on it, unless `update_on_kvstore` is false, or is not given while
      `MXNET_UPDATE_ON_KVSTORE` is 0 or a `local` store would hold a parameter of over 2^24
      elements.
  TR-5:
    title: Sparse gradients, and no store
    text: >
      Dense weights with any row-sparse gradient are updated locally by default. With dense
      gradients and no store, updates are local even if `update_on_kvstore` is true.
    difference: >
      MXNet crashes when `update_on_kvstore` is true and there is no store.
  TR-6:
    title: A step
    text: >
      `step(n)` scales by the optimizer's original `rescale_grad` divided by n, and updates each
      copy with the sum of the gradients. Local updates leave that sum in every gradient array;
      updates on the store leave the arrays alone. With no store, each copy uses its own gradient.
  TR-7:
    title: A step in two halves
    text: >
      `allreduce_grads` writes the sum to each gradient, again at each call, and `update` runs the
      optimizer; together they are a step. Both are assertion errors when updates run on the store.
  TR-8:
    title: Stale gradients
    text: >
      A gradient that backward has not written since its copy's last update is stale. A step then
      fails with a `user_warning` that names the parameter, or with `ignore_stale_grad` skips that
      copy.
  TR-9:
    title: A rejected step changes nothing
    text: >
      TR-8 holds for updates on the store too, and a rejected step leaves weights, gradients and
      their freshness as they were.
    difference: >
      On the store, MXNet checks after updating, and applies an old gradient again and again.
      Locally, a rejected step consumes the fresh gradients before the stale one.
  TR-10:
    title: Rates and multipliers
    text: >
      A new learning rate, `lr_mult` or `wd_mult` takes effect at the next step. `learning_rate`
      includes no multiplier. Biases decay as weights do.
  TR-11:
    title: Saving and loading states
    text: >
      A file of states holds the optimizer, and each parameter's state and update count, but no
      weights. Loading replaces the optimizer and restores the states on every context, and the
      parameters' multipliers go on applying. An optimizer or scheduler written in the host language
      is not saved, and is kept on loading.
    difference: >
      MXNet ties counts to device ids, and a module's states to its contexts, so training does not
      resume properly on other contexts.
  TR-12:
    title: The store holds the weights
    text: >
      When updates run on the store, the next step overwrites what was written straight to a copy.
      After `set_data` or loading, the store is set up again from the parameters.
  TR-13:
    title: States survive new weights
    text: >
      Setting the store up again keeps the optimizer's states, and works for a store that was given
      as an object.
    difference: >
      MXNet loses the states of all parameters, and fails on a store object with "duplicate init of
      key".
  TR-14:
    title: Row-sparse weights
    text: >
      They are read by row, through their one trainer, and always updated on a store. `data`, a
      fetch without a trainer and a second trainer are runtime errors. `update_on_kvstore` false is
      a value error, and having no store is a type error. The parameter keeps its trainer alive,
      even if the program has dropped it.
  TR-15:
    title: Deferred shapes
    text: >
      A trainer takes parameters whose shapes are deferred, and adds them to its store once they
      have values. If all are dense, a step before then is a `deferred_initialization` error.
  TR-16:
    title: "`grad_req`"
    text: >
      Under `add`, gradients accumulate until `zero_grad`. Under `null`, a parameter is never
      updated, decayed or stale, and asking for its gradient is a runtime error.
  TR-17:
    title: Every language alike
    text: >
      TR-4, TR-6 and TR-11 hold in every language. In particular, an optimizer object's
      `rescale_grad` takes effect, which it did not in MXNet's Perl package.
