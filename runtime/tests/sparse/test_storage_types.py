"""Operators on every mix of storage types, against MXNet 1.9.1 and against their dense kernels."""

import itertools
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mxloom_runtime.generated.exports  # noqa: F401 (registers the types of settings)
from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import HOST
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.operators import table
from mxloom_runtime.operators.sparse import dispatch, patterns
from mxloom_toolchain.errors import ToolchainError

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

STYPES = {"d": "default", "r": "row_sparse", "c": "csr"}
M = (5, 6)
MOST_CRASHES = 10


@dataclass
class Case:
    name: str
    letters: str
    """The storage type of each input."""
    inputs: tuple
    """A tuple is a shape to fill at random, and a list holds constant values."""
    settings: dict
    dtype: str

    def __str__(self):
        return f"{self.name}-{self.letters}{self.inputs}{self.settings}{self.dtype}".replace(
            " ", ""
        )

    @property
    def stypes(self):
        return [STYPES[letter] for letter in self.letters]

    @property
    def is_update(self):
        return self.name.endswith("_update")

    @property
    def variables(self):
        if self.is_update or self.dtype == "int32":
            return []
        first = int(self.name == "where")
        return [at for at, each in enumerate(self.inputs) if isinstance(each, tuple)][first:]

    @property
    def operation(self):
        return table.operation(self.name, self.settings)

    def sample(self, shape, letter, seed):
        random = np.random.default_rng([zlib.crc32(str(self).encode()), seed])
        values = random.uniform(0.1, 0.9, shape) * (9 if self.dtype == "int32" else 1)
        values = np.ceil(values) if self.dtype == "int32" else values
        if not self.is_update and self.name != "sqrt":
            values *= random.choice([-1, 1], shape)
        if letter != "d":
            values[random.permutation(shape[0])[: shape[0] // 2]] = 0
        if letter == "c":
            values[random.random(shape) < 0.4] = 0
        return values.astype(self.dtype)

    def values(self):
        # MXNet needs every row of a row_sparse array that it updates or multiplies.
        is_whole = {"FullyConnected": (1, 2)}.get(self.name, (0, 2, 3) if self.is_update else ())
        return [
            self.sample(each, "d" if at in is_whole else letter, at)
            if isinstance(each, tuple)
            else np.array(each, "float32")
            for at, (each, letter) in enumerate(zip(self.inputs, self.letters, strict=True))
        ]

    def arrays(self, stypes):
        pairs = zip(self.values(), stypes, strict=True)
        return [NDArray(values, HOST).tostype(stype) for values, stype in pairs]

    def head(self, shape, letter="d"):
        return self.sample(shape, letter, 99)


def cases(names, mixes, *inputs, of="float32", **settings):
    inputs = inputs or (M,) * len(mixes.split()[0])
    return [
        Case(name, letters, inputs, settings, of)
        for name in names.split()
        for letters in mixes.split()
    ]


PAIRS = "dr dc rd rr rc cd cr cc"
UNARY = """negative abs sign square relu sqrt cbrt expm1 log1p degrees radians sin tan arcsin arctan
    sinh tanh arcsinh arctanh floor ceil round rint fix trunc zeros_like ones_like _copy BlockGrad
    _contrib_round_ste _contrib_sign_ste exp cos sigmoid"""
COMPARISONS = ["equal", "not_equal", "greater", "greater_equal", "lesser", "lesser_equal"]
SCALAR = " ".join(f"_{name}_scalar" for name in [*COMPARISONS, "plus", "minus", "mul", "rminus"])
REDUCTIONS = [{}, {"keepdims": True}, {"axis": (0, 1)}]
REDUCTIONS += [{"axis": (axis,), "keepdims": keeps} for axis in (0, 1) for keeps in (False, True)]
INDICES = [4, 0, 4, -1, 7, 2]
TABLE = {"input_dim": 5, "output_dim": 6}

CASES = [
    *cases(UNARY, "r c"),
    *cases("negative square relu", "r", (5, 2, 3)),
    *(each for scalar in (2, 0, -0.5) for each in cases(SCALAR, "r c", scalar=scalar)),
    *cases("_div_scalar _contrib_gradientmultiplier _power_scalar", "r c", scalar=2),
    *cases("clip", "r c", a_min=-0.3, a_max=0.5),
    *cases("clip", "r c", a_min=0.2, a_max=0.5),
    *(each for c in (0, 1) for each in cases("_contrib_quadratic", "r c", a=2, b=3, c=c)),
    *cases("elemwise_add elemwise_sub elemwise_mul _maximum _minimum add_n", PAIRS),
    *cases("_hypot _identity_with_attr_like_rhs", "rr cc dr cd"),
    *cases(" ".join(f"_{name} broadcast_{name}" for name in COMPARISONS), "rr cd"),
    *cases("broadcast_add broadcast_sub broadcast_mul", PAIRS),
    *cases("elemwise_div broadcast_div", "rd cd"),
    *cases("elemwise_add elemwise_mul", "rr dr", (5, 2, 3), (5, 2, 3)),
    *cases("add_n", "rrr ccc dcd drd"),
    *cases("add_n", "rrrrr drcdd"),
    *(
        each
        for shape in ((6,), (1, 6), (5, 1), (1,))
        for each in cases("broadcast_mul broadcast_div broadcast_add", "cd rd", M, shape)
    ),
    *cases("broadcast_mul", "cd", (1, 6), M),
    *(each for how in REDUCTIONS for each in cases("sum mean norm _square_sum", "r c", **how)),
    *cases("sum _square_sum", "r", (5, 2, 3), axis=(1,), keepdims=True),
    *cases("norm", "r c", ord=1, axis=(1,)),
    *cases("slice", "r c", begin=(1, 2), end=(4, 5)),
    *cases("slice", "r c", begin=(-4,), end=(None,)),
    *cases("slice", "r c", begin=(1, 2), end=(4, 5), step=(1, 1)),
    *cases("slice", "r c", begin=(None, 5), end=(None, 0), step=(-2, -2)),
    *cases("slice_axis", "r c", axis=1, begin=1, end=4),
    *(each for dim in (0, 1) for each in cases("Concat", "cc rr cd", dim=dim)),
    *cases("Concat", "ccc", M, (2, 6), (3, 6), dim=0),
    *cases("take", "cd rd", M, INDICES),
    *cases("take", "cd rd", M, INDICES, mode="wrap"),
    *cases("take", "cd rd", M, INDICES, axis=1),
    *cases("take", "cd rd", M, [[0, 1], [3, 3]]),
    *cases("_sparse_retain", "rd", M, [0, 1, 3]),
    *cases("where", "cdd"),
    *(
        each
        for a, b in itertools.product((False, True), repeat=2)
        for each in cases(
            "dot", PAIRS, M[:: -1 if a else 1], (6, 4)[:: -1 if b else 1],
            transpose_a=a, transpose_b=b,
        )
    ),
    *(
        each
        for stype in STYPES.values()
        for a in (False, True)
        for each in cases("dot", "dd cd cr dc", (6, 6), (6, 4), transpose_a=a, forward_stype=stype)
    ),
    *cases("dot", "cd cr", M, (6,)),
    *cases("dot", "cd", M, (5,), transpose_a=True),
    *cases("dot", "cd", M, (6, 2, 2)),
    *cases("FullyConnected", "drr cdd crr", M, (4, 6), (4, 1), num_hidden=4),
    *cases("FullyConnected", "dr cd", M, (4, 6), num_hidden=4, no_bias=True),
    *cases("Embedding _contrib_SparseEmbedding", "dd dr", [[4, 0], [4, 2]], M, **TABLE),
    *cases("Embedding", "dd dr", [4, 0, 4, 2], M, **TABLE, sparse_grad=True),
    *(each for stype in STYPES.values() for each in cases("cast_storage", "d r c", stype=stype)),
    *cases("Cast amp_cast", "r c", dtype="float64"),
    *cases("LinearRegressionOutput LogisticRegressionOutput", "dc"),
    *(
        each
        for lazy in (False, True)
        for name, mixes in (
            ("sgd_update", "dr rr"),
            ("sgd_mom_update", "drd rrr rrd drr"),
            ("adam_update", "drdd rrrr rrdd"),
        )
        for each in cases(name, mixes, lr=0.1, wd=0.1, lazy_update=lazy)
    ),
    *cases("ftrl_update", "rrrr drdd", lr=0.1, wd=0.1),
    *cases("_sparse_adagrad_update", "rrr drd", lr=0.1),
    *(
        each
        for dtype in ("float64", "float16", "int32")
        for each in (
            *cases("elemwise_add elemwise_mul", "rr cc", of=dtype),
            *cases("_mul_scalar _greater_equal_scalar", "r c", of=dtype, scalar=2),
            *cases("sum mean", "c", of=dtype, axis=(1,)),
            *cases("take", "cd", M, INDICES, of=dtype),
            *cases("dot", "cd cr dc", M, (6, 4), of=dtype),
        )
    ),
]  # fmt: skip


def run(case, inputs):
    return imperative.run(case.operation, inputs)[0]


def gradients(case, stypes, head_letter="d"):
    inputs = case.arrays(stypes)
    for position in case.variables:
        inputs[position].attach_grad("write", "default")
    with scope.entered(scope.changed(recording=True)):
        output = run(case, inputs)
    if head_letter == "c" and output.ndim != 2:
        return []
    head = NDArray(case.head(output.shape, head_letter).astype(output.dtype), HOST)
    output.backward(
        head.tostype(STYPES[head_letter]) if stypes == case.stypes else head, False, True
    )
    return [inputs[position].grad.to_array() for position in case.variables]


def assert_close(ours, theirs):
    tolerance = 1e-2 if ours.dtype == np.float16 else 1e-5
    assert ours.shape == np.shape(theirs)
    assert_allclose(ours, theirs, tolerance, tolerance / 5)


def graph_of(case):
    variables = [building.var(f"in{number}") for number in range(len(case.inputs))]
    return building.apply(case.name, *variables, **case.settings)


@pytest.fixture(scope="module")
def observed(oracle_python, tmp_path_factory):
    requests = [
        {
            "name": case.name,
            "settings": case.settings,
            "inputs": [
                [values.tolist(), values.dtype.name, stype]
                for values, stype in zip(case.values(), case.stypes, strict=True)
            ],
            "variables": case.variables,
            "head": case.head(run(case, case.arrays(case.stypes)).shape).tolist(),
            "graph": graph_of(case).tojson(),
        }
        for case in CASES
    ]
    folder = tmp_path_factory.mktemp("oracle")
    source, target = folder / "cases.json", folder / "results.json"
    source.write_text(json.dumps(requests))
    script = Path(__file__).with_name("mxnet_storage.py")
    target.touch()
    for _ in range(MOST_CRASHES):
        try:
            oracle_python.command(script, source, target).check(timeout=300)
        except ToolchainError:
            with target.open("a") as results:
                print("{}", file=results)
        else:
            break
    return dict(zip(map(str, CASES), map(json.loads, target.read_text().splitlines()), strict=True))


def test_every_rule_has_a_case():
    # The history of group AdaGrad has a shape of its own, so it has a test of its own.
    assert dispatch.RULES.keys() - {c.name for c in CASES} == {"_contrib_group_adagrad_update"}


def test_mxnet_runs_nearly_every_case(observed):
    assert sum("forward" in each for each in observed.values()) > 0.9 * len(CASES)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_agrees_with_mxnet(case, observed):
    expected, inputs = observed[str(case)], case.arrays(case.stypes)
    if "forward" not in expected:
        pytest.skip("MXNet cannot run it, so only the dense kernel judges it")
    output, theirs = run(case, inputs), expected["forward"]["output"]
    assert (output.stype, output.dtype) == (theirs["stype"], theirs["dtype"])
    assert dispatch.storage_types(case.operation, case.stypes) == [theirs["stype"]]
    assert_close(output.to_array(), theirs["values"])
    for ours, values in zip(inputs[1:], expected["forward"]["inputs"][1:], strict=True):
        assert_close(ours.to_array(), values)
    if output.stype != "default":
        assert patterns.keys_of(output.value()).tolist() == theirs["keys"]
    if "gradients" in expected:
        found = zip(gradients(case, case.stypes), expected["gradients"], strict=True)
        for position, (ours, values) in zip(case.variables, found, strict=True):
            # MXNet gives NaN for a norm of zeros, and only zeros for some csr factors of dot.
            if case.name != "dot" or case.letters[position] != "c" or np.any(values):
                assert_close(ours, np.nan_to_num(values) if case.name == "norm" else values)
    if "gradient_stypes" in expected:
        found = dispatch.gradient_storage_types(case.operation, case.stypes)
        assert [found[position] for position in case.variables] == expected["gradient_stypes"]


@pytest.mark.parametrize("case", [case for case in CASES if not case.is_update], ids=str)
def test_agrees_with_the_dense_kernel(case):
    dense = ["default"] * len(case.inputs)
    output = run(case, case.arrays(case.stypes))
    assert_close(output.to_array(), run(case, case.arrays(dense)).to_array())
    if output.stype != "default":
        assert (np.diff(patterns.keys_of(output.value())) > 0).all()
    for letter in STYPES if case.variables else ():
        pairs = zip(
            gradients(case, case.stypes, letter), gradients(case, dense, letter), strict=True
        )
        for ours, expected in pairs:
            # Zero times an infinite derivative is NaN only where the zero is stored.
            is_number = np.isfinite(expected)
            assert_close(ours[is_number], expected[is_number])
