"""Symbols, executors and predictors, through every variant of each C function."""

import ctypes
import json
from ctypes import c_char_p, c_void_p

import numpy as np
import pytest

Monitor = ctypes.CFUNCTYPE(None, c_char_p, c_void_p, c_void_p)
ARGUMENTS = ["x", "fc_weight", "bn_gamma", "bn_beta"]
STATES = ["bn_moving_mean", "bn_moving_var"]


@pytest.fixture
def layer(c):
    return c.node("FullyConnected", "fc", c.variable("x"), num_hidden=1, no_bias=True)


@pytest.fixture
def net(c, layer):
    return c.node("BatchNorm", "bn", layer)


def outputs(c, symbol):
    return c.agreed("symbols.outputs", symbol=symbol)


def test_a_symbol_lists_its_parts(c, net):
    assert c("symbols.arguments", symbol=net) == ARGUMENTS
    assert c("symbols.auxiliary_states", symbol=net) == STATES
    numbered, unnumbered = c.every("symbols.input_variables")
    for kind, names in enumerate([ARGUMENTS + STATES, ARGUMENTS, STATES]):
        assert c("symbols.input_names", symbol=net, kind=kind) == names
        assert [outputs(c, each)[0] for each in numbered(symbol=net, kind=kind)] == names
    assert len(unnumbered(symbol=net)) == 6 and "Op:BatchNorm" in c.agreed(
        "symbols.listing", symbol=net
    )
    c.refuses("not 3", "symbols.input_names", symbol=net, kind=3)
    targets = ("symbols.internals", "symbols.children", "symbols.output", "symbols.create_group")
    for internals, children, output, group in zip(*map(c.every, targets), strict=True):
        assert outputs(c, output(symbol=internals(symbol=net), index=2)) == ["fc_output"]
        assert outputs(c, children(symbol=net)) == ["fc_output", *ARGUMENTS[2:], *STATES]
        assert outputs(c, children(symbol=c.variable("y"))) == []
        assert c.agreed("symbols.output_count", symbol=group(symbols=[net, net])) == 2


def test_composing_takes_inputs_by_position_or_by_name(c):
    targets = ("symbols.create_variable", "symbols.create_node", "symbols.compose")
    for variable, create, compose in zip(*map(c.every, targets), strict=True):
        a, b = variable(name="a"), variable(name="b")
        for operator, keys, inputs, expected in [
            ("dot", None, [b, a], ["b", "a"]),
            ("dot", ["rhs"], [a], ["n_lhs", "a"]),
            ("Concat", ["arg10", "arg2"], [a, b], ["b", "a"]),
            ("_copyto", None, [a], ["a"]),
        ]:
            node = create(operator=c("operators.find", name=operator), **c.texts({"lr_mult": 2}))
            compose(symbol=node, name="n", keys=keys, inputs=inputs)
            assert c("symbols.arguments", symbol=node) == expected
            assert c.agreed("attributes.get", symbol=node, key="__lr_mult__") == ["2", 1]
        for keys, given, expected in [(["a"], b, "b"), (None, a, "a")]:
            compose(symbol=node, name="m", keys=keys, inputs=[given])
            assert c("symbols.arguments", symbol=node) == [expected]
    atom = c("symbols.create_node", operator=c("operators.find", name="exp"))
    c.refuses("no input 'odd'", "symbols.compose", symbol=atom, keys=["odd"], inputs=[a])
    c.refuses("takes 1 inputs", "symbols.compose", symbol=atom, inputs=[a, b])
    c.refuses("on arrays", "symbols.create_node", operator=c("operators.find", name="_set_value"))


