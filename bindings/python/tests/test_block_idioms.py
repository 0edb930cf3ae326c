"""The parts of blocks, parameters, cells and loops that only Python has."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mxloom as mx
from mxloom import gluon, nd, sym
from mxloom.gluon import nn, rnn
from mxloom.gluon.block import _BlockScope, _flatten, _regroup
from mxloom.gluon.contrib.rnn.rnn_cell import dynamic_unroll
from mxloom.gluon.rnn import rnn_cell

OTHER, X = mx.cpu(1), sym.var("x")


class Holder(gluon.Block):
    def __init__(self, kept=None):
        super().__init__()
        self.kept = kept

    def forward(self, x):
        return x + 1


def dense():
    layer = nn.Dense(1, in_units=1, prefix="d_")
    layer.initialize(mx.init.One())
    return layer


def test_a_block_in_a_container_must_also_be_registered(recwarn):
    warnings.simplefilter("always")
    holder = Holder([dense()])
    holder.collect_params()
    assert [each.filename for each in recwarn] == [__file__]
    holder.register_child(holder.kept[0]), holder.collect_params()
    Holder([[[[[[[[dense()]]]]]]]]).collect_params()
    (endless := []).append(endless)
    Holder(endless).collect_params()
    assert len(recwarn) == 2 and Holder()._alias() == "holder"


def test_a_part_cannot_take_the_name_of_a_setting():
    layer = dense()
    with pytest.raises(TypeError, match="cannot assign 'units'"):
        layer.units = dense()
    assert not layer._children and not hasattr(layer, "__wrapped__")


def test_class_names_stay_on_a_model():
    net = nn.Sequential()
    net.add(gluon.model_zoo.vision.AlexNet(2))
    net[0].classes = ["cat", "dog"]
    assert net[0].classes == ["cat", "dog"]


def test_hooks_see_a_subclasss_call():
    block, seen = Holder(), []
    block.register_forward_hook(lambda _, given, output: seen.append([*given, output]))
    block(nd.ones(1))
    assert seen == [[1, 2]]


def test_a_handle_removes_its_hook_from_a_programs_dict():
    hooks, handle = {}, gluon.utils.HookHandle()
    handle.attach(hooks, print)
    assert hooks == {id(print): print}
    with pytest.raises(AssertionError, match="already"):
        handle.attach(hooks, abs)
    handle.detach(), handle.detach()
    assert hooks == {}


@pytest.mark.parametrize("settings", [{}, {"monitor_all": True}])
def test_an_operator_hook_gets_bytes(settings):
    layer, seen = dense(), []
    layer.hybridize("yes")
    layer.register_op_hook(lambda *given: seen.append(given), **settings)
    layer(nd.ones((1, 1)))
    assert seen[-1] == (b"d_fwd_output", b"FullyConnected", 1) and len(seen) == 1 + 3 * len(
        settings
    )


def test_a_graph_is_traced_once_until_it_is_cleared():
    traces = []
    block = nn.HybridLambda(lambda operators, x: traces.append(operators) or x * 2)
    block.optimize_for(x := nd.ones(1))
    assert traces == [sym]
    block(x), block._clear_cached_op(), block(x)
    block.hybridize(None), block(x)
    assert traces == [sym, sym, nd]


def test_a_block_that_calls_itself_gets_the_inner_arguments():
    class Halving(gluon.HybridBlock):
        def hybrid_forward(self, F, x, again):  # noqa: N803
            return self.forward(x / 2, False) if again else x

    assert Halving()(nd.full(1, 4), True) == 2


def test_a_shared_parameter_is_saved_under_each_path_unless_it_is_deduplicated(tmp_path):
    net, layer = nn.Sequential(), dense()
    net.add(layer, layer)
    for settings, count in (({}, 4), ({"deduplicate": True}, 2)):
        net.save_parameters(tmp_path / "file", **settings)
        assert len(nd.load(tmp_path / "file")) == count


def test_the_helpers_of_blocks():
    with _BlockScope(outer := gluon.Block("outer_")):
        assert gluon.Block("a_").prefix == "outer_a_"
    assert gluon.Block("a_").prefix == "a_" and len(outer.params) == 0
    assert _regroup([1], 1) == [1] and _flatten(X, "input")[1] == 0
    assert type(dense().params.items()) is list


def test_a_loss_may_have_no_batch_axis_and_its_own_weight():
    class Own(gluon.loss.Loss):
        pass

    loss = Own(2, None)
    assert (loss.weight, loss._batch_axis) == (2, 0)
    loss.weight = "own"
    assert (loss.weight, loss._weight) == ("own", 2)


def test_a_resnet_takes_the_class_of_its_units():
    def unit(*given, **named):
        made.append((*given, named))
        return nn.HybridSequential()

    made = []
    gluon.model_zoo.vision.ResNetV1(unit, [1, 1], [4, 4, 8])
    assert made == [(4, 1, False, {"in_channels": 4, "prefix": ""}), (8, 2, True, made[0][3])]


def test_the_private_parts_of_a_parameter():
    weight = gluon.Parameter("w", shape=(0,), allow_deferred_init=True)
    weight._shape = (2,)
    assert weight.shape == (2,) and np.dtype(weight._dtype) == np.float32
    precise = nd.ones(2, dtype="float64")
    with pytest.raises(AssertionError):
        weight._load_init(precise, OTHER)
    weight._load_init(precise, OTHER, True)
    assert (weight.data().dtype, weight.list_ctx()) == (np.float32, [OTHER])
    weight._grad = weight.list_grad()
    with pytest.raises(TypeError, match="no effect"):
        weight._grad = [weight.grad().copy()]
    assert gluon.ParameterDict("a_", shared := gluon.ParameterDict())._shared is shared
    trainer = gluon.Trainer([weight], "sgd")
    trainer._scale = 0.5
    assert trainer._scale == 0.5


def test_the_first_states_of_a_cell():
    cell = rnn.RNNCell(2, prefix="c_")
    (state,) = cell.begin_state(1, ctx=OTHER, dtype="float64")
    assert (state.context, state.dtype) == (OTHER, np.float64)
    assert cell.begin_state(func=lambda shape: shape) == [(0, 2)]
    assert cell.begin_state(func=sym.var)[0].name == "c_begin_state_0"
    assert isinstance(rnn_cell._get_begin_state(cell, sym, None, X, 0)[0], sym.Symbol)


def test_a_stack_asks_each_cell_for_its_first_states():
    class Own(rnn.RNNCell):
        def begin_state(self, batch_size=0, func=None, **settings):
            asked.append(settings.get("dtype"))
            return super().begin_state(batch_size, func, **settings)

    asked, stack = [], rnn.SequentialRNNCell()
    stack.add(Own(1))
    stack.begin_state(1, dtype="float64")
    assert asked == [np.float64]


def test_a_modifiers_subclass_keeps_its_cell_and_its_alias():
    class Own(rnn.ModifierCell):
        def _alias(self):
            return "own"

    own = Own(cell := rnn.RNNCell(1, prefix="c_"))
    assert vars(own)["base_cell"] is cell and own.prefix == "c_own"


def test_a_list_of_steps_is_stacked_along_the_time_axis():
    steps = [nd.ones((3, 1))]
    assert rnn_cell._format_sequence(1, steps, "NTC", True)[0].shape == (3, 1, 1)
    masked = rnn_cell._mask_sequence_variable_length(nd, steps * 2, 2, nd.array([0, 1, 2]), 1, True)
    assert_array_equal(masked[:, :, 0], [[0, 0], [1, 0], [1, 1]])
    with mx.name.Prefix("p_"):
        assert rnn_cell._format_sequence(1, X, "NTC", True)[0] is X


@pytest.mark.parametrize("where", [None, "drop_inputs", "drop_outputs"])
def test_an_unrolled_loop_drops_the_same_units_at_every_step(where):
    mx.random.seed(0)
    with mx.autograd.train_mode():
        rates = {where: 0.75} if where else {}
        outputs, states = dynamic_unroll(lambda *both: both, nd.ones((2, 1, 50)), (), **rates)
    assert set(outputs.asnumpy().flat) == ({0, 4} if where else {1}) and states == []
    assert_array_equal(outputs[0], outputs[1])


def test_a_loop_on_arrays_pads_its_outputs_and_refuses_what_does_not_fit():
    start = nd.array([1], OTHER, "int32")
    outputs, _ = nd.contrib.while_loop(lambda n: n.asnumpy() < 3, lambda n: (n, n + 1), start, 4.0)
    assert (outputs.asnumpy().tolist(), outputs.dtype) == ([[1], [2], [0], [0]], np.int32)
    assert outputs.context == OTHER
    for data, states, cause in [
        (nd.array([1, 2]), [], "same shapes"),
        ([nd.ones(1), nd.ones(2)], [], "one length"),
        (nd.ones(1), [1], "init_states must be"),
    ]:
        with pytest.raises(mx.MXNetError, match=cause):
            nd.contrib.foreach(lambda n, _: (nd.ones(int(n)), []), data, states)
    with pytest.raises(ValueError, match="given 1 states, but returned 2"):
        nd.contrib.while_loop(bool, lambda n: (n, [n, n]), start, 1)


def test_each_subgraph_has_a_name_of_its_own():
    def noted(result):
        owners.append(sym.relu(X).attr("__subgraph_name__"))
        return result

    owners, pair = [], sym.Group([X, X + 1])
    for _ in range(2):
        outputs, _ = sym.contrib.foreach(lambda *both: noted(both), X, [], name="unique")
    (first, second), state = sym.contrib.while_loop(noted, lambda n: noted((pair, n)), X, 2)
    sym.contrib.cond(X, lambda: noted(X), lambda: noted(X))
    sym.contrib.foreach(lambda *both: noted(both), X, [])
    assert [name.rstrip("0123456789") for name in owners[2:]] == [
        *("while_loop_cond", "while_loop_func", "cond_then", "cond_else", "foreach")
    ]
    assert int(owners[1].removeprefix("unique")) == int(owners[0].removeprefix("unique")) + 1
    assert [len(each) for each in (outputs, first, second, state)] == [1] * 4


def test_the_parts_of_early_operators_and_schedules():
    class Loss(mx.operator.NDArrayOp):
        def infer_shape(self, in_shape):
            return in_shape, [in_shape[0] + [1]]

    assert Loss(False).declare_backward_dependency([1], [2], [3]) == [2, 3]
    executor = Loss(False)(X).simple_bind(mx.cpu(), x=(1,))
    executor.forward(True), executor.backward()
    assert executor.outputs[0].shape == (1, 1) and executor.grad_arrays == [1]
    described = mx.operator.CustomOpProp()
    assert described.infer_storage_type(["csr"] * 2) == (["default"] * 2, ["default"], [])
    assert described.infer_storage_type_backward(*[["csr"]] * 5) == (["default"],) * 5
    with pytest.raises(NotImplementedError):
        mx.misc.LearningRateScheduler()(0)


def test_a_library_adds_the_checksum_of_its_model(tmp_path):
    store = gluon.model_zoo.model_store
    store._model_sha1["a_librarys_model"] = "0123456789" * 4
    assert store.short_hash("a_librarys_model") == "01234567" and "alexnet" in store._model_sha1


@pytest.mark.parametrize("is_deferred", [False, True])
def test_a_fused_vector_leaves_its_weights_to_the_default_initializer(is_deferred):
    own = mx.init.FusedRNN(None, num_hidden=1, num_layers=1, mode="lstm", forget_bias=3)
    shape = (0 if is_deferred else 20,)
    parameter = mx.gluon.Parameter("parameters", shape=shape, init=own, allow_deferred_init=True)
    parameter.initialize(default_init=mx.init.Constant(7))
    parameter.shape = (20,)
    parameter._finish_deferred_init()
    assert parameter.data().asnumpy().tolist() == [7] * 12 + [0, 3, 0, 0] * 2


def test_a_subclass_of_the_fused_initializer_fills_its_parameter():
    class Fives(mx.init.FusedRNN):
        def _init_weight(self, name, array):
            array[:] = 5

    parameter = mx.gluon.Parameter("parameters", shape=(20,), init=Fives(None, 1, 1, "lstm"))
    parameter.initialize()
    assert parameter.data().asnumpy().tolist() == [5] * 20
