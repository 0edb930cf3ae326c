namespace: gluon.contrib.nn
namespaces:
  gluon.contrib: {doc: Gluon's contrib modules.}
  gluon.contrib.nn: {doc: Blocks for networks that branch.}

objects:
  Concurrent:
    doc: Blocks that get the same input. Their outputs are concatenated along an axis.
    runtime: training.gluon.containers.Concurrent
    extends: Sequential
    constructor: {inherits: true, params: {axis: axis = -1}}
  HybridConcurrent:
    doc: Hybrid blocks that get the same input. Their outputs are concatenated along an axis.
    runtime: training.gluon.containers.HybridConcurrent
    extends: HybridSequential
    constructor: {inherits: true, params: {axis: axis = -1}}
  Identity:
    doc: Returns its input.
    runtime: training.gluon.layers.Identity
    extends: HybridBlock
    constructor: {inherits: true}
