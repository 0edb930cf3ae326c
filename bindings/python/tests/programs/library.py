import numpy as np


def main(mx, show, sample):
    nd = mx.nd
    probabilities = [nd.softmax(nd.array(sample(n, 2))) for n in (6, 4)]
    labels = [nd.array(np.arange(n) % 2) for n in (6, 4)]
    for name, settings in (
        *((name, {}) for name in ("acc", "ce", "nll_loss", "f1", "mae", "mse", "rmse", "loss")),
        ("f1", {"average": "micro"}),
        ("top_k_accuracy", {"top_k": 2}),
        ("perplexity", {"ignore_label": 1}),
    ):
        metric = mx.metric.create(name, **settings)
        show(metric.get())
        for label, pred in zip(labels, probabilities, strict=True):
            metric.update([label], [pred])
        show(metric.get(), metric.get_name_value())

    def filled(initializer, name, *shape):
        array = nd.zeros(shape)
        initializer(name, array)
        return array

    init = mx.init
    show(filled(init.Bilinear(), "up_weight", 1, 2, 4, 4), filled(init.Constant(3), "a_weight", 2))
    show([filled(init.One(), name, 1) for name in ("a_bias", "a_gamma", "a_beta", "moving_var")])
    mixed = init.Mixed(["first", ".*"], [init.Constant(2), init.One()])
    show(filled(mixed, "first_weight", 1), filled(mixed, "other_weight", 1))
    show(filled(init.Load({"arg:w": nd.ones(2) * 5}), "w", 2), init.Normal(0.5).dumps())
    for initializer in (
        init.Xavier(),
        init.Xavier("gaussian", "in", 2),
        init.Xavier(factor_type="out"),
        init.MSRAPrelu(),
        init.Uniform(0.3),
        init.Normal(2),
    ):
        mx.random.seed(1)
        spread = filled(initializer, "a_weight", 200, 100, 5, 5).asnumpy().std()
        show(f"{spread:.0e}", round(float(np.log(spread)) * 4))
    basis = filled(init.Orthogonal(2), "a_weight", 3, 5)
    show(nd.dot(basis, basis.T).round() + 0)

    for handling in ("pad", "discard", "roll_over"):
        data = {"b": sample(7, 2), "a": nd.arange(7, dtype="int32")}
        batches = mx.io.NDArrayIter(data, [sample(7), sample(7)], 3, last_batch_handle=handling)
        show(batches.provide_data, batches.provide_label, batches.provide_data[0].dtype)
        for _ in range(3):
            show([(b.data, b.label, b.pad if handling == "pad" else 0) for b in batches])
            batches.reset()

    for name, settings in (("sgd", {"momentum": 0.9}), ("adam", {})):
        weight = nd.array(sample(5), dtype="float16")
        optimizer = mx.optimizer.Optimizer.create_optimizer(
            name, learning_rate=1e-4, multi_precision=True, **settings
        )
        updater = mx.optimizer.get_updater(optimizer)
        for _ in range(40):
            updater(0, nd.ones(5, dtype="float16"), weight)
        show(weight, optimizer.num_update)
