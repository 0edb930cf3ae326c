"""Code that the runtime calls may call back in, and its exceptions come out as themselves."""

import numpy as np
import pytest

import mxloom as mx

NET = mx.sym.SoftmaxOutput(mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2), name="softmax")


def batches():
    return mx.io.NDArrayIter(np.eye(4), np.array([0, 1, 0, 1]), batch_size=2)


def fit(data=None, module=None, **options):
    (module or mx.mod.Module(NET)).fit(data or batches(), num_epoch=1, **options)


def subclass(base, method, action):
    return type("Own", (base,), {method: lambda self, *arguments: action()})


def custom(action, method):
    computation = subclass(mx.operator.CustomOp, "forward", action if method == "forward" else int)

    @mx.operator.register("failing")
    class Description(mx.operator.CustomOpProp):
        def infer_shape(self, in_shape):
            return action() if method == "infer_shape" else super().infer_shape(in_shape)

        def create_operator(self, *_):
            return computation()

    mx.sym.Custom(mx.sym.var("x"), op_type="failing").simple_bind(mx.cpu(), x=(1,)).forward()


def iterator(action):
    data = subclass(mx.io.DataIter, "next", action)()
    data.provide_data, data.provide_label = batches().provide_data, batches().provide_label
    fit(data)


def in_sequence(base, method, action):
    net = mx.gluon.nn.Sequential()
    net.add(subclass(base, method, action)())
    net[0].hybridize()
    net(mx.nd.ones(1))


USES = {
    "custom forward": lambda act: custom(act, "forward"),
    "custom infer_shape": lambda act: custom(act, "infer_shape"),
    "optimizer": lambda act: fit(optimizer=subclass(mx.optimizer.Optimizer, "update", act)(0.5)),
    "initializer": lambda act: fit(initializer=subclass(mx.init.Initializer, "__call__", act)()),
    "metric": lambda act: fit(eval_metric=subclass(mx.metric.EvalMetric, "update", act)("own")),
    "iterator": iterator,
    "scheduler": lambda act: fit(
        optimizer_params={"lr_scheduler": subclass(mx.lr_scheduler.LRScheduler, "__call__", act)()}
    ),
    "bucket generator": lambda act: mx.mod.BucketingModule(lambda key: act(), 1),
    "batch callback": lambda act: fit(batch_end_callback=lambda param: act()),
    "block": lambda act: in_sequence(mx.gluon.Block, "forward", act),
    "hybrid block": lambda act: in_sequence(mx.gluon.HybridBlock, "hybrid_forward", act),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt])
def test_the_same_exception_comes_out(use, kind):
    error = kind()

    def action():
        error.computed = (mx.nd.ones(1) + 1).asscalar()
        raise error

    with pytest.raises(kind) as caught:
        USES[use](action)
    assert caught.value is error and error.computed == 2


def test_a_result_of_the_wrong_type_names_the_method():
    scheduler = subclass(mx.lr_scheduler.LRScheduler, "__call__", lambda: "fast")()
    with pytest.raises(TypeError, match=r"Own\.rate: expected a number, but got 'fast'"):
        fit(optimizer_params={"lr_scheduler": scheduler})


def test_super_reaches_the_built_in_method():
    class Twice(mx.optimizer.SGD):
        def update(self, *arguments):
            super().update(*arguments)
            super().update(*arguments)

    weight = mx.nd.zeros(1)
    mx.optimizer.get_updater(Twice(learning_rate=1))(0, mx.nd.ones(1), weight)
    assert weight.asscalar() == -2


def test_an_iterator_may_give_its_batches_in_parts():
    class Parts(mx.io.DataIter):
        remaining = 2

        def iter_next(self):
            self.remaining -= 1
            return self.remaining >= 0

        def getdata(self):
            return [mx.nd.full((1, 1), self.remaining)]

    assert [batch.data[0].asscalar() for batch in Parts()] == [1, 0]


