def main(mx, show, sample):
    nd, nn, contrib = mx.nd, mx.gluon.nn, mx.gluon.contrib

    class Filled(mx.init.Initializer):
        def _init_weight(self, name, array):
            array[:] = sample(*array.shape) / 2

    def check(block, shape, run=lambda block, x: block(x)):
        block.initialize(Filled())
        x = nd.array(sample(*shape))
        x.attach_grad()
        for hybridized in (False, True):
            block.hybridize(hybridized)
            with mx.autograd.record():
                output = run(block, x)
                loss = (output * nd.array(sample(*output.shape))).sum()
            loss.backward()
            show(output, x.grad)
        show(repr(block), {k: p.name for k, p in block._collect_params_with_prefix().items()})

    def unrolled(cell, x):
        return cell.unroll(2, x, merge_outputs=True)[0]

    check(contrib.nn.PixelShuffle1D(2), (1, 4, 3))
    check(contrib.nn.PixelShuffle2D((2, 3)), (2, 12, 2, 3))
    check(contrib.nn.PixelShuffle3D((2, 3, 2)), (1, 24, 1, 2, 3))
    check(contrib.nn.SyncBatchNorm(num_devices=1), (4, 2, 3))
    check(nn.MaxPool2D((1, 2), layout="NHWC"), (1, 2, 4, 3))
    check(nn.GlobalAvgPool1D(layout="NWC"), (1, 4, 3))
    offsets = {"offset_weight_initializer": Filled(), "num_deformable_group": 2}
    check(contrib.cnn.DeformableConvolution(2, (2, 3), activation="tanh", **offsets), (1, 2, 4, 5))
    check(contrib.rnn.LSTMPCell(3, 2), (2, 2, 4), unrolled)
    check(
        contrib.rnn.VariationalDropoutCell(mx.gluon.rnn.GRUCell(2), 0, 0.0, 0.0),
        (1, 2, 3),
        unrolled,
    )
    check(contrib.rnn.Conv1DRNNCell((2, 5), 3, 2, 3, h2h_dilate=2), (1, 2, 2, 5), unrolled)
    check(contrib.rnn.Conv2DLSTMCell((1, 3, 4), 2, 3, (1, 3), i2h_pad=1), (1, 2, 1, 3, 4), unrolled)
    check(
        contrib.rnn.Conv3DGRUCell((1, 2, 3, 2), 2, 2, 1, activation="relu"),
        (1, 2, 1, 2, 3, 2),
        unrolled,
    )

    # MXNet runs this layer only on a GPU, so its graph is compared.
    modulated = contrib.cnn.ModulatedDeformableConvolution(2, 3, num_deformable_group=2)
    internals = modulated(mx.sym.var("x")).get_internals()
    shapes = internals.infer_shape(x=(1, 4, 5, 5))[1]
    show(dict(zip(internals.list_outputs(), shapes, strict=True)))
    table = contrib.nn.SparseEmbedding(4, 2)
    table.initialize(Filled())
    trainer = mx.gluon.Trainer(table.collect_params(), "sgd")
    with mx.autograd.record():
        rows = table(nd.array([3, 1]))
    rows.backward()
    trainer.step(1)
    show(rows, table(nd.array([0, 1])), repr(table))
