"""A program's own iterators, datasets, loggers and classes, wherever the library takes them."""

import copy
import importlib
import os
import pickle
import sys
from collections import namedtuple

import numpy as np
import pytest

import mxloom as mx
from mxloom import nd
from mxloom.gluon import data

Batch = namedtuple("Batch", ["data", "label", "pad"])
X = mx.sym.var("data")


class Batches:
    provide_data, provide_label = [("data", (2, 1))], None

    def __iter__(self):
        yield Batch([nd.ones((2, 1))], None, 1)


class Resetting(Batches):
    batch_size, resets = 2, 0

    def reset(self):
        self.resets += 1


def test_anything_iterable_that_describes_its_data_is_an_iterator():
    source = Resetting()
    endless = mx.io.ResizeIter(source, 2)
    assert [(each.pad, each.index) for each in endless] == [(1, None)] * 2
    assert (endless.batch_size, source.resets) == (2, 1)
    assert [
        len(list(mx.io.ResizeIter(Batches(), 2))),
        mx.io.ResizeIter(Batches(), 2).batch_size,
    ] == [2, 0]
    for given in (source, [source], (each for each in [source])):
        assert mx.io.PrefetchingIter(given).next().pad == 1


def test_a_subclass_may_give_any_batch():
    class Own(mx.io.DataIter):
        def next(self):
            return Batch([nd.ones(1)], None, 1)

    own = Own()
    own.provide_data = [("data", (1,))]
    assert mx.io.ResizeIter(own, 1).next().pad == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: mx.io.ResizeIter(iter([]), 1),
        lambda: mx.io.PrefetchingIter("text"),
        lambda: data.DataLoader({1, 2}, 1),
        lambda: data.DataLoader([1], 1, sampler=3),
        lambda: data.SimpleDataset([1]).transform(3),
        lambda: data.SimpleDataset([1]).transform_first(3),
        lambda: mx.metric.create(3, "name"),
    ],
)
def test_a_value_without_the_right_methods_is_refused_at_once(call):
    with pytest.raises(mx.MXNetError):
        call()


def test_anything_with_items_is_a_dataset_and_anything_iterable_a_sampler():
    class Squares:
        def __len__(self):
            return 4

        def __getitem__(self, at):
            return np.int8(at * at)

    loader = data.DataLoader(pairs := data.ArrayDataset(Squares(), [0] * 4), 2, sampler=[3, 1, 0])
    assert len(loader) == 2 and next(iter(loader))[0].asnumpy().tolist() == [9, 1]
    assert loader._dataset is pairs and len(loader._batch_sampler) == 2
    assert data.SimpleDataset(list(range(9)))[1:6:2] == [1, 3, 5]
    kinds = data.SimpleDataset([np.int8(1)]).transform(lambda x: (type(x).__name__, x + 1))
    assert kinds[0] == ("int8", 2) and type(kinds[0][1]) is np.int8
    assert kinds.transform_first(len)[0][0] == 4


def test_a_description_is_a_pair():
    described = mx.io.DataDesc("x", (1,))
    assert described == mx.io.DataDesc("x", (1,)) and described in {("x", (1,))}


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        (np.array([2**53 + 1], ">i8"), "int64"),
        (np.array([2**63 - 1], "uint64"), "int64"),
        (np.array([2**63], "uint64"), "float64"),
        (np.array([], "uint16"), "int64"),
        (np.array([0.5], np.longdouble), "float64"),
        (np.array([0.5], ">f2"), "float16"),
    ],
)
def test_an_array_arrives_in_a_dtype_that_holds_it(values, dtype):
    arrived = data.SimpleDataset([values])[0]
    assert arrived.dtype == dtype and arrived.tolist() == values.tolist()


def test_an_integer_must_fit_in_64_bits_and_nesting_is_limited():
    assert data.SimpleDataset([-(2**63), 2**63 - 1])[:] == [-(2**63), 2**63 - 1]
    (endless := []).append(endless)
    for value, cause in ((2**63, "64 bits"), (-(2**63) - 1, "64 bits"), (endless, "too deeply")):
        with pytest.raises(ValueError, match=cause):
            data.SimpleDataset([value])


