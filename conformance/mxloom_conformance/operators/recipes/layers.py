"""Activations, normalizations, sequences, attention and losses."""

# One call a line reads better than a wrapped one.
# ruff: noqa: E501

from typing import Any

from mxloom_conformance.operators.recipes.recipe import (
    CUBE,
    FLAGS,
    call,
    forward,
    refused,
    unrivalled,
    within,
)

_GATES = {"rnn_relu": 1, "rnn_tanh": 1, "gru": 3, "lstm": 4}
_STEPS = (4, 2, 3)
_STATISTICS = ([0.5, -1, 0], [0.5, 1, 2])


def _rnn(
    mode: str, layers: int, directions: int, width: int = 2, make: Any = call, **settings: Any
) -> Any:
    """Three steps of two samples with one feature, and states of size 2."""
    columns = 1 + (layers - 1) * directions * width + layers * (width + 2)
    count = directions * (_GATES[mode] * 2 * columns + (width != 2) * layers * 2 * width)
    states = [(layers * directions, 2, size) for size in (width, 2)[: 1 + (mode == "lstm")]]
    lengths = [[3, 1]] if settings.get("use_sequence_length") else []
    settings |= {"state_size": 2, "num_layers": layers, "bidirectional": directions == 2}
    return make("RNN", (3, 2, 1), within(-1, 1, count), *states, *lengths, mode=mode, **settings)


# fmt: off
RECIPES = [
    *(call("LeakyReLU", (2, 4), act_type=kind, slope=0.5) for kind in ("leaky", "elu", "gelu")),
    *(make("LeakyReLU", (2, 4), act_type="selu") for make in (forward, unrivalled)),
    *(call("LeakyReLU", CUBE, gamma, act_type="prelu") for gamma in ((3,), (1,))),
    unrivalled("LeakyReLU", CUBE, (2, 1, 4), act_type="prelu"),
    unrivalled("LeakyReLU", (2, 4), act_type="rrelu", lower_bound=0.25, upper_bound=0.25),
    *(call("softmin", CUBE, axis=axis, temperature=heat) for axis, heat in ((-1, None), (-2, 2.0))),
    *(call("LayerNorm", CUBE, (CUBE[axis],), (CUBE[axis],), axis=axis) for axis in (-1, 1)),
    forward("LayerNorm", CUBE, (4,), (4,), eps=0.25, output_mean_var=True),
    refused("LayerNorm", CUBE, (3,), (3,)),
    *(call("InstanceNorm", shape, (3,), (3,), eps=0.25) for shape in (CUBE, (1, 3, 2, 2))),
    *(call("GroupNorm", (2, 4, 3), (groups,), (groups,), num_groups=groups) for groups in (1, 2)),
    forward("GroupNorm", (2, 4, 1, 3), (2,), (2,), num_groups=2, output_mean_var=True),
    *(call("L2Normalization", CUBE, mode=mode, eps=0.25) for mode in ("instance", "channel", "spatial")),
    call("L2Normalization", (2, 3)),
    call("LRN", (2, 4, 1, 3), nsize=3, alpha=0.5, beta=0.5, knorm=1.5),
    call("LRN", (1, 3, 2, 2), nsize=5),
    *(forward(name, (2, 3, 2, 2), (3,), (3,), *_STATISTICS, fix_gamma=False, eps=0.25) for name in ("BatchNorm_v1", "_contrib_BatchNormWithReLU")),
    call("BatchNorm_v1", (2, 3, 2, 2), (3,), (3,), *_STATISTICS, fix_gamma=False),
    unrivalled("_contrib_BatchNormWithReLU", CUBE, (3,), (3,), *_STATISTICS, fix_gamma=False),
    call("softmax", CUBE, [[1, 4, 2], [0, 3, 3]], use_length=True, dtypes=("float32", "int32")),
    forward("_contrib_SyncBatchNorm", (2, 3, 2, 2), (3,), (3,), *_STATISTICS, fix_gamma=False, key="a"),
    call("_contrib_SyncBatchNorm", (2, 3, 2, 2), (3,), (3,), *_STATISTICS, fix_gamma=False, key="b"),

    *(_rnn(mode, 1, 1) for mode in _GATES),
    *(_rnn(mode, 2, 2, state_outputs=True, of="float64") for mode in _GATES),
    _rnn("lstm", 3, 1, state_outputs=True, of="float64"),
    *(_rnn("lstm", 2, 2, 1, make, projection_size=1, state_outputs=True) for make in (forward, unrivalled)),
    *(_rnn(mode, 2, 2, make=unrivalled, use_sequence_length=True, state_outputs=True, p=0.5) for mode in ("gru", "lstm")),
    _rnn("lstm", 1, 1, make=unrivalled, lstm_state_clip_min=-0.25, lstm_state_clip_max=0.5),
    refused("RNN", (3, 2, 1), (9,), (1, 2, 2), mode="gru", state_size=2, num_layers=1),
    *(call(f"Sequence{name}", _STEPS) for name in ("Mask", "Reverse")),
    *(make("SequenceLast", _STEPS) for make in (forward, unrivalled)),
    *(call(f"Sequence{name}", _STEPS, [3, 1], use_sequence_length=True) for name in ("Mask", "Last", "Reverse")),
    call("SequenceMask", (2, 4), [0, 3], use_sequence_length=True, axis=1, value=-1.5),
    call("SequenceLast", CUBE, [2, 3], use_sequence_length=True, axis=1),
    refused("SequenceLast", _STEPS, [1, 1, 1], use_sequence_length=True),
    call("CTCLoss", (5, 2, 4), [[1, 1, 3], [2, 0, 0]]),
    call("CTCLoss", (5, 2, 4), [[0, 2, -1], [1, 0, 1]], blank_label="last"),
    call("CTCLoss", (5, 2, 4), [[1, 2, 3], [2, 2, 1]], [4, 5], [1, 2], use_data_lengths=True, use_label_lengths=True),
    call("CTCLoss", (4, 2, 3), [[1, 2], [0, 0]], [3, 2], use_data_lengths=True),
    forward("CTCLoss", (2, 1, 3), [[1, 1]]),

    call("_contrib_interleaved_matmul_selfatt_qk", (3, 2, 12), heads=2),
    call("_contrib_interleaved_matmul_selfatt_valatt", (3, 2, 12), (4, 3, 3), heads=2),
    call("_contrib_interleaved_matmul_encdec_qk", (1, 2, 4), (3, 2, 8), heads=2),
    call("_contrib_interleaved_matmul_encdec_valatt", (3, 2, 8), (4, 1, 3), heads=2),
    call("_contrib_div_sqrt_dim", (2, 3)),
    *(call("SVMOutput", (3, 4), [0, 3, 1], use_linear=flag, margin=0.5, regularization_coefficient=2.0) for flag in FLAGS),
    call("IdentityAttachKLSparseReg", within(0, 1, 2, 3), [0.25, 0.5, 0.75], penalty=0.5, momentum=0.75),
]
# fmt: on
