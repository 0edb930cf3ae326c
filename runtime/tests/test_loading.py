"""A checkpoint's values are held once, and belong to the object that loaded them."""

import tracemalloc

import numpy as np
import pytest

import mxloom as mx

WIDTH = 1000
WEIGHT_BYTES = 4 * WIDTH**2
DATA = [("data", (1, WIDTH))]


def dense(width=WIDTH):
    return mx.sym.MakeLoss(
        mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=width, no_bias=True, name="f")
    )


def step(module, shape=(1, WIDTH)):
    module.forward_backward(mx.io.DataBatch([mx.nd.ones(shape)]))
    module.update()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    prefix, module = (
        tmp_path_factory.mktemp("model") / "m",
        mx.mod.Module(dense(), label_names=None),
    )
    module.bind(DATA, None)
    module.init_params()
    module.init_optimizer(optimizer_params={"momentum": 0.5})
    step(module)
    module.save_checkpoint(prefix, 0, save_optimizer_states=True)
    return prefix, module


def imported(prefix, _):
    block = mx.gluon.SymbolBlock.imports(f"{prefix}-symbol.json", ["data"])
    block.collect_params().setattr("grad_req", "null")
    block.load_parameters(f"{prefix}-0000.params")


LOADS = {
    "arrays": lambda prefix, _: mx.nd.load(f"{prefix}-0000.params"),
    "a new module": lambda prefix, _: mx.mod.Module.load(prefix, 0, label_names=None).bind(
        DATA, None, for_training=False
    ),
    "a bound module": lambda prefix, module: module.load_params(f"{prefix}-0000.params"),
    "states": lambda prefix, module: module.load_optimizer_states(f"{prefix}-0000.states"),
    "a block": imported,
}


@pytest.mark.parametrize("what", LOADS)
def test_a_load_allocates_the_values_once(what, trained):
    LOADS[what](*trained)  # For the imports.
    tracemalloc.start()
    try:
        LOADS[what](*trained)
        assert 1 <= tracemalloc.get_traced_memory()[1] / WEIGHT_BYTES < 1.2
    finally:
        tracemalloc.stop()


def test_training_leaves_alone_what_get_params_gave_before_bind(trained):
    module = mx.mod.Module.load(trained[0], 0, label_names=None)
    given = module.get_params()[0]["f_weight"]
    before = given.asnumpy()
    module.bind(DATA, None)
    module.init_optimizer()
    step(module)
    assert np.array_equal(given.asnumpy(), before)
    assert not np.array_equal(module.get_params()[0]["f_weight"].asnumpy(), before)


def test_a_refused_batch_does_not_change_the_bucket():
    def graph(key):
        return mx.sym.identity(dense(2), name=f"top{key}"), ["data"], None

    module = mx.mod.BucketingModule(graph, default_bucket_key=1)
    module.bind([("data", (1, 3))], None)
    module.init_params()
    with pytest.raises(ValueError, match="2 inputs, not 1"):
        module.forward(mx.io.DataBatch([mx.nd.ones((1, 3))] * 2, bucket_key=2))
    assert module.output_names == ["top1_output"]
