"""Where the support layer steps in to give MXNet's Python habits to generated code."""

MIXINS = {
    "NDArray": "arrays.ArrayIdioms",
    "Symbol": "symbols.SymbolIdioms",
    "Context": "contexts.ContextIdioms",
    "DataDesc": "iterators.DescIdioms",
    "DataIter": "iterators.IteratorIdioms",
    "Block": "blocks.BlockIdioms",
    "Sequential": "blocks.SequenceIdioms",
    "HybridSequential": "blocks.SequenceIdioms",
    "ParameterDict": "blocks.DictIdioms",
}

REPLACED = {"NDArray.reshape", "Symbol.simple_bind", "DataIter.next", "Block.invoke"}
"""Members that a mixin provides instead."""

EXTRAS = {
    "autograd": ["modes.set_recording", "modes.set_training"],
    "initializer": ["registration.register_initializer as register"],
    "metric": ["registration.numpy_metric as np", "registration.register_metric as register"],
    "operator": ["registration.register_operator as register"],
    "optimizer": ["registration.register_optimizer as register"],
}
"""Functions that a namespace gains. One takes the place of a generated function of its name."""

INCOMING = {"DType": "numpy_type", "Frontend": "frontend"}
OUTGOING = {"DataBatch": "as_batch", "DataIter": "as_iterator"}
"""Adapters, by type, for values from and to the runtime."""

ANNOTATIONS = {"DType": "DTypeLike", "Frontend": "Any"}

HOOKS = {"DataIter.next": (("next", "__next__"), "adapters.next_batch")}
"""The attributes that override a method, and what calls them, where those are unusual."""

AFTER_CONSTRUCTION = {"EvalMetric": "self.reset()"}
