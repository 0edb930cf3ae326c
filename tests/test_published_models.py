"""Models that others published, unedited, through each binding and against MXNet 1.9.1."""

import functools

import numpy as np
import pytest

from mxloom_conformance import targets
from mxloom_conformance.api import Api
from mxloom_conformance.operators.in_onnx import OnnxModel
from mxloom_conformance.protocol.session import Session

pytestmark = pytest.mark.slow

TRAINED = [
    "gluoncv-cifar-resnet20-v2",
    "lffd-plate-small",
    "mobileface-id-v1",
    "mtcnn-det1",
    "sagemaker-tiny",
]
UNTRAINED = {
    "lstm-ptb": {"data": (10, 1), "softmax_label": (10, 1)},
    "mobileface-det-yolo": {"data": (1, 256, 256, 3)},
    "mxnet-save-000800": {"data": (1, 200)},
    "squeezenet-v11": {"data": (1, 3, 227, 227)},
}


@pytest.fixture(scope="module")
def drivers(skipping_if_unavailable):
    started = {}

    def driver(name):
        if name not in started:
            target = targets.mxnet() if name == "mxnet" else targets.binding(name)
            with skipping_if_unavailable():
                started[name] = Session(target.command(), timeout=300)
        return started[name]

    yield driver
    for session in started.values():
        session.close()


def only(folder, pattern):
    (file,) = folder.glob(pattern)
    return file


def load(session, graph, weights):
    saved = session.call("nd.load", fname=weights)
    arguments, states = (
        {key[4:]: array for key, array in saved.items() if key.startswith(tag)}
        for tag in ("arg:", "aux:")
    )
    return session.call("sym.load", fname=graph), arguments, states


def predict(session, graph, weights, inputs):
    api = Api(session)
    symbol, arguments, states = load(session, graph, weights)
    shapes = {name: list(values.shape) for name, values in inputs.items()}
    executor = api.make("Symbol.simple_bind", symbol, ctx=api.cpu(), grad_req="null", shapes=shapes)
    values = {"arg_params": arguments, "aux_params": states, "allow_extra_params": True}
    session.call("Executor.copy_params_from", executor, **values)
    arrays = {name: api.array(values) for name, values in inputs.items()}
    return list(map(api.read, session.call("Executor.forward", executor, inputs=arrays)))


def assert_matches(found, expected, record_property):
    assert [each.shape for each in found] == [each.shape for each in expected]
    errors = [
        np.abs(a - b).max() / (np.abs(b).max() or 1) for a, b in zip(found, expected, strict=True)
    ]
    record_property("relative error", float(max(errors)))
    assert all(error <= 1e-4 for error in errors), errors


def recorded_model(folder):
    with np.load(folder / "reference-1.9.1.npz") as reference:
        inputs = {"data": reference["data"]}
        expected = [reference[f"out{number}"] for number in range(len(reference) - 1)]
    return only(folder, "*.json"), only(folder, "*.params"), inputs, expected


@pytest.mark.parametrize("name", TRAINED)
def test_trained_model(name, language, published_models, drivers, record_property):
    *model, expected = recorded_model(published_models / name)
    assert_matches(predict(drivers(language.name), *model), expected, record_property)


def seeded(name, shape, random):
    if name.endswith(("_var", "_gamma")):
        return random.uniform(0.5, 1.5, shape)
    if "anchor" in name or "offset" in name:
        return random.uniform(1, 30, shape)
    return random.normal(0, np.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.1, shape)


def seeded_model(mxnet, folder, scratch):
    """A graph, seeded weights and inputs, and what MXNet makes of them."""
    random = np.random.default_rng(1)
    graph, shapes = only(folder, "*.json"), UNTRAINED[folder.name]
    symbol = mxnet.call("sym.load", fname=graph)
    inferred = mxnet.call("Symbol.infer_shape", symbol, shapes=shapes)
    values = {}
    for tag, listing, found in (("arg", "arguments", 0), ("aux", "auxiliary_states", 2)):
        names = mxnet.call(f"Symbol.list_{listing}", symbol)
        for name, shape in zip(names, inferred[found], strict=True):
            if name not in shapes and not name.endswith("label"):
                values[f"{tag}:{name}"] = Api(mxnet).array(seeded(name, shape, random))
    weights = scratch / f"{folder.name}.params"
    mxnet.call("nd.save", fname=weights, data=values)
    inputs = {name: random.integers(0, 10, shape) for name, shape in shapes.items()}
    return graph, weights, inputs, predict(mxnet, graph, weights, inputs)


