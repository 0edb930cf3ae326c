"""The operators of `contrib` that fit no other group, and the optimizer steps that it wraps."""

# One case a line reads better than a wrapped one.
# ruff: noqa: E501

from typing import Any

import numpy as np

from mxloom_conformance.operators.recipes.recipe import (
    alone,
    call,
    forward,
    unrivalled,
    within,
)

_ROTATED = [[0, 2.25, 1.75, 3, 2, 30], [1, 1, 3, 5, 0.5, -100]]
_UPRIGHT = [[0, 0, 1, 3, 3], [1, 1, 0, 4, 2]]
_DEFORMABLE: dict[str, Any] = {"spatial_scale": 0.875, "pooled_size": 2, "sample_per_part": 2}
_PROCESS = (within(0.5, 2, 2, 3), within(0, 1, 3), within(1, 3, 3), within(0, 1, 2, 3).tolist())
_EVENTS = ([[0.5, 1, 0.25], [1, 0.5, 2]], [[0, 2, 0], [1, 1, 2]], [3, 2], [3, 4])
_MOMENTS = (within(-2, 2, 2, 3), (2, 3), (2, 3), within(0.5, 2, 2, 3))
_MASTER = _MOMENTS[:1]
_MIXED = ("float16", "float16", "float32", "float32", "float32") * 2
_ADAMW = {"lr": 0.25, "eta": 0.5, "wd": 0.125}
_SEVERAL = {"lrs": (0.25, 0.5), "wds": (0, 0.25), "etas": (1, 0.5), "num_weights": 2}
_LAMB = {"learning_rates": (0.25, 0.5), "wds": (0, 0.25), "step_count": (1, 3), "num_tensors": 2}
_GRAPH = [[0, 1, 2], [3, 0, 0], [4, 5, 0]]
_COUNTS = np.array([1, 0, 2, 9, 30, 70, 99, 60, 41, 0, 3, 1, 1])

# fmt: off
RECIPES = [
    *(forward("_contrib_allclose", [1, 2], [1, 2.25], atol=atol) for atol in (0.125, 0.5)),
    forward("_histogram", (3, 4), bin_cnt=3, range=(-1, 2)),
    forward("_histogram", (3, 4), [-2, -0.25, 0, 1.5]),
    alone(forward("_scatter_set_nd", (2, 3), (2,), [[1, 0], [0, 2]], shape=(2, 3))),
    forward("_sample_unique_zipfian", range_max=1, shape=(2, 1)),
    *(forward("_contrib_RROIAlign", (2, 2, 4, 5), _ROTATED, pooled_size=(2, 3), spatial_scale=0.75, sampling_ratio=ratio) for ratio in (-1, 2)),
    unrivalled("_contrib_RROIAlign", (2, 2, 4, 5), _ROTATED, pooled_size=(2, 3), spatial_scale=0.75),
    call("_contrib_DeformablePSROIPooling", (2, 4, 3, 4), _UPRIGHT, (2, 2, 2, 2), output_dim=1, group_size=2, trans_std=0.1, **_DEFORMABLE),
    call("_contrib_DeformablePSROIPooling", (2, 2, 3, 4), _UPRIGHT, (2, 4, 1, 1), output_dim=2, group_size=1, part_size=1, trans_std=0.1, **_DEFORMABLE),
    call("_contrib_DeformablePSROIPooling", (2, 2, 3, 4), _UPRIGHT, output_dim=2, group_size=1, no_trans=True, **_DEFORMABLE),
    forward("_contrib_hawkesll", *_PROCESS, *_EVENTS, dtypes=(*["float32"] * 5, "int32")),
    forward("_contrib_calibrate_entropy", _COUNTS, np.arange(14) - 6.5, num_quantized_bins=5),
    alone(forward("_contrib_group_adagrad_update", (2, 3), (2, 3), within(0, 1, 2, 1), lr=0.25, rescale_grad=2, clip_gradient=1.5)),
    forward("_adamw_update", *_MOMENTS, [1], **_ADAMW),  # MXNet scales the gradient in place.
    forward("_mp_adamw_update", *_MOMENTS, *_MASTER, [2], **_ADAMW),
    forward("_multi_adamw_update", *_MOMENTS * 2, [2], clip_gradient=1.5, **_SEVERAL),
    forward("_multi_mp_adamw_update", *(_MOMENTS + _MASTER) * 2, [2], dtypes=_MIXED, **_SEVERAL),
    forward("_multi_lamb_update", *_MOMENTS * 2, upper_bound=2, rescale_grad=2, **_LAMB),
    forward("_multi_mp_lamb_update", *(_MOMENTS + _MASTER) * 2, dtypes=_MIXED, bias_correction=False, **_LAMB),
    unrivalled("_contrib_fft", (2, 3)),
    unrivalled("_contrib_ifft", (2, 6)),
    unrivalled("_contrib_count_sketch", (2, 3), [[0, 1, 0]], [[1, -1, -1]], out_dim=2),
    *(alone(forward(f"_contrib_{name}", _GRAPH)) for name in ("getnnz", "dgl_adjacency")),
    alone(forward("_contrib_edge_id", _GRAPH, [0, 1], [1, 1])),
    alone(forward("_contrib_dgl_subgraph", _GRAPH, [0, 2], num_args=2, return_mapping=True)),
    alone(forward("_contrib_dgl_graph_compact", _GRAPH, [0, 1, 2, 3], num_args=2, return_mapping=True, graph_sizes=(2,))),
    alone(forward("_contrib_dgl_csr_neighbor_uniform_sample", _GRAPH, [0], num_args=2, max_num_vertices=3)),
    alone(forward("_contrib_dgl_csr_neighbor_non_uniform_sample", _GRAPH, [1, 2, 1], [0], num_args=3, max_num_vertices=3)),
    forward("_contrib_boolean_mask", (3, 2), [1, 0, 1]),
    alone(forward("WarpCTC", (6, 3), [1, 2, 2, 0], label_length=2, input_length=3)),
]
# fmt: on
