"""`steps.py add|mlp`: prints a result, then times as many steps as each line of input asks."""

import sys
import time

import mxloom as mx


def perceptron() -> mx.mod.Module:
    net = mx.sym.var("data")
    for units in (128, 64):
        net = mx.sym.Activation(mx.sym.FullyConnected(net, num_hidden=units), act_type="relu")
    net = mx.sym.FullyConnected(net, num_hidden=10)
    module = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax"))
    module.bind([("data", (128, 784))], [("softmax_label", (128,))])
    module.init_params(mx.init.Xavier())
    module.init_optimizer(optimizer_params={"momentum": 0.9})
    return module


mx.random.seed(1)
a, model = mx.nd.ones(10), perceptron()
batch = mx.io.DataBatch([mx.nd.random.normal(shape=(128, 784))], [mx.nd.zeros(128)])


def add(count: int) -> None:
    for _ in range(count):
        a + a


def train(count: int) -> None:
    for _ in range(count):
        model.forward_backward(batch)
        model.update()


run = add if sys.argv[1] == "add" else train
run(3)
print([(a + a if run is add else model.get_outputs()[0]).norm().asscalar()], flush=True)
for line in sys.stdin:
    start = time.perf_counter()
    run(int(line))
    print(f"[{(time.perf_counter() - start) / int(line)}, null]", flush=True)
