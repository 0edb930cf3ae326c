"""Where the support layer steps in to give MXNet's Python habits to generated code."""

from __future__ import annotations

from mxloom_generator.model import Function, Param
from mxloom_generator.targets.python.idioms import Idioms

_MIXINS = {
    "NDArray": "arrays.ArrayIdioms",
    "Symbol": "symbols.SymbolIdioms",
    "Context": "contexts.ContextIdioms",
    "DataDesc": "iterators.DescIdioms",
    "DataIter": "iterators.IteratorIdioms",
    "Initializer": "initializers.InitializerIdioms",
    "Block": "blocks.BlockIdioms",
    "Sequential": "blocks.SequenceIdioms",
    "HybridSequential": "blocks.SequenceIdioms",
    "Lambda": "blocks.LambdaIdioms",
    "HybridLambda": "blocks.HybridLambdaIdioms",
    "ParameterDict": "blocks.DictIdioms",
    "RecurrentBlock": "blocks.RecurrentIdioms",
    "RNN": "blocks.RecurrentLayerIdioms",
    "LSTM": "blocks.RecurrentLayerIdioms",
    "GRU": "blocks.RecurrentLayerIdioms",
    "SequentialRNNCell": "blocks.SequenceIdioms",
    "Dataset": "datasets.DatasetIdioms",
    "Sampler": "datasets.SamplerIdioms",
    "BatchSampler": "datasets.BatchSamplerIdioms",
    "DataLoader": "datasets.LoaderIdioms",
}

_HAND_WRITTEN_MIXINS = {
    "Block": "block_mixins.BlockMixin",
    "HybridBlock": "block_mixins.HybridBlockMixin",
    "HookHandle": "block_mixins.HookHandleMixin",
    "Parameter": "parameter_mixins.ParameterMixin",
    "ParameterDict": "parameter_mixins.ParameterDictMixin",
    "Trainer": "parameter_mixins.TrainerMixin",
    "LossBlock": "layer_mixins.LossMixin",
    "RecurrentCell": "layer_mixins.CellMixin",
    **dict.fromkeys(("RNN", "LSTM", "GRU"), "layer_mixins.RecurrentLayerMixin"),
    **dict.fromkeys(("ResNetV1", "ResNetV2"), "layer_mixins.ResNetMixin"),
    **dict.fromkeys(("Lambda", "HybridLambda"), "layer_mixins.LambdaMixin"),
    "NumpyNDArray": "numpy_classes.ArrayMethods",
    "NumpySymbol": "numpy_classes.SymbolMethods",
    "NDArrayIter": "iterator_idioms.ArrayIterIdioms",
    **dict.fromkeys(("CSVIter", "MNISTIter", "LibSVMIter"), "iterator_idioms.FileIterIdioms"),
    **dict.fromkeys(("ImageRecordIter", "ImageDetRecordIter"), "iterator_idioms.FileIterIdioms"),
    "BaseImageIter": "iterator_idioms.ImageIterIdioms",
    "MXIndexedRecordIO": "dataset_idioms.RecordIndexIdioms",
    "RecordFileDataset": "dataset_idioms.RecordFileIdioms",
    "ImageFolderDataset": "dataset_idioms.ImageFolderIdioms",
    **dict.fromkeys(("PublishedDataset", "ImageRecordDataset"), "dataset_idioms.TransformIdioms"),
    "DataLoader": "dataset_idioms.ForkingLoaderIdioms",
    "Optimizer": "optimizer_idioms.OptimizerIdioms",
    "Updater": "optimizer_idioms.UpdaterIdioms",
    "EvalMetric": "metric_idioms.MetricIdioms",
    "Initializer": "initializer_idioms.SettingsIdioms",
    "Load": "initializer_idioms.LoadIdioms",
    "KVStore": "store_idioms.BuiltInStoreIdioms",
    "BaseModule": "module_idioms.BaseModuleIdioms",
    "Module": "module_idioms.ModuleIdioms",
    "BucketingModule": "module_idioms.BucketingIdioms",
    "SequentialModule": "module_idioms.SequentialIdioms",
    "CSRNDArray": "sparse_methods.CSRMethods",
    "CustomOpProp": "custom_storage.DenseOperands",
    "Executor": "executor_methods.ExecutorMethods",
    "RowSparseNDArray": "sparse_methods.BaseSparseNDArray",
}

_REPLACED = {
    *("NDArray.expand_dims", "NDArray.flatten", "NDArray.reshape", "NDArray.squeeze"),
    "NDArray.asscalar",
    "Symbol.infer_shape_partial",
    "Symbol.simple_bind",
    "DataIter.next",
    "BaseImageIter.next_sample",
    *("Optimizer.update", "Optimizer.create_state", "Optimizer.count_update", "Updater.apply"),
    *(
        f"EvalMetric.{name}{end}"
        for name in ("name", "sum_metric", "num_inst")
        for end in ("", "=")
    ),
    *(
        "EvalMetric.reset",
        "Initializer.init_weight",
        "BaseModule.update_metric",
        "BaseModule.score",
    ),
    *("MXIndexedRecordIO.keys", "MXIndexedRecordIO.idx"),
    *("ImageFolderDataset.items", "ImageFolderDataset.items="),
    "Block.invoke",
    "Block.hybridize",
    "Block.collect_params",
    "Block.save_parameters",
    "Block.register_op_hook",
    "HookHandle.detach",
    "RecurrentBlock.begin_state",
}

