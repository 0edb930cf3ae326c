def main(mx, show, sample):
    nd, gluon, rnn = mx.nd, mx.gluon, mx.gluon.rnn

    class Filled(mx.init.Initializer):
        def _init_weight(self, name, array):
            array[:] = sample(*array.shape) * (1 + len(name) % 3) / 3

    def prepared(block, hybridized):
        block.initialize(Filled())
        block.hybridize(hybridized)
        return block

    def show_gradients(block, loss):
        loss.backward()
        show({name: p.grad() for name, p in block.collect_params().items()})
        block.save_parameters("saved.params")
        show(nd.load("saved.params"))

    def stack(kind, *cells):
        stacked = kind()
        with stacked.name_scope():
            for make in cells:
                stacked.add(make())
        return stacked

    class Leaky(rnn.HybridRecurrentCell):
        def state_info(self, batch_size=0):
            return [{"shape": (batch_size, 5), "__layout__": "NC"}]

        def hybrid_forward(self, f, x, states):
            mixed = f.tanh(x + states[0] * 0.5)
            return mixed, [mixed]

    x = nd.array(sample(3, 4, 5))
    layers = [
        lambda: rnn.RNN(2),
        lambda: rnn.RNN(2, 2, "tanh", "NTC"),
        lambda: rnn.GRU(3, 2, bidirectional=True, i2h_bias_initializer=Filled()),
        lambda: rnn.LSTM(3, 2, "NTC", bidirectional=True, h2h_bias_initializer=Filled()),
    ]
    cells = [
        lambda: rnn.RNNCell(2, "softsign"),
        lambda: rnn.LSTMCell(2, activation="relu", h2h_bias_initializer=Filled()),
        lambda: rnn.GRUCell(2, h2h_bias_initializer=Filled()),
        lambda: rnn.ResidualCell(rnn.GRUCell(5)),
        lambda: rnn.BidirectionalCell(rnn.LSTMCell(2), rnn.GRUCell(3)),
        lambda: stack(rnn.SequentialRNNCell, Leaky, lambda: rnn.DropoutCell(0), cells[1]),
        lambda: stack(rnn.HybridSequentialRNNCell, cells[4], cells[0]),
    ]
    for hybridized in (False, True):
        for make in layers:
            layer = prepared(make(), hybridized)
            show(prepared(make(), hybridized)(x))
            size = 3 if make in layers[1::2] else 4
            states = [state + 0.25 for state in layer.begin_state(size)]
            with mx.autograd.record():
                output, states = layer(x, states)
                total = (output**2).sum() + states[-1].sum()
            show(output, states, [info["shape"] for info in layer.state_info(2)])
            show_gradients(layer, total)
        for make in cells:
            cell = prepared(make(), hybridized)
            show(cell.unroll(4, x), cell.unroll(3, x, layout="TNC", merge_outputs=True))
            # MXNet fails on lengths for a BidirectionalCell inside a stack.
            lengths = None if make is cells[-1] else nd.array([4, 1, 3])
            with mx.autograd.record():
                output, states = cell.unroll(4, x, valid_length=lengths, merge_outputs=True)
                total = (output**2).sum() + states[-1].sum()
            show(output, states)
            show_gradients(cell, total)

    cell = prepared(rnn.LSTMCell(2, prefix="step_"), True)
    show(cell(x[0], cell.begin_state(4, func=nd.ones, ctx=mx.cpu())))
    zoned = prepared(rnn.ZoneoutCell(rnn.GRUCell(2), 0.5, 0.5), False)
    show(zoned.unroll(4, x), list(zoned.collect_params()))
    projected = prepared(rnn.LSTM(4, 2, projection_size=2, input_size=5), False)
    show(projected(x), {name: p.shape for name, p in projected.collect_params().items()})

    class Tagger(gluon.HybridBlock):
        def __init__(self):
            super().__init__(prefix="tagger_")
            with self.name_scope():
                self.fused = rnn.LSTM(3, layout="NTC", bidirectional=True)
                self.cell = rnn.GRUCell(2)

        def hybrid_forward(self, f, x):
            return self.cell.unroll(4, self.fused(x), merge_outputs=True)[0]

    tagger = prepared(Tagger(), True)
    show(tagger(x), tagger(x[:2]))
    tagger.export("tagger")
    show(gluon.SymbolBlock.imports("tagger-symbol.json", "data", "tagger-0000.params")(x))
