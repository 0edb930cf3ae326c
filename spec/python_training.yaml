namespaces:
  registry: {doc: Registries of classes by name., targets: [python], python_includes: [training.registries]}
  executor_manager: {doc: The executors of one graph on several contexts., targets: [python], python_includes: [training.executor_manager]}
  rnn:
    doc: Recurrent cells that build graphs for a Module, and an iterator over sentences in buckets.
    targets: [python]
    python_includes: [rnn.base, rnn.cells, rnn.convolutional, rnn.compound, rnn.fused, rnn.sentences, rnn.checkpoints]
    python_submodules: [rnn_cell, rnn, io]
  contrib: {doc: MXNet's contrib modules., targets: [python]}
  contrib.io: {doc: A loader as an iterator., targets: [python], reexports: [DataLoaderIter]}
  contrib.svrg_optimization:
    doc: Stochastic variance reduced gradient descent.
    targets: [python]
    python_includes: [training.svrg]
    python_submodules: [svrg_module, svrg_optimizer]
