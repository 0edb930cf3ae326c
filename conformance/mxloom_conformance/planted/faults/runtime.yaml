push-averages:
  title: A push averages its arrays
  file: training/kvstore/store.py
  find: total(terms), context)
  replace: total(terms), context).combine("divide", len(arrays))

push-accumulates:
  title: Without an updater, a push adds to the stored value
  file: training/kvstore/store.py
  find: self._values.update(sums)
  replace: 'self._values.update({k: _sum([self._values[k], v], HOST) for k, v in sums.items()})'

push-keeps-the-array:
  title: A push of one array stores that very array
  file: training/kvstore/store.py
  find: return arrays[0].duplicate(context)
  replace: return arrays[0]

init-keeps-the-array:
  title: init stores the array that it is given, not a copy
  file: training/kvstore/store.py
  find: self._values[key] = value.duplicate(known.context if known else HOST)
  replace: self._values[key] = value

string-keys-sorted:
  title: String keys are updated alphabetically, not in the order of init
  file: training/kvstore/store.py
  find: self._ordinals[name] if isinstance(name, str) else name
  replace: name

second-init-accepted:
  title: A key can be initialized twice
  file: training/kvstore/store.py
  find: 'if key in self._values or key in seen:'
  replace: 'if key in seen:'

failed-push-not-undone:
  title: What an updater wrote before it threw stays in the store
  file: training/kvstore/store.py
  find: self._values[name].write(backup.value())
  replace: pass

pull-fills-sparse-outputs:
  title: pull disregards ignore_sparse
  file: training/kvstore/store.py
  find: skip_sparse=ignore_sparse
  replace: skip_sparse=False

one-count-for-all-devices:
  title: All devices share one update count
  file: training/optimizer/updater.py
  find: self.optimizer.select_device(self.counted_on[index])
  replace: self.optimizer.select_device(HOST)

counts-lost-on-load:
  title: Loading states restarts the update counts
  file: training/optimizer/updater.py
  find: self.optimizer.restore_counts(counts, snapshot.num_update)
  replace: self.optimizer.restore_counts({}, 0)

loaded-states-shared:
  title: All contexts share the arrays of a loaded state
  file: training/optimizer/updater.py
  find: 'index: saved.claim()'
  replace: 'index: saved'

rate-read-before-counting:
  title: The scheduler is asked before the update is counted
  file: training/optimizer/builtin.py
  find: |-
    self.count_update(index)
            return self.get_lr(index),
  replace: |-
    lr = self.get_lr(index)
            self.count_update(index)
            return lr,

adam-without-correction:
  title: Adam leaves out its bias correction
  file: training/optimizer/builtin.py
  find: lr * math.sqrt(second) / first
  replace: lr

lazy-update-touches-all-rows:
  title: A lazy update decays the rows that its gradient does not list
  file: training/optimizer/builtin.py
  find: return bool(self.settings.get("lazy_update"))
  replace: return False

gamma-not-decayed:
  title: Only names that end in _weight are decayed
  file: training/optimizer/base.py
  find: name.endswith(("_weight", "_gamma"))
  replace: name.endswith("_weight")

factor-drops-early:
  title: FactorScheduler drops its rate one update early
  file: training/optimizer/schedulers.py
  find: max(num_update - 1, 0) //
  replace: num_update //

lr-mult-lost-on-load:
  title: After load_states, the parameters' multipliers no longer apply
  file: training/gluon/trainer.py
  find: |-
    updater.optimizer = optimizer
            self._attach(optimizer)
  replace: |-
    updater.optimizer = optimizer
            optimizer.param_dict = {}

store-kept-after-load:
  title: The trainer keeps its store after parameters are loaded
  file: training/gluon/trainer.py
  find: |-
    copy.write(value.value())
                self._drop_store()
  replace: copy.write(value.value())

states-dropped-with-store:
  title: Loading parameters discards the optimizer states
  file: training/gluon/trainer.py
  find: self.kv_initialized = False
  replace: |-
    self.kv_initialized = False
            self._store_updater.states.clear()