@pytest.fixture(scope="module")
def untrained(published_models, drivers, tmp_path_factory):
    """A fixture with parameters would make each model again for each language."""
    mxnet, scratch = drivers("mxnet"), tmp_path_factory.mktemp("seeded")
    return functools.cache(lambda name: seeded_model(mxnet, published_models / name, scratch))


@pytest.mark.parametrize("name", UNTRAINED)
def test_graph_with_seeded_weights(name, untrained, language, drivers, record_property):
    *model, expected = untrained(name)
    assert_matches(predict(drivers(language.name), *model), expected, record_property)


@pytest.mark.parametrize("name", [*TRAINED, *UNTRAINED])
def test_in_onnx_runtime(name, published_models, untrained, drivers, tmp_path, record_property):
    graph, weights, inputs, expected = (
        recorded_model(published_models / name) if name in TRAINED else untrained(name)
    )
    path = tmp_path / "model.onnx"
    drivers("python").call("onnx.export_model", sym=graph, params=weights, onnx_file_path=path)
    model = OnnxModel(path)
    assert "batch" in model.inputs["data"]
    assert_matches(model({"data": np.float32(inputs["data"])}), expected, record_property)


def test_oldest_array_file(language, published_models, drivers):
    file = published_models / "legacy-ndarray-v0" / "legacy_ndarray.v0"
    found, expected = (
        list(map(Api(session).read, session.call("nd.load", fname=file)))
        for session in (drivers(language.name), drivers("mxnet"))
    )
    assert expected
    np.testing.assert_array_equal(found, expected)


def fine_tune(session, folder):
    api, call, random = Api(session), session.call, np.random.default_rng(2)
    symbol, arguments, states = load(session, only(folder, "*.json"), only(folder, "*.params"))
    before = {name: api.read(array) for name, array in (arguments | states).items()}
    module = api.make(
        "Module.new", symbol=api.make("sym.SoftmaxOutput", data=symbol, name="softmax")
    )
    shapes = api.shapes("data", (8, 3, 32, 32)), api.shapes("softmax_label", (8,))
    call("BaseModule.bind", module, data_shapes=shapes[0], label_shapes=shapes[1])
    call("BaseModule.set_params", module, arg_params=arguments, aux_params=states)
    settings = {"learning_rate": 1e-4, "momentum": 0.9, "wd": 1e-4}
    call("BaseModule.init_optimizer", module, optimizer="sgd", optimizer_params=settings)
    for _ in range(3):
        batch = api.batch(random.normal(size=(8, 3, 32, 32)), random.integers(0, 10, 8))
        call("BaseModule.forward_backward", module, data_batch=batch)
        call("BaseModule.update", module)
    arguments, states = call("BaseModule.get_params", module)
    return before, {name: api.read(array) for name, array in (arguments | states).items()}


@pytest.fixture(scope="module")
def tuned_by_mxnet(published_models, drivers):
    return fine_tune(drivers("mxnet"), published_models / TRAINED[0])


def test_fine_tuning(language, published_models, drivers, tuned_by_mxnet, record_property):
    before, expected = tuned_by_mxnet
    _, found = fine_tune(drivers(language.name), published_models / TRAINED[0])
    assert found.keys() == expected.keys()
    # What starts at zero holds only steps, which MXNet's float32 can miss by more than 1e-4.
    from_zero = [name for name in expected if not before[name].any()]
    others = [name for name in expected if name not in from_zero]
    ours, theirs = ([after[name] for name in others] for after in (found, expected))
    assert_matches(ours, theirs, record_property)
    # The steps are small beside the weights, so they are compared too.
    weights = [name for name in expected if name.endswith("_weight")]
    for names in (weights, from_zero):
        ours, theirs = (
            np.concatenate([(after[name] - before[name]).ravel() for name in names])
            for after in (found, expected)
        )
        assert np.linalg.norm(ours - theirs) < 0.01 * np.linalg.norm(theirs)
