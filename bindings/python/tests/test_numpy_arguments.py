"""The forms that an argument of NumPy mode may take. Each must give what the plain form gives."""

import ctypes
import operator
from fractions import Fraction

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mxloom as mx
from mxloom import np, npx

OTHER = mx.cpu(1)
A = numpy.float32([[0.3, -1.2, 0.9], [1.7, 0.1, -0.6]])
C = numpy.random.RandomState(0).uniform(-1, 1, (2, 3, 4)).astype("float32")
M = numpy.float32([[2, 1], [0.5, 3]])


@pytest.fixture(autouse=True)
def numpy_mode():
    with mx.np_shape(), mx.np_array():
        yield


def evaluated(source, module=np, **names):
    arrays = {"a": A, "c": C, "m": M, "i": numpy.int64([1, 5])}
    npx.random.seed(0)
    names |= {name: module.array(each) for name, each in arrays.items()}
    return eval(source, {"np": module, "npx": npx, "numpy": numpy, "mx": mx, **names})


def described(value):
    if isinstance(value, list | tuple):
        return type(value), list(map(described, value))
    if isinstance(value, mx.nd.NDArray):
        return type(value), value.ctx, value.dtype, value.shape, value.asnumpy().tolist()
    return value


def for_each_call(text):
    sources = (each.strip() for each in text.replace("\n", ";").split(";"))
    return pytest.mark.parametrize("source", list(filter(None, sources)))


@for_each_call("""
    np.zeros(of(2, 1)); np.ones(of(2, 1)); np.full(of(2, 1), 3); np.full(of(2, 3), a[0])
    np.empty_like(a, shape=of(2, 1)).shape; np.indices(of(2, 1)); np.split(a, of(1, 2), 1)
    np.linalg.norm(c, 1, of(2, 0)); np.linalg.tensorsolve(m, a[:, 0], of(0))
    np.sum(c, of(0, 2)); np.average(c, of(0, 2)); np.percentile(c, 30, of(0, 2))
    np.unravel_index(5, of(2, 3)); np.unravel_index(i, of(2, 3)); np.reshape(a, of(3, 2))
    np.squeeze(c[:1], of(0)); np.transpose(c, of(1, 0, 2)); np.moveaxis(c, of(0), of(2))
    np.flip(c, of(0, 2)); np.rot90(c, 1, of(2, 1)); np.roll(a, of(1, 2), of(0, 1))
    np.tile(a, of(2, 1)); np.repeat(a, of(2, 1), 0); np.resize(a, of(2, 2))
    np.tensordot(a, c, (of(0, 1), of(0, 1))); npx.reshape(a, of(3, 2))
    np.random.normal(size=of(2, 1)); np.random.randint(9, size=of(2, 1))
    np.random.choice(9, of(2, 1)); np.random.multinomial(9, [0.5, 0.5], of(2, 1))
    np.random.multinomial(9, np.array([0.5, 0.5]), of(2, 1))
    np.random.multivariate_normal(m[0], m @ m.T, of(2, 1))
""")
def test_lengths_and_axes_may_be_an_array_or_hold_arrays(source):
    forms = (lambda *n: np.array(n, "int64"), lambda *n: tuple(np.array(n, "int64")))
    expected = described(evaluated(source, of=lambda *lengths: lengths))
    assert [described(evaluated(source, of=each)) for each in forms] == [expected] * 2


@for_each_call("""
    np.full(2, of(3)); np.full_like(a, of(3)); np.arange(of(1), of(7), of(2))
    np.linspace(of(1), of(3), 3); np.logspace(of(1), of(3), 3); np.where(a > 0, of(1), of(2))
    np.where(a > 0, of(1), a); np.where(a > 0, a, of(2)); np.random.uniform(of(1), of(2), 2)
    np.random.randint(of(1), of(9), 2); np.random.multinomial(9, [of(1) / 4, of(3) / 4])
""")
def test_a_number_may_be_any_real(source):
    assert described(evaluated(source, of=Fraction)) == described(evaluated(source, of=int))