def test_attributes_belong_to_a_node_and_not_to_its_copies(c, layer):
    copies = [copy(symbol=layer) for copy in c.every("symbols.copy")]
    shared = c("symbols.share", symbol=layer)
    c("attributes.set_one", symbol=layer, key="__a__", value="1")
    c("attributes.set_several", symbol=layer, **c.texts({"__b__": 2, "name": "top"}))
    found = [c("attributes.get", symbol=each, key="__a__") for each in (shared, *copies)]
    assert found == [["1", 1], [None, 0], [None, 0]]
    assert c("attributes.name_of", symbol=layer) == ["top", 1]
    assert c("attributes.get", symbol=layer, key="op_name") == ["FullyConnected", 1]
    assert c("attributes.get", symbol=layer, key="_value_index") == ["0", 1]
    for prefix, target in [
        ("", "attributes.of_node"),
        ("", "attributes.of_either"),
        ("top$", "attributes.of_graph"),
        ("top$", "attributes.of_either"),
    ]:
        count, texts = c(target, symbol=layer, is_shallow=not prefix)
        pairs = {texts[2 * at].decode(): texts[2 * at + 1].decode() for at in range(count)}
        own = {"num_hidden": "1", "no_bias": "True", "__a__": "1", "__b__": "2"}
        assert pairs == {prefix + key: value for key, value in own.items()}
    group = c("symbols.create_group", symbols=[layer, c.variable("y")])
    assert c("attributes.name_of", symbol=group) == [None, 0]
    c.refuses("a group", "attributes.set_one", symbol=group, key="__a__", value="1")
    c.refuses("a setting", "attributes.set_one", symbol=layer, key="num_hidden", value="2")


def test_a_graph_is_saved_and_rewritten(c, net, layer, tmp_path):
    text, path = c("symbols.to_json", symbol=net), str(tmp_path / "net.json")
    c("symbols.save", symbol=net, path=path)
    for loaded in (c("symbols.load", path=path), c("symbols.from_json", json=text)):
        assert json.loads(c("symbols.to_json", symbol=loaded)) == json.loads(text)
    cast = c.node("exp", "top", c.node("amp_cast", "cast", layer, dtype="float16"))
    bare = c("rewriting.without_amp_casts", symbol=cast)
    assert outputs(c, c("symbols.children", symbol=bare)) == ["fc_output"]
    again = c("rewriting.operator_alone", symbol=layer)
    c("symbols.compose", symbol=again, name="again", inputs=[c.variable("y")])
    assert c("symbols.arguments", symbol=again) == ["y", "again_weight"]
    c.refuses("one operator", "rewriting.operator_alone", symbol=c.variable("y"))
    assert c("rewriting.cut_subgraph", symbol=layer) == []
    body = c.node("exp", "inside", layer, __subgraph_name__="loop")
    assert [outputs(c, each) for each in c("rewriting.cut_subgraph", symbol=body)] == [
        ["fc_output"]
    ]
    assert c("symbols.arguments", symbol=body) == ["fc_output"]


def test_shapes_and_dtypes_are_inferred(c, net):
    def listed(answer):
        pairs = zip(answer[0:6:2], answer[1:6:2], strict=True)
        return [[s[:n] for n, s in zip(*pair, strict=True)] for pair in pairs], answer[6]

    whole = [*c.every("inference.shapes"), *c.every("inference.unsigned_shapes")]
    partial = [*c.every("inference.partial_shapes"), *c.every("inference.partial_unsigned_shapes")]
    known = [[[4, 3], [1, 3], [1], [1]], [[4, 1]], [[1], [1]]]
    for infer in whole + partial:
        for names in (["x"], None):
            assert listed(infer(symbol=net, **c.shapes(x=[4, 3]) | {"names": names})) == (known, 1)
        (arguments, *_), is_complete = listed(infer(symbol=net, **c.shapes(bn_beta=[1])))
        assert arguments[0] == [] and is_complete == (infer in partial)
    c.refuses(
        "must ascend", "inference.shapes", symbol=net, names=["x"], offsets=[2, 1], dims=[1, 1]
    )
    for target, is_complete in (("inference.dtypes", 0), ("inference.partial_dtypes", 1)):
        assert c(target, symbol=net, names=["x"], dtypes=[1]) == [[1] * 4, [1], [1, 1], 1]
        assert c(target, symbol=net, dtypes=[-1]) == [[-1] * 4, [-1], [-1, -1], is_complete]