def test_anything_that_numpy_can_convert_is_an_array_and_a_path_need_not_be_text(tmp_path):
    class Convertible:
        def __array__(self, *_, **__):
            return np.arange(2.0)

    nd.save(str(tmp_path / os.fsdecode(b"\xff")), nd.array(Convertible()))
    assert os.listdir(bytes(tmp_path)) == [b"\xff"]  # noqa: PTH208


def test_classes_and_factories_are_registered():
    @mx.init.register
    @mx.init.alias("also_own_fill")
    class OwnFill(mx.init.Initializer):
        pass

    @mx.metric.register
    @mx.metric.alias("also_own_score")
    class OwnScore(mx.metric.EvalMetric):
        def __init__(self, name="own"):
            super().__init__(name)

    @mx.optimizer.Optimizer.register
    class OwnStep(mx.optimizer.SGD):
        pass

    for module, kind in ((mx.init, OwnFill), (mx.metric, OwnScore), (mx.optimizer, OwnStep)):
        module.register("from_a_factory", lambda settings, kind=kind: kind(**settings))
        assert {type(module.create(each)) for each in (kind.__name__, "from_a_factory")} == {kind}
    assert type(mx.init.create("also_own_fill")) is OwnFill
    assert mx.metric.create("Also_Own_Score", "given").name == "given"
    assert [each.name for each in mx.metric.create(["OwnScore"], "given").metrics] == ["given"]
    assert mx.metric.create(["mae"]).get()[0] == ["mae"]
    assert "evalmetric" not in mx.registry.get_registry(mx.metric.EvalMetric)
    mx.operator.register("from_a_factory", lambda _: mx.operator.CustomOpProp())
    assert mx.sym.Custom(X, op_type="from_a_factory").infer_shape(data=(2,))[1] == [(2,)]


def test_a_registry_is_a_copy():
    class Base:
        pass

    mx.registry.get_registry(Base)["a"] = Base
    assert mx.registry.get_registry(Base) == {}
    with pytest.raises(AssertionError, match="registered as 3"):
        mx.registry.get_create_func(Base, "base")(3)


def test_a_metrics_function_gets_extra_outputs_only_on_request():
    given = [nd.ones(1)], [nd.ones(1), nd.ones(1)]
    (lenient := mx.metric.np(np.vdot, "dot", True)).update(*given)
    assert lenient.get() == ("dot", 1)
    with pytest.raises(ValueError, match="1"):
        mx.metric.np(np.vdot).update(*given)


def test_a_metric_keeps_an_array_and_the_library_sees_its_number():
    metric = type("Own", (mx.metric.EvalMetric,), {})(["a", "b"], ["out"])
    assert (metric.name, metric.output_names) == ("['a', 'b']", ["out"])
    metric.sum_metric, metric.num_inst = nd.array([6]), np.array(2)
    assert metric.get()[1] == 3 and type(metric.sum_metric) is nd.NDArray
    metric.sum_metric = 4
    assert metric.sum_metric == 4 and type(metric.sum_metric) is float
    metric.sum_metric = np.ones(2)
    metric.reset()
    assert (metric.sum_metric, metric.num_inst) == (0, 0) and "sum" in type(
        metric
    ).sum_metric.__doc__


def test_a_store_is_made_by_its_name_in_any_case():
    assert [mx.kv.create(*name).type for name in ((), ["device"], ["TestStore"])] == [
        *("local", "device", "teststore")
    ]
    with pytest.raises(ValueError, match="no capability"):
        mx.kv.create().is_capable("other")
    store, value, out = mx.kv.create("teststore"), nd.array([1, 2]), nd.zeros(2)
    store.pushpull(0, value, out)
    assert out.asnumpy().tolist() == [1, 2]
    (weight := mx.gluon.Parameter("w", shape=1)).initialize(ctx=[mx.cpu(0), mx.cpu(1)])
    trainer = mx.gluon.Trainer([weight], "sgd", kvstore="TestStore")
    trainer._init_kvstore()
    assert trainer._kvstore.type == "teststore"


