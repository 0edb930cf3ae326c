from collections import namedtuple

import numpy as np


def main(mx, show, sample):
    sym, nd = mx.sym, mx.nd
    contexts = [mx.cpu(0), mx.cpu(1)]

    class Filled(mx.init.Initializer):
        def _init_weight(self, name, array):
            array[:] = sample(*array.shape)

    class Halving(mx.lr_scheduler.LRScheduler):
        def __call__(self, num_update):
            return self.base_lr / (1 + num_update // 2)

    @mx.optimizer.register
    class Averaged(mx.optimizer.Optimizer):
        def __init__(self, share=0.5, **kwargs):
            super().__init__(**kwargs)
            self.share = share

        def create_state(self, index, weight):
            return nd.zeros_like(weight), nd.ones(1, weight.context)

        def update(self, index, weight, grad, state):
            self._update_count(index)
            mean, count = state
            mean[:] = self.share * mean + grad * self.rescale_grad + self._get_wd(index) * weight
            count += 1
            weight[:] -= self._get_lr(index) * mean / count

    class Confidence(mx.metric.EvalMetric):
        def __init__(self):
            super().__init__("confidence")

        def update(self, labels, preds):
            self.sum_metric += preds[0].asnumpy().max(axis=1).sum()
            self.num_inst += labels[0].shape[0]

    net = sym.FullyConnected(sym.var("data"), num_hidden=3, name="fc")
    net = sym.SoftmaxOutput(sym.BatchNorm(net.tanh(), fix_gamma=False, name="bn"), name="softmax")
    data = mx.io.NDArrayIter(sample(16, 4), np.arange(16) % 3, batch_size=8)
    for kvstore in ("local", None):
        data.reset()
        module = mx.mod.Module(net, context=contexts, work_load_list=[3, 5])
        settings = {"learning_rate": 0.5, "lr_scheduler": Halving(), "wd": 0.1, "share": 0.3}
        module.fit(
            data,
            eval_metric=[Confidence(), "ce"],
            batch_end_callback=lambda p: show(p.epoch, p.nbatch, p.eval_metric.get()),
            epoch_end_callback=[mx.callback.do_checkpoint("fit", 2), lambda e, s, *v: show(e, v)],
            kvstore=kvstore,
            optimizer="averaged",
            optimizer_params=tuple(settings.items()),
            initializer=Filled(),
            num_epoch=2,
        )
        show(module.score(data, ["acc", mx.metric.np(lambda label, pred: pred.max(), "top")]))
    show(module.data_shapes, module.label_shapes, module.output_names, data.provide_data)

    symbol, arg_params, aux_params = mx.model.load_checkpoint("fit", 2)
    inner = mx.mod.Module(symbol.get_internals()["fc_output"], label_names=None)
    inner.bind([("data", (1, 4))], for_training=False)
    inner.set_params(arg_params, aux_params)
    inner.forward(namedtuple("Batch", ["data"])([nd.array(sample(5, 4))]))
    show(inner.get_outputs())
    show(inner.predict(mx.io.NDArrayIter(sample(5, 4), batch_size=3)))

    def unrolled(length):
        weight = sym.var("embed_weight")
        vectors = sym.Embedding(sym.var("data"), weight, input_dim=6, output_dim=3)
        scores = sym.FullyConnected(vectors.reshape((-1, 3)), num_hidden=6, name="out")
        labels = sym.var("softmax_label").reshape((-1,))
        return sym.SoftmaxOutput(scores / length, labels), ("data",), ("softmax_label",)

    class Sentences:
        provide_data = (("data", (4, 5)),)
        provide_label = (("softmax_label", (4, 5)),)

        def __iter__(self):
            for length in (3, 5, 2, 3):
                words = nd.array(np.arange(4 * length).reshape(4, length) % 6)
                shapes = [[(name, words.shape)] for name in ("data", "softmax_label")]
                yield mx.io.DataBatch([words], [5 - words], 0, None, length, *shapes)

        def reset(self):
            pass

    buckets = mx.mod.BucketingModule(unrolled, 5, context=contexts)
    perplexity = mx.metric.Perplexity(ignore_label=0)
    buckets.fit(Sentences(), None, perplexity, optimizer="adam", initializer=Filled(), num_epoch=2)
    buckets.save_checkpoint("buckets", 1)
    show(buckets.get_params(), buckets.score(Sentences(), perplexity), nd.load("buckets.buckets"))
    again = mx.mod.BucketingModule.load("buckets", 1, unrolled, 5)
    again.bind(Sentences.provide_data, Sentences.provide_label)
    again.save_checkpoint("again", 1)
    show(
        sorted(nd.load("again.buckets")[0].asnumpy()),
        len(sym.load("again-2-symbol.json").get_internals()),
    )

    table = sym.var("table_weight", stype="row_sparse")
    found = sym.Embedding(sym.var("data"), table, input_dim=6, output_dim=2, sparse_grad=True)
    sparse = mx.mod.Module(sym.MakeLoss(found * found), label_names=None, context=contexts)
    sparse.bind([("data", (4,))])
    sparse.init_params(arg_params={"table_weight": nd.array(sample(6, 2)).tostype("row_sparse")})
    sparse.init_optimizer(optimizer_params={"learning_rate": 0.5, "momentum": 0.5, "wd": 0.1})
    for ids in ([0, 1, 1, 3], [3, 4, 0, 0], range(4)):
        batch = mx.io.DataBatch([nd.array(list(ids))])
        sparse.prepare(batch, sparse_row_id_fn=lambda each: {"table_weight": each.data[0]})
        sparse.forward_backward(batch)
        show(sparse.get_outputs())
        sparse.update()
