"""Runs on MXNet's own Python package with either library, and saves what it computes.

Its arguments are a folder for its files, and the .npz file for the results.
"""

import io
import pickle
import sys
import threading
from pathlib import Path

import mxnet as mx
import numpy as np
from mxnet import autograd, gluon, nd, sym

FOLDER = Path(sys.argv[1])
DRAWS = np.random.RandomState(0)
IMAGES = DRAWS.randn(64, 1, 6, 6).astype("float32")
LABELS = (IMAGES[:, 0, :3].sum((1, 2)) > IMAGES[:, 0, 3:].sum((1, 2))).astype("float32")
PARTS = []


class Seeded(mx.init.Initializer):
    """The two libraries have different random generators."""

    def _init_weight(self, name, array):
        array[:] = np.random.RandomState(array.size).uniform(-0.3, 0.3, array.shape)


@PARTS.append
def module():
    net = sym.Convolution(sym.var("data"), kernel=(3, 3), num_filter=4, no_bias=True, name="conv")
    net = sym.Activation(sym.BatchNorm(net, fix_gamma=False, name="norm"), act_type="tanh")
    net = sym.SoftmaxOutput(sym.FullyConnected(net, num_hidden=2, name="fc"), name="softmax")
    batches = mx.io.NDArrayIter(IMAGES, LABELS, batch_size=16)
    model = mx.mod.Module(net, context=[mx.cpu(0), mx.cpu(1)])
    settings = {"learning_rate": 0.1, "momentum": 0.9}
    model.fit(batches, num_epoch=6, initializer=Seeded(), optimizer_params=settings)
    model.save_checkpoint(str(FOLDER / "module"), 6)
    loaded = mx.mod.Module.load(str(FOLDER / "module"), 6)
    loaded.bind(batches.provide_data, batches.provide_label, for_training=False)
    ((_, accuracy),) = loaded.score(batches, "acc")
    assert accuracy > 0.9, accuracy
    loaded.forward(mx.io.DataBatch([nd.array(IMAGES[:3])], [nd.array(LABELS[:3])]))
    return [*loaded.get_outputs(), *(v for p in model.get_params() for _, v in sorted(p.items()))]


@PARTS.append
def hybridized():
    net = gluon.nn.HybridSequential()
    net.add(gluon.nn.Conv2D(4, 3, use_bias=False), gluon.nn.BatchNorm(), gluon.nn.MaxPool2D())
    net.add(gluon.nn.Dense(8, activation="tanh"), gluon.nn.Dense(2))
    net.initialize(Seeded())
    net.hybridize()
    trainer = gluon.Trainer(net.collect_params(), "adam", {"learning_rate": 0.02})
    loader = gluon.data.DataLoader(gluon.data.ArrayDataset(IMAGES, LABELS), 16, num_workers=1)
    loss_of, losses = gluon.loss.SoftmaxCrossEntropyLoss(), []
    for _ in range(7):
        for images, labels in loader:
            with autograd.record():
                loss = loss_of(net(images.as_in_context(mx.cpu())), labels.as_in_context(mx.cpu()))
            loss.backward()
            trainer.step(16)
            losses.append(loss.mean().asscalar())
    assert sum(losses[-4:]) < sum(losses[:4]) / 2, losses
    prefix = str(FOLDER / "block")
    net.export(prefix)
    imported = gluon.SymbolBlock.imports(f"{prefix}-symbol.json", "data", f"{prefix}-0000.params")
    return [losses, imported(nd.array(IMAGES))]


@PARTS.append
def arrays():
    grid = nd.arange(12).reshape((3, -1))
    grid[1] = 7
    grid[:, 2:] *= 2
    grid[2][0] = -1
    source = np.arange(4.0)
    shared = nd.from_dlpack(nd.from_numpy(source).to_dlpack_for_write())
    shared += 1
    restored = pickle.load(io.BytesIO(pickle.dumps(grid.astype("int8"))))
    return [grid, grid[[2, 0]], restored, shared, source, *nd.split(grid, 2, axis=1)]


