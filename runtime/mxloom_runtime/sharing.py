"""Which calls may run concurrently: what each class holds, and which arrays a call writes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from mxloom_runtime.abi.access_sets import CONSTANT, Rule, allocation_of, attributes, sharing
from mxloom_runtime.core.nesting import flattened

if TYPE_CHECKING:
    from mxloom_runtime.abi.exports import Export

RULES = {
    "array.ndarray.NDArray": Rule(
        memory=lambda array: allocation_of(array._values), parts=attributes("grad")
    ),
    "core.context.Context": CONSTANT,
    "core.scope.Scope": CONSTANT,
    "graph.symbol.symbol.Symbol": CONSTANT,
    "graph.symbol.graph.Graph": CONSTANT,
    "graph.symbol.graph.Node": CONSTANT,
    "training.initializer.base.Initializer": CONSTANT,
    "training.module.predictor.Predictor": CONSTANT,
    "data.batch.DataDesc": CONSTANT,
    "data.gluon.datasets.Dataset": CONSTANT,
    "data.gluon.datasets.ArrayDataset": Rule(changes=False, only_reads_data=True),
    "data.batch.DataBatch": Rule(changes=False, only_reads_data=True),
    "data.batch.DataIter": Rule(only_reads_data=True),
    # Their other attributes are large, and either unshared or read-only.
    "data.gluon.loader.DataLoader": Rule(parts=attributes("_dataset", "_sampler")),
    "data.gluon.epoch.Epoch": Rule(parts=attributes()),
    "data.image.record_iter.ImageRecordIter": Rule(parts=attributes()),
    "data.image.record_iter.ImageDetRecordIter": Rule(parts=attributes()),
    "data.image.augmenters.Augmenter": CONSTANT,
    "data.image.detection.DetAugmenter": CONSTANT,
    "graph.plan.plan.Plan": CONSTANT,
    "graph.plan.plan.Run": CONSTANT,
    "graph.plan.typed_graph.TypedGraph": CONSTANT,
    "graph.cached_graph.CachedGraph": CONSTANT,
    "training.kvstore.store.KVStore": Rule(parts=attributes("updater", "_ranks")),
    "training.distributed.ranks.Ranks": Rule(parts=attributes()),
    "training.optimizer.updater.Updater": Rule(parts=attributes("optimizer")),
    "training.optimizer.base.Optimizer": Rule(parts=attributes("lr_scheduler")),
}

LOOKUPS = frozenset(
    {
        "Block.field",
        "Block.has_hooks",
        "Block.name_scope",
        "HybridSequential.layers",
        "ParameterDict.keys",
        "ParameterDict.lookup",
        "ParameterDict.values",
        "Sequential.layers",
    }
)

RECEIVER = "self"
WRITTEN = {
    "NDArray.assign": [RECEIVER],
    "NDArray.attach_grad": [RECEIVER],
    "NDArray.combine_in_place": [RECEIVER],
    "NDArray.set_at": [RECEIVER],
    "NDArray.copyto": ["other"],
    "CustomOp.assign": ["dst"],
    "CustomOp.forward": ["out_data", "aux"],
    "CustomOp.backward": ["in_grad", "aux"],
    "Initializer.fill": ["array"],
    "Initializer.init_bias": ["array"],
    "Initializer.init_default": ["array"],
    "Initializer.init_weight": ["array"],
    "Optimizer.update": ["weight", "state"],
    "Updater.apply": ["weight"],
    "autograd.mark_variables": ["variables", "gradients"],
    "gluon.utils.clip_global_norm": ["arrays"],
    "gluon.utils.clip_without_warning": ["arrays"],
    "nd.custom": ["inputs"],
    "nd.reset_arrays": ["data"],
}
"""Besides any `out`, and the inputs of an operator that has states."""

DIFFERENTIATED = {
    "NDArray.backward": RECEIVER,
    "autograd.backward": "heads",
    "autograd.grad": "heads",
}


def _written(export: Export, values: Sequence[Any]) -> Iterator[object]:
    names = [RECEIVER] * export.takes_receiver + [param.name for param in export.params]
    given = dict(zip(names, values, strict=False))
    yield given.get("out")
    yield [given.get(name) for name in WRITTEN.get(export.key, ())]
    if heads := DIFFERENTIATED.get(export.key):
        yield [getattr(head, "entry", None) for head in flattened([given.get(heads)])]
    if export.operator and _has_states(export.operator):
        yield values


def _has_states(operator: str) -> bool:
    from mxloom_runtime.operators import table

    # Multi-weight updates take their states among their variadic inputs.
    inputs = table.definition(operator).inputs
    return operator.endswith("_update") or any(each.auxiliary for each in inputs)


sharing.rules, sharing.lookups, sharing.written = RULES, LOOKUPS, _written