def test_an_executor_runs_both_ways_on_the_callers_arrays(c, layer):
    for bind, backward in zip(
        c.every("executors.bind"), 2 * c.every("executors.backward"), strict=False
    ):
        gradients = [None, c.array([[10, 10]])]
        executor = bind(
            symbol=layer,
            device_type=1,
            arguments=[c.array([[1, 2]]), c.array([[3, 4]])],
            gradients=gradients,
            requests=[0, 3],
            groups=["unused"],
            group_types=[1],
            group_ids=[0],
        )
        c("executors.forward", executor=executor, is_train=1)
        backward(executor=executor, head_gradients=[c.array([[2]])], is_train=1)
        assert c.read(*c("executors.outputs", executor=executor)) == [[11]]
        assert c.read(gradients[1]) == [[12, 14]]
    assert outputs(c, c("executors.bound_symbol", executor=executor)) == ["fc_output"]
    assert c("executors.listing", executor=executor).splitlines()[-2] == "Total 0 MB allocated"
    c.refuses("null", "executors.set_monitor", executor=executor)
    for watch in c.every("executors.set_monitor"):
        seen = []
        monitor = Monitor(lambda name, array, state, s=seen: s.append((name, c.read(array), state)))
        watch(executor=executor, monitor=monitor, state=7, monitor_all=True)
        c("executors.forward", executor=executor)
        assert seen[-1] == (b"fc_output", [[11]], 7)
        assert (len(seen) > 1) == ("monitor_all" in watch.parameters)


def test_simple_binding_allocates_and_shares(c, net):
    given = {"symbol": net, "device_type": 1, "device_id": 1, "buffer_count": -1}
    given |= c.shapes(x=[4, 3]) | {"dtype_names": ["x"], "dtypes": [1]}
    given |= {"stype_names": ["x"], "stypes": [0]}
    for bind in c.every("executors.simple_bind"):
        for requests, wanted in [
            ({"requests": ["write"]}, [True] * 4),
            ({"requests": ["add"], "request_names": ["fc_weight"]}, [False, True, False, False]),
            ({"requests": ["null", "add"] * 2, "request_count": 4}, [False, True] * 2),
        ]:
            *buffer, arguments, gradients, states, executor = bind(**given, **requests)
            assert buffer == [None, None] and list(map(bool, gradients)) == wanted
            assert [np.shape(c.read(each)) for each in arguments + states][1::4] == [(1, 3), (1,)]
        assert c("arrays.dtype_of", array=arguments[1]) == 1
        assert c("arrays.context_of", array=arguments[1]) == [1, 1]
        sharing = {"shared": executor, "shared_names": ARGUMENTS[1:], "buffer_count": 1}
        sharing |= {"buffer_names": ["x"], "buffers": [arguments[0]], "requests": ["null"]}
        names, buffers, again, *_ = bind(**given | sharing)
        assert names == ["x"] and again[1] == arguments[1] and len(buffers) == 1
    c.refuses("not 'odd'", "executors.simple_bind", **given, requests=["odd"])
    for reshape in c.every("executors.reshape"):
        with pytest.raises(c.RefusedError, match="allow_up_sizing"):
            reshape(executor=executor, partial_shaping=1, **c.shapes(x=[5, 3]))
        *arrays, reshaped = reshape(executor=executor, allow_up_sizing=1, **c.shapes(x=[5, 3]))
        assert list(map(len, arrays)) == [4, 4, 2]
        assert np.shape(c.read(*c("executors.outputs", executor=reshaped))) == (5, 1)


