"""Julia's exceptions to the generic rules, for mxloom's spec. Members are named by their keys."""

from __future__ import annotations

TYPE_NAMES = {"Symbol": "SymbolicNode", "Module": "GraphModule"}
"""Renamed, since Julia's `Core` already defines both names."""

PLAIN_TYPE_NAMES = {"NDArray": "DenseNDArray"}

ELEMENT_TYPE_ENUM = "DType"
"""The enum whose values are written as Julia's own types."""

MODULE_NAMES = {
    "": "",
    "base": "",
    "context": "",
    "nd": "ND",
    "nd.contrib": "NDContrib",
    "nd.linalg": "NDLinalg",
    "nd.random": "NDRandom",
    "nd.sparse": "Sparse",
    "gluon.utils": "Gluon",
    "gluon.nn": "NN",
    "gluon.contrib.nn": "NN",
    "gluon.loss": "Losses",
    "gluon.rnn": "Recurrent",
    "gluon.data": "Data",
    "callback": "Callbacks",
    "initializer": "Initializers",
    "kvstore": "KVStores",
    "metric": "Metrics",
    "model": "Checkpoints",
    "name": "Naming",
    "operator": "CustomOps",
    "optimizer": "Optimizers",
    "random": "Sampling",
}
"""The empty name is the package itself."""

QUALIFIED_NAMESPACES = frozenset({"gluon.nn", "gluon.contrib.nn", "gluon.loss", "gluon.rnn"})
"""Their types are not exported, so that `Dense` can name the layer in `MXLoom.Layers`."""

FUNCTION_NAMES = {
    "NDArray.copyto": "copy_to!",
    "NDArray.size": "length",
    "NDArray.ndim": "ndims",
    "Symbol.eval": "evaluate",
    "KVStore.broadcast": "broadcast_keys!",
    "Initializer.fill": "fill_array!",
    "HybridBlock.export": "export_block",
    "Parameter.var": "variable",
    "ParameterDict.get": "get!",
    "Block.call": "call_one",
}
"""Renamed, since the spec's name is reserved or means something else in Base."""

PARAMETER_NAMES = {"begin": "start", "end": "stop"}

BASE_FUNCTIONS = frozenset(
    "bind copy detach filter get! keys length push! read! reshape values".split()  # noqa: SIM905
)
"""Methods with these names extend Base."""

USUAL_BASE_FUNCTIONS = frozenset(
    """append! close contains count delete! empty! filter first flush get haskey insert! isempty
    last length map match merge merge! open parse pop! position put! read replace reset reverse run
    seek size skip sort sort! split sum take! wait write""".split()  # noqa: SIM905
)
"""The default for `BASE_FUNCTIONS`, in a library other than mxloom."""

CHANGES_AN_ARGUMENT = frozenset(
    {
        "BaseModule.update_metric",
        "CustomOp.assign",
        "CustomOp.backward",
        "CustomOp.forward",
        "Initializer.init_bias",
        "Initializer.init_default",
        "Initializer.init_weight",
        "KVStore.pull",
        "KVStore.row_sparse_pull",
        "NDArray.backward",
        "autograd.backward",
        "autograd.mark_variables",
        "gluon.utils.clip_global_norm",
        "random.seed",
    }
)
"""These get a `!` because they mutate an argument other than the receiver."""

OPTIONAL_POSITIONALS = {
    "Optimizer.update": ("state",),
    "RecurrentBlock.state_shapes": ("batch_size",),
    "cpu": ("device_id",),
    "gpu": ("device_id",),
    "Context.new": ("device_id",),
    "kvstore.create": ("name",),
    "nd.arange": ("start", "stop"),
    "model.save_checkpoint": ("symbol", "arg_params", "aux_params"),
    "NDArray.backward": ("out_grad",),
    "Executor.backward": ("out_grads",),
    "Executor.copy_params_from": ("aux_params",),
    "BaseModule.backward": ("out_grads",),
    "BaseModule.bind": ("label_shapes",),
    "BaseModule.set_params": ("arg_params", "aux_params"),
    "BaseModule.update_metric": ("labels",),
    "Module.reshape": ("label_shapes",),
    "BucketingModule.switch_bucket": ("label_shapes",),
    "Block.collect_params": ("select",),
    "Block.initialize": ("init",),
    "Block.register_child": ("name",),
    "Parameter.data": ("ctx",),
    "Parameter.grad": ("ctx",),
    "Parameter.initialize": ("init",),
    "Parameter.set_trainer": ("trainer",),
    "ParameterDict.initialize": ("init",),
    "Trainer.new": ("optimizer_params",),
    "DataBatch.new": ("label",),
    "Dataset.take": ("count",),
    "NDArrayIter.new": ("label",),
    "MNISTIter.new": ("image", "label"),
    "Uniform.new": ("scale",),
    "Normal.new": ("sigma",),
}
"""Other optional parameters are keywords."""
