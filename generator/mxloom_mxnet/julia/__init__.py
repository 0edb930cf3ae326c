"""MXNet's names and habits in Julia."""

from mxloom_generator.targets.julia.idioms import Idioms
from mxloom_mxnet.julia.column_major import reworded

# Julia's Core defines both names.
_TYPE_NAMES = {"Symbol": "SymbolicNode", "Module": "GraphModule"}

_PLAIN_TYPE_NAMES = {"NDArray": "DenseNDArray"}


_MODULE_NAMES = {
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

# So that `Dense` can name the layer in `MXLoom.Layers`.
_QUALIFIED_NAMESPACES = frozenset({"gluon.nn", "gluon.contrib.nn", "gluon.loss", "gluon.rnn"})

# The spec's names are reserved, or mean something else in Base.
_FUNCTION_NAMES = {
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


_BASE_FUNCTIONS = frozenset(
    "bind copy detach filter get! keys length push! read! reshape values".split()  # noqa: SIM905
)


_CHANGES_AN_ARGUMENT = frozenset(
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

_OPTIONAL_POSITIONALS = {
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

IDIOMS = Idioms(
    type_names=_TYPE_NAMES,
    plain_type_names=_PLAIN_TYPE_NAMES,
    module_names=_MODULE_NAMES,
    qualified_namespaces=_QUALIFIED_NAMESPACES,
    function_names=_FUNCTION_NAMES,
    base_functions=_BASE_FUNCTIONS,
    changes_an_argument=_CHANGES_AN_ARGUMENT,
    optional_positionals=_OPTIONAL_POSITIONALS,
    reworded=reworded,
)