def test_an_optimizers_states_are_tuples():
    sgd, weight = mx.optimizer.SGD(multi_precision=True), nd.ones(1, dtype="float16")
    states = (
        mx.optimizer.Adam().create_state(0, weight),
        sgd.create_state_multi_precision(0, weight),
    )
    moved = mx.optimizer.get_updater(sgd).sync_state_context(([], ()), mx.cpu(1))
    assert [*map(type, states), moved, sgd.aggregate_num] == [tuple, tuple, ([], ()), 0]
    with pytest.raises(ValueError, match="shorter"):
        sgd.update([0, 1], [weight], [weight], [None])


def test_initializers_are_equal_if_their_settings_are():
    assert mx.init.One() != 1 and len({mx.init.One(), mx.init.One(), mx.init.Zero()}) == 2
    mixed = mx.init.Mixed([".*"], [mx.init.One()])
    assert mixed == mixed != mx.init.Mixed([".*"], [mx.init.Zero()])
    mx.init.One()._init_weight(None, filled := nd.zeros(1))
    assert filled == 1
    mx.init.Load({"w": nd.full(1, 2)})._init_weight("w", filled)
    assert filled == 2


def test_a_fused_cell_leaves_its_weights_to_the_global_initializer():
    own = {"__init__": mx.init.FusedRNN(None, 1, 1, "rnn_tanh").dumps()}
    mx.init.Zero()(mx.init.InitDesc("parameters", own, mx.init.One()), values := nd.zeros(4))
    assert values.asnumpy().tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("forward", "is_train", "expected"),
    [
        (lambda self, batch: seen.append("plain"), None, "plain"),
        (lambda self, batch, *, is_train=3: seen.append(is_train), None, None),
        (lambda self, batch, training: seen.append(training), True, True),
        (lambda self, batch, other=3, is_train=4: seen.append((other, is_train)), True, (3, True)),
        (lambda self, batch, is_train, /: seen.append(is_train), True, True),
        (lambda self, *, data_batch, is_train: seen.append(is_train), True, True),
        (lambda self, *given: seen.append(given[1:]), True, (True,)),
        (lambda self, *given, **named: seen.append(named), True, {"is_train": True}),
    ],
)
def test_an_override_gets_its_options_in_the_way_that_it_takes_them(forward, is_train, expected):
    chain = chain_with(forward=forward)
    seen.clear()
    chain.forward(mx.io.DataBatch([nd.ones(1)]), is_train)
    assert seen == [expected]


seen = []


def chain_with(**methods):
    module = type("Own", (mx.mod.Module,), methods)(X + 1, label_names=None)
    chain = mx.mod.SequentialModule().add(module)
    chain.bind([("data", (1,))], for_training=False), chain.init_params()
    return chain


def test_an_option_that_an_override_lacks_is_never_lost():
    chain = chain_with(get_outputs=lambda self: [nd.ones(1)])
    assert chain.get_outputs() == [1]
    with pytest.raises(TypeError, match="merge_multi_context"):
        chain.get_outputs(False)


def test_the_nearest_class_and_the_first_spelling_of_an_override_win():
    def filling(value):
        return lambda self, name, array: array.__setitem__(..., value)

    base = type("Base", (mx.init.Initializer,), {"init_weight": filling(1)})
    derived = type("Derived", (base,), {"_init_weight": filling(2)})
    both = type(
        "Both", (mx.init.Initializer,), {"init_weight": filling(3), "_init_weight": filling(4)}
    )
    for kind, expected in ((derived, 2), (both, 3)):
        kind()("a_weight", filled := nd.zeros(1))
        assert filled == expected


def test_an_overridden_method_may_be_replaced_on_an_instance_and_private_state_may_not():
    own = type("Own", (mx.init.Initializer,), {"init_weight": None})()
    own.init_weight = lambda name, array: array.__setitem__(..., 5)
    own("a_weight", filled := nd.zeros(1))
    assert filled == 5
    module = mx.mod.Module(X, label_names=None)
    for target, name in ((own, "init_bias"), (module, "_params_dirty"), (module, "_binded")):
        with pytest.raises(TypeError, match=f"cannot assign '{name}'"):
            setattr(target, name, 1)


