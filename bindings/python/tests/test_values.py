import numpy as np
import pytest

import mxloom as mx


@pytest.mark.parametrize(
    "source",
    [
        np.arange(6.0).reshape(2, 3).T,
        np.arange(6, dtype=">f4")[::2],
        np.arange(3, dtype="uint16"),
        np.zeros((0, 2)),
        [np.ones(2), np.zeros(2)],
        range(3),
        [[True, False]],
    ],
)
def test_any_array_like_arrives_with_its_values(source):
    array = mx.nd.array(source)
    assert array.dtype is np.float32
    np.testing.assert_array_equal(array, np.asarray(source, "float32"), strict=True)


def test_arrays_are_copied_in_both_directions():
    source = np.ones(2, "float32")
    array = mx.nd.array(source)
    source[0] = 5
    array.asnumpy()[1] = 5
    assert array.asnumpy().tolist() == [1, 1]


def test_a_seed_repeats_every_kind_of_draw():
    def draws():
        mx.random.seed(3)
        weight = mx.gluon.Parameter("w", shape=(4,))
        weight.initialize()
        with mx.autograd.train_mode():
            dropped = mx.nd.Dropout(mx.nd.ones(40))
        order = next(mx.io.NDArrayIter(np.arange(9), batch_size=9, shuffle=True)).data[0]
        drawn = [mx.nd.random.normal(shape=4), weight.data(), dropped, order]
        return [array.asnumpy().tolist() for array in drawn]

    first = draws()
    assert first == draws()
    assert all(len(set(values)) > 1 for values in first)


def test_assignment_passes_gradients_on():
    x, target = mx.nd.ones((1, 2)), mx.nd.zeros((3, 2))
    x.attach_grad()
    with mx.autograd.record():
        target[1:] = x * 2
        loss = target * mx.nd.array([[1], [10], [100]])
    loss.backward()
    assert x.grad.asnumpy().tolist() == [[220, 220]]


def test_mxnets_module_names_can_be_imported():
    from mxloom.gluon.nn import Dense
    from mxloom.ndarray.sparse import CSRNDArray

    assert (Dense, CSRNDArray) == (mx.gluon.nn.Dense, mx.nd.sparse.CSRNDArray)


def test_a_graph_of_any_depth():
    net = mx.sym.var("x")
    for _ in range(5_000):
        net = net + 1
    executor = mx.sym.load_json(net.tojson()).simple_bind(mx.cpu(), x=(1,))
    assert executor.forward(True)[0].asscalar() == 5_000
    executor.backward(mx.nd.ones(1))
    assert executor.grad_dict["x"].asscalar() == 1


def test_dlpack_goes_both_ways():
    class Foreign:
        def __dlpack__(self, **options):
            return np.arange(3.0).__dlpack__(**options)

    array = mx.nd.array(Foreign())
    assert np.from_dlpack(array).tolist() == [0, 1, 2]
    with pytest.raises(BufferError):
        array.__dlpack__(copy=False)
