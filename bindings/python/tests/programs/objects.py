import copy
import pickle


def _step(mx, optimizer, steps=2):
    updater, weight = mx.optimizer.get_updater(optimizer), mx.nd.ones(2)
    for _ in range(steps):
        updater(0, mx.nd.array([1, -2]), weight)
    return weight


def _assignments(mx, show):
    adam = mx.optimizer.Adam()
    adam.epsilon, adam.beta1 = 1.0, 0.5
    sgd = mx.optimizer.SGD(learning_rate=1)
    sgd.momentum = 0.5
    sgd.lr_mult[0] = 0.25
    sgd.wd_mult.update({0: 2, 1: 3})
    del sgd.wd_mult[1]
    show(_step(mx, adam), _step(mx, sgd), sgd.lr_mult, sgd.wd_mult)

    batch = mx.io.DataBatch([mx.nd.ones(1)], [mx.nd.zeros(1)])
    batch.data[0] = mx.nd.full(1, 2)
    batch.label.append(mx.nd.full(1, 3))
    batch.data += [mx.nd.full(1, 4)]
    batch.data, batch.label = batch.label, batch.data
    batch.provide_data = [("data", (1,))]
    show(batch.data, batch.label, isinstance(batch.data, list), batch.provide_data[0][1])

    executor = (mx.sym.var("x") * 2).simple_bind(mx.cpu(), x=(2,))
    executor.arg_dict["x"] += 3
    executor.arg_arrays[0] *= 2
    show(executor.forward())

    net = mx.gluon.nn.Sequential()
    net.add(mx.gluon.nn.Activation("relu"), mx.gluon.nn.LeakyReLU(0.5))
    net[1].tag = "kept"
    del net._children["0"]
    show(net(mx.nd.array([-2, 2])), net[0].tag)


def _overrides_of_a_constructors_calls(mx, show):
    class DecayingAll(mx.optimizer.SGD):
        def set_wd_mult(self, args_wd_mult):
            self.wd_mult = dict(args_wd_mult)

    for cls in (DecayingAll, mx.optimizer.SGD):
        show(_step(mx, cls(learning_rate=0.5, wd=0.5, param_idx2name={0: "a_bias"})))


def _modules(mx, show, sample):
    calls = []

    class Clipped(mx.mod.Module):
        def __init__(self, symbol, limit):
            self.limit = limit
            super().__init__(symbol)

        def bind(self, *args, **kwargs):
            calls.append("bind")
            super().bind(*args, **kwargs)

        def init_optimizer(self, kvstore="local", optimizer="sgd", optimizer_params=None):
            super().init_optimizer(kvstore, optimizer, {**dict(optimizer_params), "wd": 0.5})

        def init_params(self, **kwargs):
            super().init_params(**{**kwargs, "initializer": mx.init.Constant(0.5)})

        def forward(self, batch, is_train=None):
            calls.append(is_train)
            clipped = [mx.nd.clip(batch.data[0], -self.limit, self.limit)]
            super().forward(mx.io.DataBatch(clipped, batch.label), is_train=is_train)

        def update_metric(self, eval_metric, labels, pre_sliced=False):
            calls.append(pre_sliced)
            super().update_metric(eval_metric, labels)

    dense = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, name="fc")
    module = Clipped(mx.sym.LinearRegressionOutput(dense, name="softmax"), 0.25)
    data = mx.io.NDArrayIter(sample(4, 3), sample(4, 1), 2)
    module.fit(data, num_epoch=2, eval_metric="mse")
    show(module.get_params()[0], module.predict(data), calls)


def _copies(mx, show, sample):
    class Scaled(mx.gluon.HybridBlock):
        def __init__(self, factors):
            super().__init__()
            self.factors = factors
            with self.name_scope():
                self.dense = mx.gluon.nn.Dense(2, in_units=3)

        def hybrid_forward(self, ops, x):
            return self.dense(x) * self.factors[0]

    net, x = Scaled([2]), mx.nd.array(sample(1, 3))
    net.initialize(mx.init.Constant(1))
    other = copy.deepcopy(net)
    net.factors[0] = 5
    net.dense.weight.set_data(mx.nd.zeros((2, 3)))
    show(other(x), net(x), other.prefix == net.prefix, list(other.collect_params()))
    show(other.dense is other._children["dense"], copy.copy(net).dense is net.dense)

    metric = mx.metric.create(["acc", "mse"])
    metric.update([mx.nd.array([1])], [mx.nd.array([1])])
    saved = pickle.dumps(metric)
    metric.reset()
    show(pickle.loads(saved).get())
    schedule = mx.lr_scheduler.FactorScheduler(1, 0.5)
    optimizer = mx.optimizer.SGD(learning_rate=1, lr_scheduler=schedule)
    _step(mx, optimizer)
    show(_step(mx, pickle.loads(pickle.dumps(optimizer))), optimizer.num_update)
    for stype in ("default", "csr", "row_sparse"):
        array = mx.nd.array([[0, 0], [1, 0]]).tostype(stype)
        show(pickle.loads(pickle.dumps(array)))
    x.attach_grad()
    show(copy.deepcopy(x).grad, copy.copy(x))


def main(mx, show, sample):
    _assignments(mx, show)
    _overrides_of_a_constructors_calls(mx, show)
    _modules(mx, show, sample)
    _copies(mx, show, sample)