@PARTS.append
def sparse():
    matrix = nd.sparse.csr_matrix(([1, 2, 3], [0, 2, 1], [0, 2, 2, 3]), shape=(3, 3))
    rows = nd.sparse.row_sparse_array(([[1, 2, 3]], [1]), shape=(3, 3))
    store = mx.kv.create()
    store.init("w", nd.ones((3, 3)).tostype("row_sparse"))
    store.set_optimizer(mx.optimizer.SGD(learning_rate=0.5))
    store.push("w", [rows, rows])
    store.row_sparse_pull("w", out=rows, row_ids=nd.array([1, 2]))
    return [matrix.indptr, matrix.data, nd.sparse.dot(matrix, nd.ones((3, 2))), rows, rows.indices]


class Cube(mx.operator.CustomOp):
    def forward(self, is_train, req, in_data, out_data, aux):
        self.assign(out_data[0], req[0], in_data[0] ** 3)

    def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
        self.assign(in_grad[0], req[0], 3 * in_data[0] ** 2 * out_grad[0])


@mx.operator.register("cube")
class CubeProp(mx.operator.CustomOpProp):
    def create_operator(self, ctx, shapes, dtypes):
        return Cube()


class Reversal(autograd.Function):
    def forward(self, value):
        return value * 1

    def backward(self, gradient):
        return -gradient


@PARTS.append
def callbacks():
    value = nd.array([1, 2, 3])
    value.attach_grad()
    with autograd.record():
        result = Reversal()(nd.Custom(value, op_type="cube"))
    result.backward()
    executor = sym.Custom(sym.var("x"), op_type="cube").simple_bind(mx.cpu(), x=(3,))
    executor.forward(True, x=value)
    executor.backward(value)
    return [result, value.grad, executor.grad_dict["x"]]


@PARTS.append
def loops():
    scale = sym.var("scale") * 2
    steps, _ = sym.contrib.foreach(
        lambda item, total: (total + item * scale,) * 2, sym.var("items"), sym.var("start")
    )
    return steps.eval(items=nd.arange(6).reshape(3, 2), start=nd.ones(2), scale=nd.array([1, 5]))


@PARTS.append
def numpy_mode():
    with mx.util.np_shape(True), mx.util.np_array(True):
        grid = mx.np.zeros((2, 3), "float64") + mx.np.arange(3, dtype="float64")
        products = [mx.np.tensordot(grid, grid, axes) for axes in (2, ((0,), (0,)))]
        return [each.asnumpy() for each in (grid, *products, mx.np.zeros(()))]


@PARTS.append
def files():
    np.savetxt(FOLDER / "table.csv", np.arange(15).reshape(5, 3), delimiter=",")
    table = mx.io.CSVIter(data_csv=str(FOLDER / "table.csv"), data_shape=(3,), batch_size=2)
    names = str(FOLDER / "items.idx"), str(FOLDER / "items.rec")
    writer = mx.recordio.MXIndexedRecordIO(*names, "w")
    for key in range(3):
        writer.write_idx(key, bytes([key, 0, 9]))
    writer.close()
    record = mx.recordio.MXIndexedRecordIO(*names, "r").read_idx(2)
    return [list(record), *(x for b in table for x in (b.data[0].asnumpy(), b.label[0], b.pad))]


@PARTS.append
def modes_are_for_one_thread():
    seen = []
    with autograd.record():
        thread = threading.Thread(target=lambda: seen.append(autograd.is_recording()))
        thread.start()
        thread.join()
        return [seen, autograd.is_recording()]


results = {
    f"{part.__name__} {position}": value.asnumpy() if isinstance(value, nd.NDArray) else value
    for part in PARTS
    for position, value in enumerate(part())
}
np.savez(sys.argv[2], **results)
print(Path(mx.base._LIB._name).resolve())