@for_each_call("""
    np.full_like(a, 2, t); np.empty_like(a, t, shape=2); np.sum(a, 0, t); np.prod(a, 0, t)
    np.mean(a, 0, t); np.var(a, 0, t); np.std(a, 0, t); np.cumsum(a, 0, t); np.zeros(1, t)
    np.array(a, t); a.astype(t); np.random.beta(1, 2, 2, t); np.random.gamma(1, 2, 2, t)
    mx.nd.CachedOp(mx.sym.var("x").as_np_ndarray().astype(t))(a)
""")
def test_a_dtype_may_be_anything_that_numpy_takes(source):
    assert evaluated(source, t=ctypes.c_double).dtype == numpy.float64


@for_each_call("""
    np.zeros_like(a, out=out); np.ones_like(a, out=out); np.full((2, 3), a[0], out=out)
    np.vstack([a, a], out); np.argmax(a, 0, out); np.percentile(a, 30, 0, out)
    np.quantile(a, 0.3, 0, out); np.average(a, 0, None, True, out)[0]; np.copy(a, out)
    np.reshape(a, 6, "C", out); np.reshape(A, 6, "C", out); np.squeeze(c[:1], None, out)
    np.transpose(a, None, out); np.dot(A, A.T, out); np.exp(A, out); npx.reshape(a, -1, out=out)
    np.clip(a, a[0], 1, out); np.nanmax(a, 0, out=out); np.add(a, 1, (out,))
    np.random.power(2, 3, None, out); np.random.gamma(2, 1, 3, None, None, out)
    np.random.randint(0, 99, 3, None, None, out); np.random.choice(9, 3, True, None, None, out)
    np.random.choice(a, 3, True, None, None, out); np.random.lognormal(size=3, out=out)
    npx.random.bernoulli(0.5, None, 9, None, None, out); np.all(a, 0, out); np.any(a, 0, out)
""")
def test_a_result_is_written_to_out(source):
    expected = evaluated(source, out=None, A=A)
    out = np.full(expected.shape, 7, expected.dtype, ctx=OTHER)
    assert evaluated(source, out=out, A=A) is out
    assert (out.ctx, out.tolist()) == (OTHER, expected.tolist())


def test_a_draw_takes_its_shape_and_dtype_from_out():
    out = np.zeros((2, 3), "float64")
    npx.random.seed(0)
    np.random.uniform(out=out)
    assert described(out) == described(evaluated("np.random.uniform(0, 1, (2, 3), 'float64')"))


@for_each_call("""
    np.zeros_like(a, ctx=ctx); np.ones_like(a, ctx=ctx); np.linspace(0, 1, 0, ctx=ctx)
    np.random.power(2, ctx=ctx); np.random.randn(1, ctx=ctx); npx.random.bernoulli(0.5, ctx=ctx)
    npx.random.uniform_n(ctx=ctx); npx.random.normal_n(ctx=ctx); [1, 2, 3] - a.as_in_ctx(ctx)
    np.quantile(a.as_in_ctx(ctx), [0.5]); np.isin(a.as_in_ctx(ctx), m)
    np.dot([1, 2], m.as_in_ctx(ctx)); np.take(a.as_in_ctx(ctx), [1])
    np.delete(a.as_in_ctx(ctx), [1])
""")
def test_a_result_is_on_the_context_that_is_asked_for_or_that_of_the_first_array(source):
    assert evaluated(source, ctx=OTHER).ctx == OTHER


