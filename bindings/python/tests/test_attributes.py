"""An assignment or a change in place takes effect, or else is refused."""

import copy
import gc
import pickle
import weakref

import pytest

import mxloom as mx
from mxloom.gluon import nn

LIST_CHANGES = [
    lambda items, x: items.append(x),
    lambda items, x: items.extend([x]),
    lambda items, x: items.insert(0, x),
    lambda items, x: items.pop(),
    lambda items, x: items.remove(items[0]),
    lambda items, x: items.reverse(),
    lambda items, x: items.sort(reverse=True),
    lambda items, x: items.clear(),
    lambda items, x: items.__setitem__(0, x),
    lambda items, x: items.__setitem__(slice(1), []),
    lambda items, x: items.__delitem__(0),
    lambda items, x: items.__iadd__([x]),
    lambda items, x: items.__imul__(2),
]
DICT_CHANGES = [
    lambda entries, x: entries.__setitem__("c", x),
    lambda entries, x: entries.__delitem__("a"),
    lambda entries, x: entries.__ior__({"c": x}),
    lambda entries, x: entries.update(c=x),
    lambda entries, x: entries.setdefault("c", x),
    lambda entries, x: entries.pop("a"),
    lambda entries, x: entries.popitem(),
    lambda entries, x: entries.clear(),
]


@pytest.fixture
def executor():
    return (mx.sym.var("a") + mx.sym.var("b")).simple_bind(mx.cpu(), a=(1,), b=(1,))


@pytest.mark.parametrize("change", LIST_CHANGES)
def test_a_list_is_live_or_read_only(change):
    metric, expected = mx.metric.Accuracy(output_names=["a", "b"]), ["a", "b"]
    change(view := metric.output_names, "c")
    change(expected, "c")
    assert metric.output_names == view == expected
    module = mx.mod.Module(mx.sym.var("a") + mx.sym.var("b"), ["a", "b"], None)
    with pytest.raises(TypeError, match=r"BaseModule\.data_names is read-only"):
        change(module.data_names, "c")


@pytest.mark.parametrize("change", DICT_CHANGES)
def test_a_dict_is_live_or_read_only(change, executor):
    sgd, expected = mx.optimizer.SGD(), {"a": 1.0, "b": 2.0}
    sgd.lr_mult = expected
    change(view := sgd.lr_mult, 3.0)
    change(expected, 3.0)
    assert sgd.lr_mult == view == expected
    with pytest.raises(TypeError, match=r"Executor\.arg_dict is read-only"):
        change(executor.arg_dict, mx.nd.ones(1))


def test_two_views_keep_each_others_changes():
    metric = mx.metric.Accuracy(output_names=[])
    first, second = metric.output_names, metric.output_names
    first.append("a")
    second.append("b")
    assert metric.output_names == ["a", "b"]


def test_a_refused_change_leaves_the_view_and_the_object():
    net = nn.HybridSequential()
    net.add(first := nn.Flatten())
    children = net._children
    for wrong in (nn.Sequential(), net, 5):
        with pytest.raises((ValueError, TypeError)):
            children["0"] = wrong
        assert children == net._children == {"0": first}


@pytest.mark.parametrize(
    "copier", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_the_copy_of_a_view_is_plain(copier, executor):
    assert type(copier(executor.arg_dict)) is dict and type(copier(executor.arg_arrays)) is list


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: nn.Dense(1), "_units"),
        (lambda: nn.Dense(1), "units"),
        (lambda: nn.Dense(1), "_prefix"),
        (nn.BatchNorm, "_kwargs"),
        (nn.Sequential, "forward"),
        (mx.optimizer.SGD, "update"),
        (mx.optimizer.SGD, "learning_rate"),
        (lambda: mx.gluon.Parameter("w"), "_grad_req"),
        (lambda: mx.mod.Module(mx.sym.var("data"), label_names=None), "_arg_params"),
        (type("Own", (mx.optimizer.SGD,), {}), "update"),
    ],
)
def test_an_assignment_without_effect_is_refused(make, name):
    with pytest.raises((TypeError, AttributeError), match=name):
        setattr(make(), name, print)


def test_a_registered_block_cannot_become_something_else():
    net = nn.Sequential()
    net.head = nn.Flatten()
    with pytest.raises(TypeError, match="'head' is a Block"):
        net.head = None


def test_a_programs_own_attributes_outlive_the_wrapper():
    net = nn.Sequential()
    net.add(nn.Flatten())
    net[0].tag, net[0].gone = [1], 2
    del net[0].gone
    gc.collect()
    assert (net[0].tag, hasattr(net[0], "gone")) == ([1], False)
    array = mx.nd.ones(1)
    array.tag = 1
    assert not hasattr(array.detach(), "tag")


def test_a_cycle_through_such_an_attribute_is_collected():
    net = nn.Sequential()
    net.add(nn.Flatten())
    net[0].parents = [net]
    reference = weakref.ref(net)
    del net
    gc.collect()
    assert reference() is None
