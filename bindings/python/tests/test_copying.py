"""`copy`, `pickle`, and the library's own bytes."""

import copy
import inspect
import json
import pickle
import random
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx
from mxloom import gluon
from mxloom.gluon import nn, rnn

STORED = Path(__file__).with_name("stored")
COPIERS = {
    "deepcopy": copy.deepcopy,
    "pickle": lambda value: pickle.loads(pickle.dumps(value)),
    "deep_copy": mx.base.deep_copy,
    "bytes": lambda value: mx.base.from_bytes(mx.base.to_bytes(value)),
}
any_copier = pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
pythons_copiers = pytest.mark.parametrize("copier", [COPIERS["deepcopy"], COPIERS["pickle"]])


def doubled(x):
    return x * 2


def doubled_with(ops, x):
    return ops.elemwise_add(x, x)


class Residual(gluon.HybridBlock):
    def __init__(self, factors):
        super().__init__()
        self.factors = factors
        with self.name_scope():
            self.dense = nn.Dense(2, in_units=2)
            self.gain = self.params.get("gain", shape=(1,), init="ones")
        self.dense.parent = [self]

    def hybrid_forward(self, ops, x, gain):
        return ops.broadcast_mul(self.dense(x), gain) * self.factors[0] + x


class Halving(mx.optimizer.SGD):
    def _get_lr(self, index):
        return super()._get_lr(index) / 2


class WithResource(mx.metric.Accuracy):
    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "resource"}

    def __setstate__(self, state):
        self.__dict__ = {**state, "resource": "reopened"}


def train(net, trainer, steps=3):
    x = mx.nd.array([[1, -2]])
    for _ in range(steps):
        with mx.autograd.record():
            loss = net(x).square().sum()
        loss.backward()
        trainer.step(1)
    return net(x).asnumpy()


def instances():
    """One of every copyable class whose constructor can be satisfied by name."""
    dataset, cell = gluon.data.ArrayDataset(np.ones((2, 2)), mx.nd.ones((2, 1))), rnn.RNNCell
    ones = "units channels hidden_size input_dim output_dim kernel_size alpha rate value max_update"
    arguments = dict.fromkeys([*ones.split(), "length", "batch_size", "padding", "step"], 1)
    arguments |= {"activation": "relu", "function": "relu", "name": "n", "ignore_label": 0}
    arguments |= {"l_cell": cell(1), "r_cell": cell(1), "base_cell": cell(1), "dataset": dataset}
    arguments |= {"patterns": [".*"], "initializers": ["ones"], "param": {}, "shape": (1,)}
    arguments |= {"optimizer": mx.optimizer.SGD(), "data": [mx.nd.ones((2, 1))]}
    arguments |= {"sampler": gluon.data.RandomSampler(2)}
    spaces = [nn, rnn, gluon.loss, gluon.data, gluon.contrib.nn, mx.optimizer, mx.metric, mx.init]
    spaces += [mx.lr_scheduler, mx.io]
    classes = {c for space in spaces for c in vars(space).values() if hasattr(c, "_class_id")}
    classes -= {mx.init.FusedRNN}
    classes -= {gluon.data.ArrayDataset, mx.io.MNISTIter, mx.lr_scheduler.MultiFactorScheduler}
    for cls in sorted(classes, key=lambda cls: cls.__name__):
        parameters = inspect.signature(cls).parameters.values()
        needed = [
            p.name for p in parameters if p.default is p.empty and p.kind == p.POSITIONAL_OR_KEYWORD
        ]
        needed += ["batch_size"] * (cls is gluon.data.DataLoader)
        if set(needed) <= arguments.keys():
            yield cls(**{name: arguments[name] for name in needed})
    yield from (dataset, dataset.take(1), mx.kv.create(), gluon.Parameter("w"), mx.cpu(1))
    yield mx.lr_scheduler.MultiFactorScheduler([1, 2])
    yield from (mx.init.FusedRNN("ones", 1, 1, "gru"), mx.optimizer.contrib.GroupAdaGrad())
    yield from mx.image.CreateAugmenter((3, 2, 2), 2, True, True, True, True, True, *[0.1] * 6)
    yield from mx.image.CreateDetAugmenter((3, 2, 2), 2, 1, 1, rand_mirror=True)
    transforms = gluon.data.vision.transforms
    yield transforms.Compose([transforms.CenterCrop(2), transforms.ToTensor()])


