"""The hooks and the private parts of blocks that libraries rely on."""

import contextlib
import io
import json
from collections import namedtuple
from pathlib import Path


def main(mx, show, sample):
    nd, gluon, nn, rnn = mx.nd, mx.gluon, mx.gluon.nn, mx.gluon.rnn
    x = nd.array(sample(2, 3))

    class Filled(mx.init.Initializer):
        def _init_weight(self, name, array):
            array[:] = sample(*array.shape)

    def ready(block):
        block.initialize(Filled())
        return block

    class Scaled(nn.Dense):
        def _alias(self):
            return "mine"

        def hybrid_forward(self, F, x, weight, bias=None):  # noqa: N803
            return super().hybrid_forward(F, x, weight * self._units, bias)

    class Outer(gluon.Block):
        def __init__(self):
            super().__init__()
            with self.name_scope():
                self.inner, self.norm = Scaled(2, in_units=3), nn.BatchNorm(in_channels=2)

        def forward(self, x):
            return self.norm(self.inner(x)), [x]

    net, seen = ready(Outer()), []
    net.register_forward_pre_hook(lambda block, inputs: seen.append([block.name, inputs]))
    with net.inner.register_forward_hook(lambda block, _, out: seen.append([block.name, out])):
        net(x)
    net(x)
    with contextlib.redirect_stdout(printed := io.StringIO()):
        net.summary(x)
    show(seen, printed.getvalue(), repr(net), list(net._collect_params_with_prefix()))
    net.norm._kwargs["eps"] = 3.0
    net.hybridize(static_alloc=True, inline_limit=0)
    show(net(x), net.norm._kwargs, net.inner._in_format, net.inner._active, net._prefix)
    net.save("whole")
    described = json.loads(Path("whole-model.json").read_text())["outer0"]
    show(sorted(described), described["children"], sorted(described["scaled1"]))
    (other := Outer()).load("whole")
    show(other.inner(x), other.inner._active)

    conv = nn.Conv2D(2, 1, in_channels=1)
    conv._kwargs["num_filter"], conv._channels = 3, 3
    conv.weight._shape, conv.bias._shape = (3, 1, 1, 1), (3,)
    show(conv.weight._data, conv.act)
    conv.weight._load_init(nd.array(sample(3, 1, 1, 1)), mx.cpu())
    conv.bias.initialize()
    show(conv(x.reshape((1, 1, 2, 3))), conv.weight._reduce(), conv.bias._grad)

    class Doubled(gluon.Parameter):
        def __init__(self, other):
            super().__init__(other.name, shape=other._shape)
            for name in ("_data", "_grad", "_ctx_list", "_ctx_map", "_var", "_trainer"):
                setattr(self, name, getattr(other, name))

        def data(self, ctx=None):
            return self._check_and_get(self._data, ctx) * 2

    gru = ready(rnn.GRU(1, input_size=3))
    doubled = Doubled(plain := gru.l0_i2h_weight)
    gru._reg_params["l0_i2h_weight"] = gru._params._params[plain.name] = doubled
    with mx.autograd.record():
        output = gru(x.reshape((2, 1, 3)))
    output.backward()
    show(output, doubled.grad(), plain.grad())

    class Abstract(gluon.Block):
        def forward(self, x, states):
            raise NotImplementedError

    class Stateful(gluon.HybridBlock, Abstract):
        def hybrid_forward(self, F, x, states):  # noqa: N803
            states[0] = states[0] + x
            return namedtuple("Result", "output states")(x, states)

    states = [x]
    show(Stateful()(x, states).states is states, states)

    class Sized(gluon.HybridBlock):
        def __init__(self):
            super().__init__()
            self.gain = self.params.get("gain", shape=(0,), allow_deferred_init=True)
            self.shift = gluon.Constant("shift", [1, 2, 3])

        def infer_shape(self, x):
            self.gain.shape = x.shape[1:]

        def hybrid_forward(self, F, x, gain, shift):  # noqa: N803
            return F.broadcast_mul(x, (gain + shift).reshape((1, -1)))

    sized = Sized()
    sized.shift.initialize()
    sized.gain.initialize(Filled())
    show(sized(x), sized.shift.value, isinstance(sized.shift, gluon.Parameter))

    class Smoothed(gluon.loss.SoftmaxCrossEntropyLoss):
        def hybrid_forward(self, F, pred, label):  # noqa: N803
            self.weight = "its own"
            plain = super().hybrid_forward(F, pred, label=label, sample_weight=F.abs(pred[:, :1]))
            return gluon.loss._apply_weighting(F, plain, self._axis)

    show(Smoothed(weight=3)(x, nd.array([0, 2])))

    class Halved(rnn.ModifierCell):
        def _alias(self):
            return "halved"

        def hybrid_forward(self, F, x, states):  # noqa: N803
            output, states = self.base_cell(x, states)
            return self._get_activation(F, output, "relu") / 2 + self._counter, states

    cell = ready(Halved(rnn.RNNCell(2)))
    show(cell.prefix, list(cell.params), cell.unroll(2, nd.array(sample(1, 2, 3))))
    show(ready(rnn.RNNCell(3, activation=nn.LeakyReLU(0.5)))(x, [x]))
    layer = ready(rnn.GRU(2, 2, bidirectional=True, input_size=3))
    show(layer._unfuse().unroll(2, nd.array(sample(2, 1, 3)), layout="TNC", merge_outputs=True)[0])

    graph = gluon.SymbolBlock(ready(nn.Dense(1))(mx.sym.var("x")), mx.sym.var("x"))
    show(list(graph._collect_params_with_prefix()), repr(graph))
    show(nd.zeros_like(x, dtype="int64"), mx.sym.relu(mx.sym.var("x"), axis=1).eval(x=x))
    show(mx.sym.relu(mx.sym.var("x"), attr={"__rate__": 0.5}).attr("__rate__"))
    show(mx.sym.ones((1, 2), ctx=mx.cpu(), dtype=None, __layout__="NC").eval())
    flat, form = gluon.block._flatten([x, [None, x]], "input")
    show(form, gluon.block._regroup(flat, form))
    for block in (
        *(nn.Dense(3, "relu"), nn.Dropout(0.5), nn.Embedding(3, 4), nn.Flatten(), nn.LayerNorm()),
        *(nn.InstanceNorm(), nn.GroupNorm(), nn.Lambda(main), nn.HybridLambda("relu"), nn.ELU()),
        *(nn.Conv1DTranspose(4, 3, in_channels=2), nn.Conv1D(4, 3, 2, 1, 2, 2, activation="tanh")),
        *(nn.AvgPool1D(), nn.LeakyReLU(0.1), layer, layer._unfuse(), rnn.RNNCell(2)),
        *(rnn.ZoneoutCell(rnn.LSTMCell(2), 0.1, 0.2), gluon.loss.L2Loss()),
    ):
        show(repr(block))