def test_an_attribute_stays_or_goes_with_the_object_and_its_copies():
    (x := nd.ones(1)).attach_grad()
    x.grad.kept, x.grad.dropped = 1, 2
    del x.grad.dropped
    holder = data.SimpleDataset([copy.copy(x.grad)])
    assert (x.grad.kept, holder[0].kept) == (1, 1) and not hasattr(x.grad, "dropped")


class Slotted(mx.metric.MAE):
    __slots__ = ("slot",)


def test_a_subclass_is_copied_with_its_slots():
    original = Slotted()
    original.slot, original.field = 1, 2
    for duplicate in (copy.copy(original), copy.deepcopy(original)):
        assert (type(duplicate), duplicate.slot, duplicate.field) == (Slotted, 1, 2)
        duplicate.num_inst = 3
    assert original.num_inst == 0 and pickle.loads(pickle.dumps(mx.cpu(1))) == mx.cpu(1)


def test_a_disposed_wrapper_makes_way_for_a_new_one():
    (x := nd.ones(1)).attach_grad()
    (gradient := x.grad).dispose()
    assert x.grad is x.grad is not gradient and x.grad == 0
    with pytest.raises(RuntimeError, match="disposed of"):
        gradient + 1


def test_an_object_that_is_constructed_again_leaves_its_old_self_to_its_holders():
    inner = mx.metric.MAE("old")
    outer = mx.metric.CompositeEvalMetric([inner])
    inner.__init__("new")
    assert (outer.get_metric(0).name, inner.name) == ("old", "new")


def test_assigning_a_scope_lasts_until_the_enclosing_one_ends():
    with mx.cpu(1):
        with mx.cpu(2):
            mx.Context.default_ctx = mx.cpu(3)
            mx.name.NameManager.current = mx.name.Prefix("p_")
            assert (mx.Context.default_ctx, mx.sym.relu(X, name="r").name) == (mx.cpu(3), "p_r")
        assert mx.current_context() == mx.cpu(1)
    assert mx.cpu().empty_cache() is None


def test_a_name_manager_counts_with_the_nodes_only_while_it_is_in_effect():
    with mx.name.NameManager() as names:
        assert [mx.sym.relu(X).name, names.get(None, "relu")] == ["relu0", "relu1"]
    with mx.name.Prefix("p_"):
        assert [names.get(None, "relu"), names.get(None, "relu")] == ["relu0", "relu1"]


def test_a_module_has_one_instance_under_all_its_names(monkeypatch):
    for name, module in (("mxloom.viz", mx.visualization), ("mxloom.mod.module", mx.module)):
        for each in ("mxloom.viz", "mxloom.mod", "mxloom.mod.module"):
            monkeypatch.delitem(sys.modules, each, raising=False)
        assert importlib.import_module(name) is module
    with pytest.raises(ModuleNotFoundError, match=r"'mxloom\.ndarray\.none'"):
        importlib.import_module("mxloom.ndarray.none")
    assert {"__name__", "gluon"} <= set(dir(mx)) and mx.module.module is mx.module


def test_a_class_is_no_array_although_its_instances_are():
    assert data.SimpleDataset([np.ndarray])[0] is np.ndarray


def test_a_function_is_a_log_handler_unless_it_has_both_methods_of_a_logger():
    def handler(level, message):
        levels.append(level)

    levels, handler.info = [], None
    module = mx.mod.Module(X + 1, label_names=None, logger=handler)
    for _ in range(2):
        module.bind([("data", (1,))])
    assert levels == ["warning"]


def test_an_index_may_be_any_object_that_stands_for_an_integer():
    class Position:
        def __index__(self):
            return 1

    x = nd.arange(3)
    assert x[Position()] == 1 and x[Position() :].shape == (2,)