def assert_alike(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert isinstance(ours, list) == isinstance(theirs, list)
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    else:
        assert isinstance(ours, np.ndarray) or not numpy.ndim(theirs)
        ours, theirs = numpy.asarray(ours), numpy.asarray(theirs)
        assert (ours.shape, ours.dtype.kind) == (theirs.shape, theirs.dtype.kind)
        assert_allclose(ours, theirs, 2e-4, 1e-6)


@for_each_call("""
    np.linspace(1, 3, 1, retstep=True); np.empty_like(a, shape=(4,)).shape; i + numpy.True_
    np.exp([1.0, 2.0]); np.add([1.0, 2.0], m); np.clip(a, -1, a[0]); np.clip(a, a[0], a[1])
    np.nan_to_num([numpy.nan, 2]); np.split(a, [0, -1], 1); np.split(a, 2, -2)
    np.dsplit(c, [1]); np.dsplit(c, 4); np.hsplit(c, 3); np.vsplit(c, 2); np.split(a[0, :0], 1)
    np.insert(a, slice(1, 3), 9.0); np.delete(a, [0], 0); np.delete(a, [True, False], 0)
    np.trace(c, 0, 0, 2); np.diagonal(c, 0, 0, 2); np.swapaxes(c, 1, 2); np.take(a, 4)
    np.bincount(i[:0]); np.unique(i, True); np.repeat(a, [2], 1); np.reshape(a[:0], (0, 2))
    np.reshape(a[:0], (-1, 2)); np.reshape(a[0, 0], ()); np.sum(a, 0, keepdims=1)
    np.histogram(a, numpy.float32([-2, 0, 2]), density=True)[0]
    np.histogram(a, 2, density=True)[0]
    np.histogram(a, np.array([-2.0, 0, 2]), weights=a)[0]; np.histogram(a, [-2, 0, 2], (0, 1))[0]
    np.linalg.norm(c, None, 1, True); np.linalg.norm(c, keepdims=True); np.linalg.norm(a, 0, 1)
    np.linalg.norm(a, 3, 1, True); np.linalg.norm(a, 2); np.linalg.norm(a[0], -1)
    np.linalg.norm(c, 2, (0, 2))
    np.linalg.pinv(m, hermitian=True); np.linalg.pinv(m, np.array(0.1), True)
    np.linalg.pinv(np.diag(np.array([1, 1.2e-15], "float64")), hermitian=False)
    np.linalg.eigh(m.T @ m)[:1]; np.linalg.eig(np.diag(m[0]))[:1]; np.linalg.svd(m)[1:2]
    np.linalg.lstsq(m, a, None)[:1]; np.linalg.cond(m); np.linalg.matrix_rank(m)
    np.divmod(a, 2); np.ix_(i, i); np.isin([1, 2], [2]); np.positive([1.5]); np.ptp(a)
    numpy.divmod(a, 2); numpy.add.outer(i, i); numpy.maximum(a, 0); numpy.log1p(m)
    np.pad(a, 1, "reflect", reflect_type="even"); np.meshgrid(a[0], copy=False)[0]
""")
def test_rarer_arguments_mean_what_they_do_in_numpy(source):
    assert_alike(evaluated(source), evaluated(source, numpy))


def test_what_numpy_2_has_renamed():
    assert evaluated("np.in1d(np.array([[1, 2]]), i)").tolist() == [True, False]
    repeated = evaluated("np.in1d(np.array([0.5] * 2), np.arange(40))")
    assert repeated.tolist() == [False, False]
    assert_array_equal(evaluated("c.transpose(axes=(1, 0, 2))"), C.transpose(1, 0, 2))


@pytest.mark.parametrize(
    ("source", "kind", "cause"),
    [
        ("np.split(a, 1, -3)", ValueError, "no axis -3"),
        ("np.vsplit(a[0], 1)", ValueError, "no rows"),
        ("np.take(a, [6])", IndexError, "6"),
        ("np.where(a, None, a)", ValueError, "both x and y"),
        ("np.reshape(a[:0], (0, -1))", ValueError, "cannot reshape"),
        ("np.reshape(a, (-1, -1))", ValueError, "cannot reshape"),
        ("np.reshape(a[0, 0], (-1, -1))", ValueError, "cannot reshape"),
        ("np.reshape(a, (4, 2))", ValueError, "cannot reshape"),
        ("npx.reshape(a, -1, order='F')", NotImplementedError, "order 'C'"),
        ("a.flatten('F')", NotImplementedError, "order 'C'"),
        ("np.add(a, 1, where=a > 0)", NotImplementedError, "where="),
        ("np.add(a, 1, dtype='U1')", TypeError, "does not understand"),
        ("np.random.multivariate_normal(a, a, check_valid='warn')", NotImplementedError, "always"),
        ("np.repeat(mx.sym.var('x'), [1, 2])", TypeError, "different counts"),
        ("npx.constraint_check(a > 0)", ValueError, r"Constraint violated\.$"),
        ("npx.constraint_check(a > 0, 'not positive')", ValueError, "not positive"),
        ("numpy.add.at(a, 0, 1)", TypeError, "NotImplemented"),
        ("int(a)", TypeError, "one element"),
        ("len(a[0, 0])", TypeError, "no length"),
        ("format(a, 'f')", TypeError, "only a scalar"),
        ("a.reshape()", TypeError, "needs a shape"),
    ],
)
def test_a_wrong_argument_is_refused(source, kind, cause):
    with pytest.raises(kind, match=cause):
        evaluated(source)


def test_narrow_and_unsigned_integers_are_widened():
    names = ("int16", "uint16", "uint32", "uint64")
    found = [np.array(numpy.ones(1, name)).dtype for name in names]
    assert found == ["int32", "int32", "int64", "int64"]
    assert np.array([2**40 + 1], "int64").tolist() == [2**40 + 1]
    assert np.array(numpy.ones(1, "int16"), "float64").dtype == "float64"


def test_a_grid_is_a_copy_unless_that_is_declined():
    x = np.zeros(2)
    grids = [np.meshgrid(x, sparse=True, **each)[0] for each in ({}, {"copy": False})]
    assert [np.shares_memory(each, x) for each in grids] == [False, True]
    assert np.broadcast_arrays(x, [1])[0] is x and np.shape([[1, 2]]) == (1, 2)


def test_a_list_is_assigned_in_the_dtype_of_the_array():
    x = np.zeros(2, "int64")
    x[:] = [2**60 + 1, 0.5]
    assert x.tolist() == [2**60 + 1, 0]


def test_a_conversion_may_be_limited_to_safe_ones():
    assert evaluated("a.astype('float64', casting='safe')").dtype == "float64"


class Foreign:
    """Answers every operator, from either side."""


NAMES = ("add", "sub", "mul", "truediv", "mod", "pow", "and", "or", "xor", "matmul")
COMPARISONS = ("eq", "ne", "gt", "ge", "lt", "le")
for method in (*(f"r{name}" for name in NAMES), *COMPARISONS):
    setattr(Foreign, f"__{method}__", lambda *_: "foreign")


def test_an_operand_of_another_kind_gets_its_turn():
    x = np.ones(2)
    for name in (*NAMES, *(f"i{name}" for name in NAMES), *COMPARISONS):
        assert getattr(operator, f"__{name}__")(x, Foreign()) == "foreign", name
    for name in NAMES:
        assert getattr(x, f"__r{name}__")(Foreign()) is NotImplemented, name


def test_operators_in_place_and_reflected_are_numpys():
    p, q = numpy.int64([[3, 5], [6, 2]]), numpy.int64([[1, 3], [2, 2]])
    for name in NAMES:
        dtype = "float32" if name in ("truediv", "matmul") else "int64"
        expected, x = getattr(operator, f"__{name}__")(p, q), np.array(p, dtype)
        assert_allclose(
            getattr(np.array(q, dtype), f"__r{name}__")(p.astype(dtype)), expected, 1e-6
        )
        assert getattr(operator, f"__i{name}__")(x, np.array(q, dtype)) is x
        assert_allclose(x, expected, 1e-6)


def test_no_function_that_numpy_computes_can_be_in_a_graph():
    x = mx.sym.var("x").as_np_ndarray()
    for module in (np.fallback, np.fallback_linalg):
        for name in module.__all__:
            with pytest.raises(TypeError, match="cannot be in a graph"):
                getattr(module, name)(*[x] * (1 + (name == "in1d")))


def test_numpy_computes_while_recording_only_what_needs_no_gradient():
    with mx.autograd.record():
        assert evaluated("np.argwhere(a > 1)").tolist() == [[1, 0]]
        assert evaluated("np.nanmax([1.5, 2.5])") == 2.5 and evaluated("np.size(a)") == 6
        with pytest.raises(ValueError, match="has no gradient"):
            evaluated("np.nanmax(a)")


def test_a_function_has_its_own_name_and_a_description():
    functions = {"exp": np.exp, "add": np.add, "cov": np.cov, "crop": npx.image.crop}
    for name, function in functions.items():
        assert function.__name__ == name and name in function.__doc__
    assert set(mx.image.__all__) <= set(npx.image.__all__)
    find = mx.numpy_op_signature._get_builtin_op
    assert list(map(find, ("_np_sum", "_npx_relu", "_np_none", "sum"))) == [
        *(np.sum, npx.relu, None, None)
    ]


def test_a_programs_function_can_take_the_options_of_a_ufunc():
    function = mx.util.wrap_np_binary_func(lambda x, y, out=None: (x, y, out))
    assert function(1, 2, out=3, casting="same_kind") == (1, 2, 3)
    assert function(1, 2) == (1, 2, None)
    with pytest.raises(NotImplementedError, match="casting="):
        function(1, 2, casting="no")
    assert mx.util.np_ufunc_legal_option("where", True)


def test_printing_follows_numpys_options():
    with numpy.printoptions():
        np.set_printoptions(2, 4, edgeitems=1)
        assert str(np.arange(9) / 3) == "[0.   ... 2.67]"
    assert f"{np.ones(2)} {np.array(0.5)}" == "[1. 1.] 0.5"
    assert repr(np.ones((2, 1))) == "array([[1.],\n       [1.]])"
    assert repr(np.ones(24)) == repr(numpy.ones(24)) and repr(np.ones(40)) == repr(numpy.ones(40))
    (x := np.ones(1)).dispose()
    assert "disposed" in repr(x)


def test_each_pair_of_parameters_has_its_own_draw_of_beta():
    for source in ("np.random.beta(2, np.full(2000, 6))", "np.random.beta(np.full(2000, 2), 6)"):
        draws = evaluated(source)
        assert_allclose([float(draws.mean()), float(draws.std())], [0.25, 0.1443], 0.05)
    draws = evaluated("np.random.beta(np.array([2, 6]), np.array([6, 2]), (2000, 2))")
    assert_allclose(draws.mean(0), [0.25, 0.75], 0.05)
    assert evaluated("np.random.multinomial(3, [0, 1], 2)").tolist() == [[0, 3], [0, 3]]


@for_each_call("""
    np.zeros(2); np.ones(2); np.full(2, 3); np.eye(2); np.identity(2); np.arange(2)
    np.linspace(0, 1); np.logspace(0, 1); np.indices(2); np.hanning(3); np.hamming(3)
    np.blackman(3); np.broadcast_to(3, 2); np.random.beta(1, 2); np.random.chisquare(2)
    np.random.choice(9); np.random.exponential(); np.random.gamma(2); np.random.gumbel()
    np.random.logistic(); np.random.lognormal(); np.random.multinomial(9, [0.5, 0.5])
    np.random.normal(); np.random.pareto(2); np.random.power(2); np.random.rand(2)
    np.random.randint(9); np.random.randn(2); np.random.rayleigh(); np.random.uniform()
    np.random.weibull(2); npx.random.bernoulli(0.5); npx.random.normal_n(); npx.random.uniform_n()
""")
def test_sym_builds_a_node_even_without_a_symbol_to_start_from(source):
    graph, expected = eval(source, {"np": mx.sym.np, "npx": mx.sym.npx}), evaluated(source)
    (found,) = graph.as_nd_ndarray().eval()
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)


