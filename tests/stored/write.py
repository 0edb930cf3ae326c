"""Writes a sample of each stored format into a new folder, for a release that changes one."""

import os
import sys
from pathlib import Path

import numpy as np

import mxloom as mx

DTYPES = ("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool")
MATRIX = np.array([[0, 0, 0], [1, 0, 3]])


def arrays():
    mx.nd.save("dense.params", {dtype: mx.nd.array(MATRIX, dtype=dtype) for dtype in DTYPES})
    mx.nd.save("sparse.params", [mx.nd.array(MATRIX).tostype(s) for s in ("row_sparse", "csr")])


def network():
    data = mx.sym.var("data", attr={"__note__": "größe"})
    # A bias before BatchNorm has only rounding for a gradient, which Adam would magnify.
    dense = mx.sym.FullyConnected(data, num_hidden=2, no_bias=True, name="fc")
    normal = mx.sym.BatchNorm(dense, fix_gamma=False, eps=0.5, name="bn")
    return mx.sym.SoftmaxOutput(normal, name="softmax")


def batch():
    return mx.io.DataBatch(
        [mx.nd.array([[1, 2, 3], [0, -1, 1], [2, 0, 0]])], [mx.nd.array([0, 1, 1])]
    )


def bucket(key):
    return network(), ["data"], ["softmax_label"]


def bound(module):
    module.bind([("data", (3, 3))], [("softmax_label", (3,))])
    if not module.params_initialized:
        module.init_params(mx.init.Xavier())
    module.init_optimizer(optimizer="adam", optimizer_params={"learning_rate": 0.1})
    return module


def step_module(module):
    module.forward_backward(batch())
    module.update()


def modules():
    module = bound(mx.mod.Module(network()))
    step_module(module)
    module.save_checkpoint("module", 1, save_optimizer_states=True)
    step_module(module)
    module.save_params("module-0002.params")

    buckets = bound(mx.mod.BucketingModule(bucket, default_bucket_key=7))
    buckets.save_checkpoint("buckets", 1)


def weights():
    found = mx.gluon.ParameterDict()
    for dtype in ("float32", "float16"):
        found.get(dtype, shape=(2, 3), dtype=dtype)
    found.initialize(mx.init.One())
    return found


def step_trainer(trainer, parameters):
    for parameter in parameters.values():
        with mx.autograd.record():
            loss = parameter.data() ** 2
        loss.backward()
    trainer.step(1)


def trainers():
    parameters, scheduler = weights(), mx.lr_scheduler.FactorScheduler(1, 0.5)
    settings = {"learning_rate": 0.1, "lr_scheduler": scheduler, "multi_precision": True}
    trainer = mx.gluon.Trainer(parameters, "adam", {**settings, "beta1": 0.5})
    step_trainer(trainer, parameters)
    parameters.save("trainer-0001.params")
    trainer.save_states("trainer-0001.states")
    step_trainer(trainer, parameters)
    parameters.save("trainer-0002.params")


def stores():
    store = mx.kv.create("local")
    store.set_optimizer(mx.optimizer.SGD(learning_rate=0.5, momentum=0.5))
    store.init("w", mx.nd.zeros((2, 3)))
    store.push("w", mx.nd.array(MATRIX))
    store.save_optimizer_states("kvstore.states", dump_optimizer=True)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    mx.random.seed(1)
    for write in (arrays, modules, trainers, stores):
        write()
