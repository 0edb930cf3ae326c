"""The functions of `contrib.quantization`.

Convolutions and dense layers are always quantized tensor by tensor, so `quantize_mode` and
`quantize_granularity` change nothing.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import mxloom as mx
from mxloom._api.errors import InvalidValueError
from mxloom._extras.quantizing.calibration import Collector
from mxloom._extras.quantizing.rewriting import Rewriter, calibrated

__all__ = [
    "calib_graph",
    "quantize_graph",
    "quantize_model",
    "quantize_model_mkldnn",
    "quantize_net",
    "quantize_net_v2",
]

Params = Mapping[str, Any]
Names = Sequence[str] | None


def quantize_graph(
    sym: Any,
    arg_params: Params,
    aux_params: Params,
    ctx: Any = None,
    excluded_sym_names: Names = None,
    excluded_op_names: Names = None,
    calib_mode: str = "entropy",
    quantized_dtype: str = "int8",
    quantize_mode: str = "full",
    quantize_granularity: str = "tensor-wise",
    *,
    logger: Any = None,
) -> tuple[Any, Params, Params, Any]:
    """The quantized graph and parameters, and a collector of ranges for `calib_graph`."""
    if calib_mode not in ("none", "naive", "entropy"):
        raise InvalidValueError(f"calib_mode is none, naive or entropy, not '{calib_mode}'")
    if quantized_dtype not in ("auto", "int8", "uint8"):
        raise InvalidValueError(f"quantized_dtype is auto, int8 or uint8, not '{quantized_dtype}'")
    # uint8 cannot hold negative values, so it is used only where calibration finds none.
    rewriter = Rewriter(sym, arg_params, "int8" if quantized_dtype == "int8" else "auto")
    graph = rewriter.rewrite(excluded_sym_names or (), excluded_op_names or ())
    collector = None if calib_mode == "none" else Collector(rewriter.sources, calib_mode)
    return graph, rewriter.params, aux_params, collector


def calib_graph(
    qsym: Any,
    arg_params: Params,
    aux_params: Params,
    collector: Any,
    calib_mode: str = "entropy",
    quantized_dtype: str = "int8",
    logger: Any = None,
) -> tuple[Any, Params, Params]:
    """Fixes the ranges that the collector has found. The parameters may be the original ones."""
    params, wanted = dict(arg_params), qsym.list_arguments()
    for name, array in arg_params.items():
        if f"{name}_quantize_min" in wanted:
            names = (f"{name}_quantize{end}" for end in ("", "_min", "_max"))
            params.update(zip(names, mx.nd.contrib.quantize_v2(array), strict=True))
    params = {name: params[name] for name in wanted if name in params}
    return calibrated(qsym, collector.limits() if collector else {}), params, aux_params


def _batches(data: Any, count: int | None) -> Iterator[Sequence[Any]]:
    """The inputs in each batch of an iterator or a loader, up to `count` samples."""
    if data is None:
        raise InvalidValueError("calibration needs calib_data")
    if isinstance(data, mx.io.DataIter):
        data.reset()
    seen = 0
    for batch in data:
        arrays = batch.data if isinstance(batch, mx.io.DataBatch) else batch
        arrays = arrays if isinstance(arrays, list | tuple) else [arrays]
        yield arrays
        if count is not None and (seen := seen + len(arrays[0])) >= count:
            return


def quantize_model(
    sym: Any,
    arg_params: Params,
    aux_params: Params,
    data_names: Sequence[str] = ("data",),
    label_names: Names = ("softmax_label",),
    ctx: Any = None,
    excluded_sym_names: Names = None,
    excluded_op_names: Names = None,
    calib_mode: str = "entropy",
    calib_data: Any = None,
    num_calib_examples: int | None = None,
    quantized_dtype: str = "int8",
    quantize_mode: str = "smart",
    quantize_granularity: str = "tensor-wise",
    logger: Any = None,
) -> tuple[Any, Params, Params]:
    """A quantized graph with its parameters and states, calibrated on `calib_data`."""
    graph, params, _, collector = quantize_graph(
        sym,
        arg_params,
        aux_params,
        ctx,
        excluded_sym_names,
        excluded_op_names,
        calib_mode,
        quantized_dtype,
    )
    executor, bound = None, None
    for arrays in _batches(calib_data, num_calib_examples) if collector else ():
        inputs = dict(zip(data_names, arrays, strict=False))
        shapes = {name: array.shape for name, array in inputs.items()}
        if executor is None or shapes != bound:
            executor, bound = sym.simple_bind(ctx or mx.cpu(), "null", **shapes), shapes
            executor.copy_params_from(arg_params, aux_params, allow_extra_params=True)
            executor.set_monitor_callback(collector.collect, monitor_all=True)
        executor.forward(**inputs)
    return calib_graph(graph, params, aux_params, collector)


quantize_model_mkldnn = quantize_model


def quantize_net_v2(
    network: Any,
    quantized_dtype: str = "auto",
    quantize_mode: str = "full",
    quantize_granularity: str = "tensor-wise",
    exclude_layers: Names = None,
    exclude_layers_match: Names = None,
    exclude_operators: Names = None,
    calib_data: Any = None,
    data_shapes: Any = None,
    calib_mode: str = "none",
    num_calib_examples: int | None = None,
    ctx: Any = None,
    *,
    logger: Any = None,
) -> Any:
    """A quantized `SymbolBlock` from a hybrid block, which it hybridizes."""
    ctx = ctx or mx.cpu()
    if data_shapes:
        sample = [mx.nd.zeros(each[1], ctx) for each in data_shapes]
    else:
        batch = next(_batches(calib_data, None))
        has_label = len(batch) > 1 and isinstance(calib_data, mx.gluon.data.DataLoader)
        sample = [each.as_in_context(ctx) for each in (batch[:-1] if has_label else batch)]
    network.hybridize()
    network(*sample)
    names = ["data"] if len(sample) == 1 else [f"data{at}" for at in range(len(sample))]
    with tempfile.TemporaryDirectory() as folder:
        prefix = f"{folder}/model"
        network.export(prefix)
        symbol, args, states = mx.model.load_checkpoint(prefix, 0)
        patterns = exclude_layers_match or ()
        layers = (each.name or "" for each in symbol.get_internals())
        excluded = [
            *(exclude_layers or ()),
            *(name for name in layers if any(re.search(p, name) for p in patterns)),
        ]
        quantized = quantize_model(
            symbol,
            args,
            states,
            names,
            None,
            ctx,
            excluded,
            exclude_operators,
            calib_mode,
            calib_data,
            num_calib_examples,
            quantized_dtype,
        )
        mx.model.save_checkpoint(prefix, 0, *quantized)
        return mx.gluon.SymbolBlock.imports(
            f"{prefix}-symbol.json", names, f"{prefix}-0000.params", ctx
        )


def quantize_net(
    network: Any,
    quantized_dtype: str = "auto",
    quantize_mode: str = "full",
    *args: Any,
    **kwargs: Any,
) -> Any:
    """`quantize_net_v2`, without `quantize_granularity`."""
    return quantize_net_v2(network, quantized_dtype, quantize_mode, "tensor-wise", *args, **kwargs)