_CALLED_BY_MIXIN = {"Initializer.fill"}

_EXTRAS = {
    "": ["scopes.attr_scope", "scopes.AttrScope"],
    "attribute": ["scopes.AttrScope"],
    "autograd": ["modes.set_recording", "modes.set_training"],
    "gluon.utils": ["blocks.clip_global_norm"],
    "initializer": ["initializers.InitDesc", "registration.register_initializer as register"],
    "kvstore": ["registration.create_store as create"],
    "metric": [
        "registration.create_metric as create",
        "registration.numpy_metric as np",
        "registration.register_metric as register",
    ],
    "name": ["scopes.NameManager", "scopes.Prefix", "scopes.prefixed", "scopes.restarted"],
    "operator": ["registration.register_operator as register"],
    "optimizer": ["registration.register_optimizer as register"],
}

_INCOMING = {"DType": "numpy_type", "Frontend": "frontend"}
_OUTGOING = {
    "Frontend": "frontend_name",
    "LogHandler": "as_log_handler",
    "DataBatch": "as_batch",
    "DataDesc": "as_desc",
    "DataIter": "as_iterator",
    "Dataset": "as_dataset",
    "Column": "as_column",
    "KVStoreLike": "as_store",
    "Sampler": "as_sampler",
    "SampleFunction": "on_fields",
    "ValueFunction": "on_value",
}

_ANNOTATIONS = {
    "DType": "DTypeLike",
    "Frontend": "Any",
    **dict.fromkeys(("ArrayFunction", "GraphFunction", "SampleFunction"), "Callable[..., Any]"),
}

_HOOKS = {
    "HybridBlock.hybrid_forward": (("hybrid_forward",), "blocks.hybrid_forward"),
    "DataIter.next": (("next", "__next__"), "adapters.next_batch"),
    "BaseImageIter.next_sample": (("next_sample",), "adapters.next_batch"),
    "Optimizer.update": (("update", "update_multi_precision"), ""),
    "Optimizer.create_state": (("create_state", "create_state_multi_precision"), ""),
    "Dataset.length": (("__len__", "length"), ""),
    "Dataset.item": (("__getitem__", "item"), "lambda method, idx: adapters.boxed(method(idx))"),
    "Sampler.indices": (("__iter__", "indices"), "lambda method: list(method())"),
    "Sampler.batches": (("__iter__", "batches"), "lambda method: [list(b) for b in method()]"),
    "Sampler.length": (("__len__", "length"), ""),
}

_PRIVATE_STATE = {
    "BaseModule": ("_arg_params", "_aux_params", "_preload_opt_states", "_params_dirty"),
    "Block": ("_kwargs", "_cached_graph", "_cached_op", "_active"),
    "Parameter": ("_data", "_grad", "_deferred_init", "_var", "_ctx_list"),
    "Trainer": ("_contexts",),
}

_AFTER_CONSTRUCTION = {
    "EvalMetric": "self.reset()",
    "Optimizer": "self.set_lr_mult({})\nself.set_wd_mult({})",
    "RecurrentCell": "self.reset()",
}


def _takes_attributes(function: Function) -> bool:
    """Whether it makes a node, whose attributes may also be given as keyword arguments."""
    has_attr = any(param.name == "attr" for param in function.params)
    return function.located and has_attr and not any(param.keywords for param in function.params)


def _ignores_settings(function: Function) -> bool:
    """MXNet does not look at the keyword arguments of an operator that has no settings."""
    if not function.operator or function.has_receiver:
        return False
    own = [param for param in function.params if param.name not in ("out", "name", "attr")]
    return bool(own) and all(str(param.type).rstrip("?") in ("NDArray", "Symbol") for param in own)


def _further_parameter(function: Function) -> str | None:
    if _takes_attributes(function):
        return "**kwargs: object"
    return "**ignored: object" if _ignores_settings(function) else None


def _argument(function: Function, param: Param, code: str) -> str:
    if param.variadic and _takes_attributes(function):
        return f"adapters.named_inputs({code}, kwargs)"
    if param.name == "attr" and _takes_attributes(function):
        lenient = ", ignores_settings=True" * _ignores_settings(function)
        return f"adapters.node_attributes(attr, kwargs{lenient})"
    return code


IDIOMS = Idioms(
    mixins=_MIXINS,
    hand_written_mixins=_HAND_WRITTEN_MIXINS,
    replaced=_REPLACED,
    called_by_mixin=_CALLED_BY_MIXIN,
    extras=_EXTRAS,
    incoming=_INCOMING,
    outgoing=_OUTGOING,
    annotations=_ANNOTATIONS,
    hooks=_HOOKS,
    private_state=_PRIVATE_STATE,
    after_construction=_AFTER_CONSTRUCTION,
    errors_namespace="base",
    further_parameter=_further_parameter,
    argument=_argument,
)