@for_each_call("""
    a[...]; a[()]; a[None]; a[-1, None]; a[:, None, 1:]; a[0, ::-2]; a[numpy.int64(1)]
    np.hsplit(a, [1])[1]; np.split(a, [1], -1)[1]; np.dot(a, a.T); np.pad(a[0], (1, 2))
    np.repeat(a, [2], 1); i + True; i + numpy.int8(2); np.quantile(a, 0.25); np.take(a, i)
    np.delete(a, i); np.insert(a, i, 9.0); np.diag_indices_from(np.dot(a, a.T))[1]
    a.as_in_ctx(mx.cpu())
    np.split(a, 3, -1)[2]; np.linalg.norm(a, 2, (0, 1)); np.reshape(a, (3, -1))
    np.linalg.norm(a, -numpy.inf, 1); np.exp(a, out=a); np.nan_to_num(a, False); np.zeros_like(a)
    np._internal.boolean_mask_assign_scalar(a, a > 0, 9, start_axis=0)
    np._internal.boolean_mask_assign_tensor(a, a[:, 0] > 1, a[0])
""")
def test_a_graph_computes_what_arrays_do(source):
    symbols = {name: mx.sym.var(name).as_np_ndarray() for name in "ai"}
    graph = eval(source, {"np": mx.sym.np, "numpy": numpy, "mx": mx, **symbols})
    found = mx.nd.CachedOp(graph)(*map(evaluated, graph.list_inputs()))
    assert described(found) == described(evaluated(source))


