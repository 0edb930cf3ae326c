"""Exports blocks in NumPy mode, or checks exported ones: `PACKAGE export|check FOLDER`.

It runs on MXNet and on mxloom, and prints a JSON map of the blocks whose results differ.
"""

import importlib
import json
import sys
from pathlib import Path

import numpy

# `a` and `b` are 2 by 3, `m` is positive definite, `i` holds positions and `s` is a scalar.
EXPRESSIONS = """
a + b; a - s; 2 - a; a * 1.5; a / b; 2 / b; b % 0.3; b ** a; 2 ** a; -a; i / 2; i * a[:, :2]
(a > 0) * a; 1 - (a <= b); (a == b) + (a != 0); np.maximum(a, 0); np.minimum(a, b); np.hypot(a, 2)
np.abs(a); np.sqrt(b); np.exp(s); np.log1p(b); np.tanh(a); np.rint(a * 3); np.arctan2(a, b)
np.isnan(a); np.logical_not(i); np.bitwise_and(i, 1); np.lcm(i, 4); np.around(a, 1)
np.clip(a, -0.5, 0.5); np.clip(a, None, 0); np.nan_to_num(np.log(a), posinf=9.0, neginf=-9.0)
a.sum(); a.sum(1, "float64", keepdims=True); a.sum(axis=()); (a > 0).sum(); a.mean(0); a.max()
a.min(-1); a.prod(); a.std(); a.var(0, ddof=1); np.all(i); np.any(i, 0); a.argmax(); a.argmin(1)
np.average(a); np.average(a, 1, b, True); np.cumsum(a); np.trace(m); np.percentile(a, 30)
np.quantile(a, b[0] / 2, 1); np.diff(a); np.ediff1d(a, b, 1); np.polyval(a[0], b)
a.T; a.transpose(1, 0); a.reshape(3, -1); s.reshape(1); a.flatten(); a.astype("int32"); np.copy(a)
a[0]; a[1:]; a[::-1, 1]; a[:, -1]; a[1, 2]; np.squeeze(a[:1]); np.expand_dims(s, 0); np.tile(a, 2)
np.repeat(a, 2, 1); np.swapaxes(a, 0, 1); np.moveaxis(a, 0, 1); np.roll(a, 1); np.flip(a)
np.fliplr(a); np.rot90(a); np.broadcast_to(s, (2, 2)); np.atleast_3d(a); np.tril(a); np.diag(m)
np.diagflat(a); np.diagonal(a, 1); np.pad(a, ((1, 0), (0, 2))); np.resize(a, (3, 3))
np.pad(a, ((1, 1), (2, 0)), "symmetric"); np.unravel_index(i, (2, 2)); np.diag_indices_from(m)
np.concatenate([a, b]); np.append(a, b); np.stack([a, b], -1); np.vstack([a, b]); np.hstack([a, b])
np.dstack([a, b]); np.column_stack([a, b]); np.split(a, 2); np.split(a, (1, 1), 1)
np.array_split(a, 2, 1); np.hsplit(a, 3); np.dsplit(np.atleast_3d(a), 1)
fixed(np.insert(a, 1, 2.0)); fixed(np.insert(a, 1, b, 0)); fixed(np.insert(a, slice(0, 2), s, 1))
fixed(np.insert(a, i[0].astype("int64"), s)); fixed(np.delete(a, 1)); fixed(np.delete(a, i[0], 1))
fixed(np.delete(a, slice(0, None, 2), 1)); i + 1.5; i * 2; 2 - i; -i; (a > 0) * 0.5; 2 * (a > 0)
np.sort(a); np.argsort(a, 0); np.take(a, i); np.take(a, i, 0, "wrap"); np.where(a > 0, a, b)
np.where(a > 0, 1, b); np.where(a > 0, a, 2); np.where(i, 1, 2); np.unique(i, True, True, True)
npx.nonzero(i); np.bincount(i.flatten(), minlength=5)
s + np.zeros((2, 0)); s + np.ones(()); s * np.full((2,), 3); np.full_like(a, 2); np.ones_like(i)
s + np.eye(2, 3, 1); s + np.identity(2); s + np.arange(1, 3, 0.5); s + np.linspace(0, 1, 3)
s + np.logspace(0, 1, 3); i[0, 0] + np.indices((2, 1)); s + np.hanning(4); np.empty_like(a) > 1e99
np.dot(a, b.T); np.matmul(m, a); np.tensordot(a, b); np.tensordot(a, b, ([0], [0])); np.inner(a, b)
np.outer(a, b); np.vdot(a, b); np.einsum("ij,ik", a, b); np.linalg.norm(a); np.linalg.norm(a, 1, 0)
np.linalg.norm(a, "fro", (0, 1)); np.linalg.norm(a, "inf", 1); np.linalg.norm(a, "nuc", (0, 1))
np.linalg.norm(a, -2, (0, 1)); np.linalg.norm(a, 1, (0, 1)); np.linalg.svd(a); np.linalg.inv(m)
np.linalg.det(m); np.linalg.slogdet(m); np.linalg.cholesky(m); np.linalg.solve(m, a)
np.linalg.pinv(a); np.linalg.eigh(m)[0]; np.linalg.eigvalsh(m); np.sort(np.linalg.eig(m)[0])
np.linalg.tensorinv(m, 1); np.linalg.tensorsolve(m, a[:, 0])
np.random.uniform(a, a); np.random.normal(a, 1e-9); s + np.random.logistic(1, 1e-9, 2)
np.random.gumbel(a, 1e-9); np.random.exponential(b * 1e-9); np.random.rayleigh(b * 1e-9)
np.random.weibull(b * 1e9); np.random.pareto(b * 1e9); np.random.power(b * 1e9)
np.random.gamma(b, 1e-9); np.random.choice(a[:1], 2); i[0, 0] + np.random.randint(1, size=2)
npx.random.bernoulli(b * 0); s + npx.random.bernoulli(logit=99.0); npx.random.normal_n(a, 1e-9, 2)
npx.random.uniform_n(a, a, 2); np.random.multivariate_normal(a[:, 0], m * 1e-16)
npx.relu(a); npx.sigmoid(s); npx.softmax(a); npx.reshape(a, (-5,)); npx.one_hot(i, 3)
a * npx.constraint_check(b > 0, "negative"); layer(np.tanh(layer(a))).mean()
"""
INPUTS = {
    "a": numpy.float32([[0.3, -1.2, 0.9], [1.7, 0.1, -0.6]]),
    "b": numpy.float32([[1.1, 0.4, 0.9], [0.8, 1.9, 1.3]]),
    "m": numpy.float32([[2, 1], [1, 3]]),
    "i": numpy.int32([[2, 0], [3, 2]]),
    "s": numpy.array(0.5, "float32"),
}
LISTED = [each.strip() for line in EXPRESSIONS.strip().splitlines() for each in line.split(";")]