def test_a_cached_graph_is_called_on_arrays(c, layer):
    both = c("symbols.create_group", symbols=[layer, c("symbols.input_variables", symbol=layer)[0]])
    inputs = [c.array([[1, 2]]), c.array([[3, 4]])]
    for create in c.every("cached_graphs.create"):
        cached = create(symbol=both, **c.texts({"param_indices": [1]}))
        results = c("cached_graphs.invoke", cached=cached, inputs=inputs)
        assert list(map(c.read, results)) == [[[11]], [[1, 2]]] and results[1] != inputs[0]
    given, seen = [c("arrays.create_unset"), c.array([[0, 0]])], []
    hook = ctypes.CFUNCTYPE(None, c_char_p, c_char_p, c_void_p)(
        lambda name, operator, array: seen.append((name, operator, c.read(array)))
    )
    c.refuses("null", "cached_graphs.set_hook", cached=cached)
    c("cached_graphs.set_hook", cached=cached, hook=hook)
    _, stypes = c("cached_graphs.invoke_with_stypes", cached=cached, inputs=inputs, outputs=given)
    assert list(map(c.read, given)) == [[[11]], [[1, 2]]] and stypes[:2] == [0, 0]
    assert seen == [(b"fc_output", b"FullyConnected", [[11]])]
    c.refuses("given 1", "cached_graphs.invoke", cached=cached, inputs=inputs[:1])


def test_a_predictor_runs_a_saved_model(c, layer, tmp_path):
    def predicted(predictor, values, dtype="float32"):
        if values:
            data = np.array(values, dtype)
            c("predictors.set_input", predictor=predictor, name="x", data=data, size=data.size)
        assert c("predictors.partial_forward", predictor=predictor) == 0
        out = np.empty(c("predictors.output_shape", predictor=predictor), dtype)
        c("predictors.get_output", predictor=predictor, data=out, size=out.size)
        return out.tolist()

    path, loss = (
        tmp_path / "a.params",
        c.node("MAERegressionOutput", "y", c.node("negative", "n", layer)),
    )
    c("array_files.save", path=str(path), arrays=[c.array([[3, 4]])], names=["arg:fc_weight"])
    model = {
        "json": c("symbols.to_json", symbol=loss),
        "params": path.read_bytes(),
        "device_type": 1,
    }
    model |= c.shapes(x=[1, 2]) | {"output_names": ["fc"], "dtype_names": ["x"], "dtypes": [0]}
    for create in c.every("predictors.create"):
        sign = 1 if "output_names" in create.parameters else -1
        assert predicted(create(**model), [1, 2]) == [[11 * sign]]
    first, second = c("predictors.create_several", count=2, **model)
    assert c("predictors.output_dtype", predictor=first) == 0
    seen = []
    monitor = Monitor(lambda name, array, state: seen.append((name, state)))
    c("predictors.set_monitor", predictor=first, monitor=monitor, state=7)
    weight = np.float32([1, 1])
    c("predictors.set_input", predictor=first, name="fc_weight", data=weight, size=2)
    assert [predicted(each, [1, 2]) for each in (first, second)] == [[[-3]], [[-11]]]
    assert seen[0] == (b"fc_output", 7)
    assert predicted(c("predictors.reshape", predictor=first, **c.shapes(x=[1, 2])), None) == [[-3]]
    longer = c("predictors.reshape", predictor=second, **c.shapes(x=[2, 2]))
    assert predicted(longer, [1, 0, 0, 1]) == [[-3], [-4]]
    c.refuses("'fc_weight' has shape", "predictors.reshape", predictor=first, **c.shapes(x=[1, 3]))
    c.refuses("no output 1", "predictors.output_dtype", predictor=first, index=1)
    c.refuses("no input 'odd'", "predictors.set_input", predictor=first, name="odd")
    c.refuses("'x': ", "predictors.set_input", predictor=first, name="x", data=weight, size=1)
    c.refuses("not 0", "predictors.create_several", count=0, **model)
    c("array_files.save", path=str(path), arrays=[c.array([1])], names=["arg:other"])
    (empty,) = c("predictors.create_several", count=1, **model | {"params": path.read_bytes()})
    c.refuses("a value for fc_weight", "predictors.forward", predictor=empty)