def test_chained_custom_operators_read_their_inputs_on_the_host():
    class AddOne(mx.operator.CustomOp):
        def forward(self, is_train, req, in_data, out_data, aux):
            self.assign(out_data[0], req[0], in_data[0].asnumpy() + 1)

    mx.operator.register("add_one")(subclass(mx.operator.CustomOpProp, "create_operator", AddOne))
    net = mx.sym.Custom(mx.sym.Custom(mx.sym.var("x"), op_type="add_one"), op_type="add_one")
    assert mx.sym.load_json(net.tojson()).eval(x=mx.nd.ones(1))[0].asscalar() == 3
    with pytest.raises(mx.MXNetError, match="no custom operator is registered as 'add_two'"):
        mx.sym.Custom(net, op_type="add_two")


def test_a_custom_loss_infers_its_label_and_needs_no_head_gradient():
    class Difference(mx.operator.CustomOp):
        def forward(self, is_train, req, in_data, out_data, aux):
            self.assign(out_data[0], req[0], in_data[0])

        def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
            self.assign(in_grad[0], req[0], out_data[0] - in_data[1])

    @mx.operator.register("difference")
    class Description(mx.operator.CustomOpProp):
        def __init__(self):
            super().__init__(need_top_grad=False)

        def list_arguments(self):
            return ["data", "label"]

        def infer_shape(self, in_shape):
            return [in_shape[0], in_shape[0]], [in_shape[0]]

        def create_operator(self, *_):
            return Difference()

    net = mx.sym.Custom(data=mx.sym.var("x"), op_type="difference", name="loss")
    executor = net.simple_bind(mx.cpu(), grad_req="add", x=(2,))
    for _ in range(2):
        executor.forward(True, x=mx.nd.array([3, 4]), loss_label=mx.nd.ones(2))
        executor.backward()
    assert executor.grad_dict["x"].asnumpy().tolist() == [4, 6]


def test_loading_states_keeps_a_live_scheduler_and_optimizer(tmp_path):
    scheduler = subclass(mx.lr_scheduler.LRScheduler, "__call__", lambda: 0.25)()
    own = type("Own", (mx.optimizer.SGD,), {})(lr_scheduler=scheduler)
    for optimizer in (mx.optimizer.SGD(lr_scheduler=scheduler), own):
        weight = mx.gluon.Parameter("w", shape=(1,))
        weight.initialize()
        trainer = mx.gluon.Trainer([weight], optimizer)
        trainer.save_states(tmp_path / "states")
        trainer.load_states(tmp_path / "states")
        assert trainer._optimizer.lr_scheduler is scheduler
        assert (trainer._optimizer is optimizer) == (optimizer is own)


def test_a_hybridized_block_builds_its_graph_again_for_other_constants():
    class Scaled(mx.gluon.HybridBlock):
        builds = 0

        def hybrid_forward(self, F, x, factors):  # noqa: N803
            self.builds += 1
            return x * factors.sum()

    block = Scaled()
    block.hybridize()
    results = [block(mx.nd.ones(1), np.full(2, each)).asscalar() for each in (1.0, 1.0, 2.0)]
    assert (results, block.builds) == ([2, 2, 4], 2)


def test_a_traceback_runs_through_callbacks():
    class Failing(mx.gluon.Block):
        def forward(self, x):
            return x.reshape((7,))

    def through_a_function(x):
        return inner(x)

    inner, outer = mx.gluon.nn.Sequential(), mx.gluon.nn.Sequential()
    inner.add(Failing())
    outer.add(mx.gluon.nn.Lambda(through_a_function))
    with pytest.raises(mx.MXNetError) as caught:
        outer(mx.nd.ones(2))
    own = [entry.name for entry in caught.traceback if str(entry.path) == __file__]
    assert own == ["test_a_traceback_runs_through_callbacks", "through_a_function", "forward"]