@any_copier
def test_every_class_survives(copier):
    originals = list(instances())
    assert len(originals) > 110
    for original in originals:
        duplicate = copier(original)
        assert (type(duplicate), repr(duplicate)) == (type(original), repr(original))
        assert mx.base.to_bytes(duplicate) == mx.base.to_bytes(original)


@pythons_copiers
@pytest.mark.parametrize("hybridized", [False, True])
def test_subclasses_train_on_with_their_trainer(copier, hybridized):
    net = Residual([0.5])
    net.initialize(mx.init.Constant(0.5))
    net.hybridize(hybridized)
    trainer = gluon.Trainer(net.collect_params(), Halving(learning_rate=0.1, momentum=0.5))
    train(net, trainer)
    other_trainer, other = copier([trainer, net])
    assert other.dense.parent[0] is other and other.gain._trainer is other_trainer
    assert type(other_trainer.optimizer) is Halving
    expected = train(net, trainer)
    net.factors[0] = 9
    np.testing.assert_array_equal(train(other, other_trainer), expected)
    assert copier(net).gain._trainer is None


@any_copier
def test_blocks_that_have_run_compute_the_same(copier):
    lstm, zoneout = rnn.LSTM(2), rnn.ZoneoutCell(rnn.GRUCell(2), 0.5)
    graph = gluon.SymbolBlock(mx.sym.FullyConnected(mx.sym.var("x"), num_hidden=2), mx.sym.var("x"))
    x = mx.nd.array(np.arange(8).reshape(2, 2, 2))
    for block, run in (
        (lstm, lambda each: each(x)),
        (graph, lambda each: each(x)),
        (nn.BatchNorm(), lambda each: each(x)),
        (zoneout, lambda each: each.unroll(2, x, merge_outputs=True)[0]),
    ):
        block.initialize()
        deferred = copier(block)
        block.hybridize()
        expected = run(block).asnumpy()
        np.testing.assert_array_equal(run(copier(block)).asnumpy(), expected)
        assert run(deferred).shape == expected.shape


@any_copier
def test_a_sparse_parameter_brings_its_trainer(copier):
    weight = gluon.Parameter("w", shape=(3, 1), stype="row_sparse", grad_stype="row_sparse")
    weight.initialize(mx.init.Constant(2))
    gluon.Trainer([weight], "sgd")
    weight.row_sparse_data(mx.nd.array([0]))
    assert copier(weight).row_sparse_data(mx.nd.array([2])).asnumpy()[2] == 2


@pythons_copiers
def test_functions_are_kept(copier):
    x = mx.nd.ones(1)
    assert copier(nn.Lambda(doubled))(x) == copier(nn.HybridLambda(doubled_with))(x) == 2
    dataset = gluon.data.ArrayDataset(np.ones(2), [1, 1]).transform_first(doubled)
    first, second = next(iter(copier(gluon.data.DataLoader(dataset, 1, num_workers=1))))
    assert (first, second) == (2, 1)


@pytest.mark.parametrize("copier", [copy.copy, COPIERS["deepcopy"], COPIERS["pickle"]])
def test_a_subclass_can_choose_its_state(copier):
    metric = WithResource()
    metric.resource, metric.kept, metric.num_inst = (each for each in ()), 1, 4
    duplicate = copier(metric)
    assert (duplicate.resource, duplicate.kept, duplicate.num_inst) == ("reopened", 1, 4)


def test_a_subclass_can_choose_how_it_is_rebuilt():
    class Rebuilt(nn.Flatten):
        def __reduce__(self):
            return nn.SELU, ()

    assert type(copy.deepcopy(Rebuilt())) is type(copy.copy(Rebuilt())) is nn.SELU


def test_a_pickle_opens_in_another_process():
    net = nn.HybridSequential()
    net.add(nn.Dense(1, in_units=2))
    net.initialize(mx.init.One())
    net.note = "mine"
    program = "import pickle, sys; net, x = pickle.load(sys.stdin.buffer)\n"
    program += "print(net.note, net(x).asscalar())"
    saved = pickle.dumps((net, mx.nd.ones((1, 2))))
    done = subprocess.run([sys.executable, "-c", program], input=saved, capture_output=True)
    assert done.stdout == b"mine 2.0\n", done.stderr