def export(mx, expression, prefix):
    class Block(mx.gluon.HybridBlock):
        def __init__(self):
            super().__init__()
            self.layer = mx.gluon.nn.Dense(3, in_units=3)

        def hybrid_forward(self, F, *inputs):  # noqa: N803
            names = {"np": F.np, "npx": F.npx, "layer": self.layer}
            # MXNet hybridizes an operator without a gradient only if none can reach it.
            names["fixed"] = lambda x: F.BlockGrad(x.as_nd_ndarray()).as_np_ndarray()
            return eval(expression, names | dict(zip(INPUTS, inputs, strict=True)))

    block = Block()
    block.initialize()
    block.hybridize()
    outputs = listed(block(*map(mx.np.array, INPUTS.values())))
    block.export(prefix)
    numpy.savez(prefix, *(output.asnumpy() for output in outputs))


def listed(result):
    return list(result) if isinstance(result, list | tuple) else [result]


def check(mx, expression, prefix):
    graph, named = f"{prefix}-symbol.json", {f"data{n}": x for n, x in enumerate(INPUTS.values())}
    used = [name for name in named if name in mx.sym.load(graph).list_inputs()]
    weights = f"{prefix}-0000.params" if "layer" in expression else None
    block = mx.gluon.SymbolBlock.imports(graph, used, weights)
    make = mx.np.array if mx.is_np_array() else lambda x: mx.nd.array(x, dtype=x.dtype)
    outputs = listed(block(*(make(named[name]) for name in used)))
    for output, expected in zip(outputs, numpy.load(f"{prefix}.npz").values(), strict=True):
        found = output.asnumpy()
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype), (found, expected)
        numpy.testing.assert_allclose(found, expected, 1e-4, 1e-5)


def failures(mx, step, folder):
    found = {}
    for number, expression in enumerate(LISTED):
        try:
            step(mx, expression, str(Path(folder, str(number))))
        except Exception as error:
            found[expression] = f"{type(error).__name__}: {str(error)[-300:]}"
    return found


if __name__ == "__main__":
    package = importlib.import_module(sys.argv[1])
    package.npx.set_np()
    print(
        json.dumps(failures(package, {"export": export, "check": check}[sys.argv[2]], sys.argv[3]))
    )
