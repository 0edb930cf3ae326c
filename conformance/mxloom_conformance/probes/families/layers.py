"""Gluon's layers and losses."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

import contextlib
import functools
from typing import Any

import numpy as np

from mxloom_conformance.probes.inputs import NAMING, constant, values
from mxloom_conformance.probes.notes import Notes
from mxloom_conformance.probes.registry import Args, Own, constructors, probe, vary
from mxloom_conformance.protocol.values import Handle


def build(notes: Notes, key: str, args: Args) -> tuple[Handle, list[Handle]]:
    """An initialized block and its parameters, whose names and shapes are seen first."""
    with notes.session.scope("name.restarted"):
        block = notes.make(key, **args)
    if "prefix" in args:
        notes.get("Block.prefix", block)
        notes.get("ParameterDict.prefix", notes.make("Block.params", block))
    collected = notes.make("Block.collect_params", block)
    notes.get("ParameterDict.keys", collected)
    parameters = notes.call("ParameterDict.values", collected)
    for parameter in parameters:
        notes.get("Parameter.shape", parameter)
        if not args.keys().isdisjoint(("center", "scale")):
            notes.get("Parameter.grad_req", parameter)
        if "sparse_grad" in args:
            notes.get("Parameter.grad_stype", parameter)
    notes.call("Block.initialize", block, init=notes.api.constant(0.25))
    return block, parameters


def see_parameters(notes: Notes, parameters: list[Handle]) -> None:
    for parameter in parameters:
        notes.get("Parameter.data", parameter)


def _layer(data: Any, notes: Notes, key: str, args: Args, *, training: bool = False) -> None:
    block, parameters = build(notes, key, args)
    if str(args.get("layout")).endswith("C"):
        data = np.moveaxis(data, 1, -1)
    given = notes.api.array(data, dtype=args.get("dtype", "float32"))
    if training:
        notes.call("random.seed", seed_state=1)
    # MXNet moves its statistics in the backward pass.
    with notes.session.scope("autograd.record") if training else contextlib.nullcontext():
        output = notes.api.run_block(block, given)
    notes.see("the output", output)
    if training and parameters:
        notes.call("NDArray.backward", output)
    see_parameters(notes, parameters)


def _on(*shape: int, training: bool = False) -> Any:
    return functools.partial(_layer, values(*shape), training=training)


def _container(notes: Notes, key: str, args: Args) -> None:
    block, _ = build(notes, key, args)
    if "batch_axis" in args and notes.session.supports("dynamic_members"):
        notes.check.has(block, "LossBlock", batch_axis=args["batch_axis"])


def _embedding(notes: Notes, key: str, args: Args) -> None:
    block, parameters = build(notes, key, args)
    if key == "Embedding.new":
        notes.see("the rows", notes.api.run_block(block, notes.api.array([2, 0])))
        see_parameters(notes, parameters)
        return
    notes.get("Parameter.dtype", parameters[0])
    trainer = notes.make("Trainer.new", params=parameters, optimizer="sgd")
    notes.see("the rows", notes.api.run_block(block, notes.api.array([2, 0])))
    notes.call("Trainer.learning_rate", trainer)


def _loss(notes: Notes, key: str, args: Args) -> None:
    block, _ = build(notes, key, args)
    pred, label = values(3, 2), np.sign(values(3, 2, start=3))
    inputs = [pred, label]
    if key == "KLDivLoss.new" and "axis" in args:
        block, _ = build(notes, key, {**args, "from_logits": False})
    match key.removesuffix("Loss.new"):
        case "SigmoidBinaryCrossEntropy" | "KLDiv" | "PoissonNLL":
            inputs = [(pred + 1.5) / 3, label + 2 if key.startswith("Poisson") else label > 0]
        case "SoftmaxCrossEntropy":
            pred = values(2, 2, 2)
            inputs = [pred, [[1, 0], [1, 1]] if args.get("sparse_label", True) else pred**2]
        case "Triplet":
            inputs = [pred, label, values(3, 2, start=5)]
        case "CosineEmbedding":
            inputs = [pred, label, [1, -1, -1]]
        case "CTC":
            label = np.array([[0, 1], [1, -1], [0, 0]])
            inputs = [values(3, 3, 3), label.T if args.get("label_layout") == "TN" else label]
    arrays = [notes.api.array(each) for each in inputs]
    if notes.session.supports("static_members"):
        notes.get("LossBlock.measure", block, pred=arrays[0], label=arrays[1], more=arrays[2:])
    else:
        notes.session.require("dynamic_members")
        notes.get("Block.invoke", block, args=arrays)
        notes.check.has(
            block,
            "LossBlock",
            **{name: args[name] for name in ("batch_axis", "weight") if name in args},
        )


_WEIGHTS = {"weight_initializer": constant(0.5), "bias_initializer": constant(-0.25)}
_SCALES = {"beta_initializer": constant(0.5), "gamma_initializer": constant(1.5)}
_STATISTICS = {
    "running_mean_initializer": constant(0.25),
    "running_variance_initializer": constant(2.0),
}
_NAMED = {"a_prefix": NAMING}


@probe("LIB-1", own=True)
def settings_that_allow_one_value_refuse_another(notes: Notes) -> None:
    notes.attempt("SyncBatchNorm.new", axis=-1)
    for name in ("DeformableConvolution", "ModulatedDeformableConvolution"):
        notes.attempt(f"{name}.new", channels=1, layout="NHWC")
    shared = notes.make("SyncBatchNorm.new", num_devices=2)
    notes.call("Block.initialize", shared)
    key, name = (
        ("Block.call_many", "inputs")
        if notes.session.supports("static_members")
        else ("Block.invoke", "args")
    )
    with notes.session.scope("autograd.train_mode"):
        notes.attempt(key, shared, **{name: [notes.api.array(values(2, 1, 2))]})


# fmt: off
vary("LIB-1", constructors("Block HybridBlock Sequential HybridSequential Concurrent HybridConcurrent RecurrentBlock RecurrentCell SequentialRNNCell HybridSequentialRNNCell"), _container, {"prefix": "own_"}, **_NAMED)
vary("LIB-1", "LossBlock.new", _container, {"weight": 1.0, "batch_axis": 1, **NAMING})
vary("LIB-1", constructors("Identity Flatten SELU GELU ELU Swish"), _on(2, 1, 2), {}, settings={**NAMING, "alpha": 0.5, "beta": 2.0})
vary("LIB-1", "RELU6.new", _on(2, 2), Own(NAMING))
vary("LIB-1", "LeakyReLU.new", _on(2, 2), {"alpha": 0.5, **NAMING})
vary("LIB-1", "PReLU.new", _on(2, 2), {}, settings={**NAMING, "alpha_initializer": constant(0.5), "in_channels": 2})
vary("LIB-1", "Activation.new", _on(2, 2), {"activation": "softsign", **NAMING})
vary("LIB-1", constructors("Lambda HybridLambda"), _on(2, 2), {"function": "abs", **NAMING})
vary("LIB-1", "Dropout.new", _on(3, 4, training=True), Own(rate=0.5), axes={"axes": [-1], **NAMING})
vary("LIB-1", "Dense.new", _on(2, 1, 3), {"units": 2},
     settings={**NAMING, **_WEIGHTS, "activation": "tanh", "dtype": "float64", "in_units": 3}, no_bias={"use_bias": False}, no_flattening={"flatten": False})
vary("LIB-1", constructors("Embedding SparseEmbedding"), _embedding, {"input_dim": 3, "output_dim": 2},
     settings={**NAMING, **_WEIGHTS, "dtype": "float64"}, a_sparse_gradient={"sparse_grad": True})

_NORMS: dict[str, Args] = {"settings": {**NAMING, **_SCALES, **_STATISTICS, "momentum": 0.75, "epsilon": 0.5, "in_channels": 2, "num_groups": 2},
          "no_center": {"center": False}, "no_scale": {"scale": False}, "global_statistics": {"use_global_stats": True}}
vary("LIB-1", "BatchNorm.new", _on(2, 2, 3, training=True), {}, **_NORMS, another_axis={"axis": -1})
vary("LIB-1", "BatchNormReLU.new", _on(2, 2, 3, training=True), Own(), **_NORMS, another_axis={"axis": -1})
vary("LIB-1", "SyncBatchNorm.new", _on(2, 2, 3, training=True), Own(), **_NORMS)
vary("LIB-1", constructors("InstanceNorm LayerNorm GroupNorm"), _on(1, 2, 3, 2), {}, **_NORMS, a_scale={"scale": True}, another_axis={"axis": -2})
vary("LIB-1", "ReflectionPad2D.new", _on(1, 1, 2, 2), {}, padding={"padding": 1, **NAMING})

for _rank, _layout in ((1, "NWC"), (2, "NHWC"), (3, "NDHWC")):
    _sizes, _uneven, _padding = (2, 3, 4)[-_rank:], [1, 1, 2][-_rank:], [0, 0, 1][-_rank:]
    _filters = {**NAMING, **_WEIGHTS, "activation": "tanh", "in_channels": 2, "groups": 2, "channels": 2}
    _groups: dict[str, Args] = {"settings": _filters, "no_bias": {"use_bias": False}, "channels_last": Own(layout=_layout)}
    _window = {"strides": [2, 2, 3][-_rank:], "padding": _padding, "dilation": _uneven}
    vary("LIB-1", f"Conv{_rank}D.new", _on(1, 2, *_sizes), {"channels": 1, "kernel_size": [2, 3, 2][-_rank:]}, a_window=_window, **_groups)
    vary("LIB-1", f"Conv{_rank}DTranspose.new", _on(1, 2, *(1, 1, 2)[-_rank:]), {"channels": 1, "kernel_size": [1, 2, 3][-_rank:]}, a_window=(Own if _rank == 3 else Args)(_window, output_padding=_padding), **_groups)
    _padded = {"pool_size": [2, 3, 3][-_rank:], "strides": [1, 1, 2][-_rank:], "padding": _padding}
    vary("LIB-1", constructors(f"MaxPool{_rank}D AvgPool{_rank}D"), _on(1, 1, *(2, 3, 5)[-_rank:]), {},
         a_window={**_padded, **NAMING}, rounding_up={"ceil_mode": True}, channels_last={"layout": _layout}, uncounted_padding={**_padded, "count_include_pad": False})
    vary("LIB-1", constructors(f"GlobalMaxPool{_rank}D GlobalAvgPool{_rank}D"), _on(1, 2, *_sizes), {}, channels_last={"layout": _layout, **NAMING})
    vary("LIB-1", f"PixelShuffle{_rank}D.new", _on(1, 2, *(1, 1, 2)[-_rank:]), Own(factor=_uneven, **NAMING))

_OFFSETS = {"offset_weight_initializer": constant(0.125), "offset_bias_initializer": constant(0.375)}
for _key, _base in (("DeformableConvolution.new", Args(channels=1)), ("ModulatedDeformableConvolution.new", Own(channels=1))):
    vary("LIB-1", _key, _on(1, 2, 2, 3), _base,
         settings={**NAMING, **_WEIGHTS, **_OFFSETS, "activation": "tanh"}, groups=Own(in_channels=2, groups=2, channels=2, num_deformable_group=2),
         a_window={"kernel_size": [1, 2], "strides": [2, 1], "padding": [0, 1], "dilation": [1, 2], "num_deformable_group": 2},
         no_bias={"use_bias": False}, no_offset_bias={"offset_use_bias": False})

vary("LIB-2", constructors("L2Loss L1Loss HuberLoss HingeLoss SquaredHingeLoss LogisticLoss SigmoidBinaryCrossEntropyLoss SoftmaxCrossEntropyLoss KLDivLoss CTCLoss TripletLoss PoissonNLLLoss CosineEmbeddingLoss SDMLLoss"), _loss, {},
     settings={**NAMING, "weight": 3.0, "rho": 0.5, "margin": 0.25, "smoothing_parameter": 0.125, "label_format": "binary", "layout": "TNC", "compute_full": True},
     samples_last={"batch_axis": 1}, probabilities={"from_sigmoid": True}, logits={"from_logits": True}, no_logits={"from_logits": False},
     dense_labels={"sparse_label": False}, classes_first={"axis": 0}, time_major_labels={"label_layout": "TN"}, batch_major_labels={"label_layout": "NT"}, signs={"label_format": "signed"})
# fmt: on