def test_a_symbol_with_several_outputs_is_indexed_by_output():
    x = mx.sym.var("x").as_np_ndarray()
    group = mx.sym.Group([x, mx.sym.var("y"), mx.sym.var("z")]).as_np_ndarray()
    pair = mx.sym.Group([x, mx.sym.var("y")]).as_np_ndarray()
    found = [group[1], group["z"], x["x"], *group[1:], *pair, pair[0]]
    assert [each.name for each in found] == list("yzxyzxyx")


def test_a_decorated_class_is_in_numpy_mode_in_the_methods_that_it_inherits():
    class Base:
        def __init__(self):
            self.mode = mx.is_np_array()

        def public(self):
            return mx.is_np_array()

        _private = public

    made = mx.use_np(type("Own", (Base,), {}))
    with mx.np_array(False):
        assert (made().mode, made().public(), made()._private()) == (True, True, False)
        with (scope := mx.np_array()):
            assert mx.is_np_array() and scope._is_np_array
        npx.set_np(1, 1)
        assert mx.is_np_array()


def test_numpys_ufuncs_keep_the_gradient():
    (x := np.ones(1)).attach_grad()
    with mx.autograd.record():
        y = numpy.multiply(x, 3)
    y.backward()
    assert x.grad == 3 and float(np.ones(1, "int8")) == 1 and f"{np.array(True, bool)}" == "True"


@pytest.mark.parametrize(
    ("order", "axes"), [(numpy.inf, 1), (-numpy.inf, 1), (1, (0, 1)), (-1, (0, 1))]
)
def test_a_norm_that_mxnets_operator_lacks_is_built_from_others(order, axes):
    assert "_npi_norm" not in np.linalg.norm(mx.sym.var("x"), order, axes).tojson()


def test_the_custom_operators_infer_their_results_and_have_no_gradient():
    fallbacks = mx.numpy_op_fallback
    inferred = fallbacks.MultivariateNormalProp("4").infer_shape([(3,), (2, 3, 3)])
    assert inferred[1] == [(4, 2, 3)]
    with pytest.raises(NotImplementedError, match="Resize has no gradient"):
        fallbacks.Resize(2).backward()
    mean, out = np.zeros(1), np.zeros((9, 1))
    fallbacks.MultivariateNormal(9).forward(False, ["write"], [mean, np.eye(1)], [out], [])
    assert len(np.unique(out)) == 9