dictionary-not-sorted:
  title: A dictionary of parameters is numbered in order of insertion
  file: training/gluon/trainer.py
  find: sorted(by_name(params).items())
  replace: by_name(params).items()

rescale-compounds:
  title: Each step divides the previous rescale_grad again
  file: training/gluon/trainer.py
  find: rescale_grad = self._scale / batch_size
  replace: rescale_grad /= batch_size

gradient-stays-fresh:
  title: A local update does not make its gradient stale
  file: training/gluon/trainer.py
  find: copy.leaf.fresh = False
  replace: pass

states-to-first-context:
  title: Loaded states reach only the first context
  file: training/gluon/trainer.py
  find: 'for updater in self._active_updaters:'
  replace: 'for updater in self._active_updaters[:1]:'

remainder-to-last-slice:
  title: An uneven split gives its whole remainder to the last slice
  file: training/gluon/utils.py
  find: each + (i < extra)
  replace: each + extra * (i == num_slice - 1)

updater-index-i-plus-k:
  title: Index i + k is taken to mean parameter i on context k
  file: training/module/optimization.py
  find: '{index: name for name in weights for index in self._indices[name]}'
  replace: '{i + k: name for k in range(copies) for i, name in enumerate(weights)}'

updater-called-with-i-plus-k:
  title: The updater is called with index i + k, so parameters share states
  file: training/module/optimization.py
  find: range(i * copies, (i + 1) * copies)
  replace: range(i, i + copies)

rescale-by-slice:
  title: rescale_grad comes from one context's share of the batch
  file: training/module/optimization.py
  find: '1 / replicas.batch_size'
  replace: copies / replicas.batch_size

set-params-bypasses-store:
  title: The next update undoes set_params
  file: training/module/module.py
  find: self.optimization.write_through(self.require_bound(), prepared)
  replace: pass

aux-from-arguments:
  title: Auxiliary states are initialized from the arguments
  file: training/module/module.py
  find: replicas, auxiliary, aux_params, initializer
  replace: replicas, auxiliary, arg_params, initializer

fixed-parameters-trained:
  title: fixed_param_names are trained like the others
  file: training/module/module.py
  find: if name not in setup.fixed_names]
  replace: if name]

get-params-from-first-context:
  title: get_params takes the first copy, not the mean
  file: training/module/module.py
  find: creation.mean_of(replicas.copies(name), HOST)
  replace: 'creation.mean_of(replicas.copies(name)[:1], HOST)'

halves-rounded-up:
  title: Batch slices round halves up
  file: training/module/replicas.py
  find: round(batch_size * load / sum(loads))
  replace: int(batch_size * load / sum(loads) + 0.5)

filler-not-reported:
  title: An iterator reports no filler rows
  file: data/arrays.py
  find: DataBatch(data, label, pad)
  replace: DataBatch(data, label, 0)

softmax-over-the-batch:
  title: Softmax normalizes over the whole batch
  file: operators/nn/softmax.py
  find: length = output.shape[-1]
  replace: length = output.size

moving-variance-unbiased:
  title: BatchNorm's moving variance takes the unbiased estimate
  file: operators/nn/normalization.py
  find: '(1 - momentum) * variance'
  replace: '(1 - momentum) * variance / max(1 - len(mean) / data.size, 0.5)'

momentum-weights-the-batch:
  title: BatchNorm's momentum is the share of the new statistics, as in PyTorch
  file: operators/nn/normalization.py
  find: momentum=self.settings["momentum"],
  replace: momentum=1 - self.settings["momentum"],

add-request-overwrites:
  title: A gradient request of add overwrites
  file: array/ndarray.py
  find: self.write(total([self.value(), gradient]))
  replace: self.write(gradient)

graph-never-freed:
  title: backward keeps the graph without retain_graph
  file: array/autograd/backward.py
  find: 'if not retain_graph:'
  replace: 'if False:'