def test_pickles_of_the_first_release_open():
    array, sparse, symbol, context = pickle.loads((STORED / "0.1.0.pickle").read_bytes())
    assert (array.asnumpy().tolist(), sparse.stype) == ([[0, 1]], "csr")
    assert (symbol.list_outputs(), context) == (["r_output"], mx.cpu(1))


def training_run():
    net = nn.HybridSequential(prefix="net_")
    with net.name_scope():
        net.add(nn.Dense(2, "tanh", in_units=2), nn.Dropout(0), nn.Dense(1, in_units=2))
    net.initialize(mx.init.Constant(0.5))
    net.hybridize()
    schedule = {"lr_scheduler": mx.lr_scheduler.FactorScheduler(2, 0.5), "learning_rate": 0.1}
    trainer = gluon.Trainer(net.collect_params(), "adam", schedule)
    train(net, trainer)
    return [net, trainer]


def field_names():
    """By class, the names in the state of what `instances` and `training_run` give."""
    names = {}
    for header, data in objects_in(mx.base.to_bytes([*instances(), *training_run()])):
        state = split(data)[0] or ["dict"]
        names[json.loads(header)["class"]] = " ".join(sorted(state[1::2]))
    return names


def split(data):
    end = 20 + struct.unpack_from("<Q", data, 12)[0]
    return json.loads(data[20:end]), data[end:]


def joined(tree, blobs):
    text = json.dumps(tree).encode()
    return struct.pack("<4sIIQ", b"\x89OBJ", 1, zlib.crc32(text + blobs), len(text)) + text + blobs


def objects_in(data):
    (_, _, (_, *objects)), blobs = split(data)
    return [(header, blobs[start:stop]) for _, header, (_, start, stop), _ in objects]


def test_the_format_is_that_of_its_version():
    """A class whose fields change needs a `__setstate__` that also takes those of each release.

    Running this file rewrites the stored files, which is right only before their release.
    """
    assert field_names() == json.loads((STORED / "fields.json").read_text())
    stored = mx.base.from_bytes((STORED / "training.objects").read_bytes())
    np.testing.assert_allclose(train(*stored), train(*training_run()), rtol=1e-5)


@pytest.mark.parametrize("name", ["Module", "os.system", "training.module.module.Module", 7])
def test_bytes_can_name_only_copyable_classes(name):
    tree, blobs = split(mx.base.to_bytes(mx.init.One()))
    tree[2][1][1] = json.dumps({"class": name})
    with pytest.raises(ValueError, match="no copyable class"):
        mx.base.from_bytes(joined(tree, blobs))


def mutated(tree, rng):
    if isinstance(tree, list) and tree and rng.random() < 0.9:
        at = rng.randrange(len(tree))
        return [*tree[:at], mutated(tree[at], rng), *tree[at + 1 :]]
    wrong = [None, -1, 0, 2**62, "", "O", "|O8", [], ["reference", 0], ["same", 0], ["list"], {}]
    return rng.choice(wrong)


def test_wrong_contents_with_a_right_checksum_are_refused_or_harmless():
    rng, refusals = random.Random(0), 0
    tree, blobs = split(mx.base.to_bytes([*training_run(), mx.nd.ones((2, 2)).tostype("csr")]))
    _, (_, (_, start, stop), _), (_, *objects) = tree
    for _ in range(400):
        victim, parts, entries = rng.randrange(len(objects)), [blobs[start:stop]], []
        for position, (tag, header, (_, first, last), references) in enumerate(objects):
            data = blobs[first:last]
            if position == victim:
                state, arrays = split(data)
                data = joined(mutated(state, rng), arrays)
            offset = sum(map(len, parts))
            parts.append(data)
            entries.append([tag, header, ["bytes", offset, offset + len(data)], references])
        try:
            mx.base.from_bytes(joined([*tree[:2], ["list", *entries]], b"".join(parts)))
        except mx.MXNetError as error:
            assert "internal error" not in str(error)
            refusals += 1
    assert 100 < refusals < 400


if __name__ == "__main__":
    (STORED / "fields.json").write_text(json.dumps(field_names(), indent=1, sort_keys=True) + "\n")
    (STORED / "training.objects").write_bytes(mx.base.to_bytes(training_run()))
