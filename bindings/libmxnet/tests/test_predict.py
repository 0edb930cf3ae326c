"""One C program, built once against MXNet's wheel, with MXNet's library and with mxloom's."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx
from mxloom_toolchain.command import Command

PUBLISHED = {
    "gluoncv-cifar-resnet20-v2": (1, 3, 32, 32),
    "lffd-plate-small": (1, 3, 256, 256),
    "mobileface-id-v1": (1, 1, 100, 100),
    "mtcnn-det1": (1, 3, 12, 12),
    "sagemaker-tiny": (1, 2),
}


@pytest.fixture(scope="module")
def program(mxnet_package, oracle_python, tmp_path_factory):
    """Its RPATH names MXNet's folder, which LD_LIBRARY_PATH alone would not override."""
    built = tmp_path_factory.mktemp("predict") / "predict"
    flags = ["-Wall", "-Wextra", "-Werror", "-pthread", "-isystem", mxnet_package / "include"]
    flags += [f"-L{mxnet_package}", f"-Wl,--disable-new-dtags,-rpath,{mxnet_package}", "-lmxnet"]
    subprocess.run(["cc", Path(__file__).with_name("predict.c"), *flags, "-o", built], check=True)

    def command(graph, params, shape, **settings):
        arguments = map(str, (built, graph, params, "data", *shape))
        return Command(tuple(arguments), {**oracle_python.env, **settings})

    return command


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    net = mx.sym.Convolution(mx.sym.var("data"), kernel=(3, 3), num_filter=4, name="conv")
    net = mx.sym.Activation(mx.sym.BatchNorm(net, name="norm"), act_type="tanh", name="hidden")
    net = mx.sym.softmax(mx.sym.FullyConnected(net, num_hidden=5, name="fc"))
    shape, draws = (2, 3, 8, 8), np.random.default_rng(0)
    arguments, _, states = net.infer_shape(data=shape)
    values = {
        f"{tag}:{name}": mx.nd.array(draws.uniform(-0.2 * (tag == "arg"), 0.2, size))
        for tag, names, sizes in (
            ("arg", net.list_arguments()[1:], arguments[1:]),
            ("aux", net.list_auxiliary_states(), states),
        )
        for name, size in zip(names, sizes, strict=True)
    }
    folder = tmp_path_factory.mktemp("model")
    net.save(os.fspath(folder / "net.json"))
    mx.nd.save(os.fspath(folder / "net.params"), values)
    return folder / "net.json", folder / "net.params", shape


def printed(command):
    done = subprocess.run(command.argv, env=command.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    lines = (line.rpartition(":") for line in done.stdout.splitlines())
    return {label: np.array(numbers.split(), float) for label, _, numbers in lines}


def assert_same(found, expected):
    assert list(found) == list(expected)
    for label, values in expected.items():
        tolerance = 1e-4 * np.abs(values).max()
        np.testing.assert_allclose(found[label], values, rtol=0, atol=tolerance, err_msg=label)


def test_every_function_gives_what_mxnet_gives(program, model, on_mxloom):
    expected = printed(program(*model))
    found = printed(on_mxloom(program(*model, IN_THREADS="1")))
    assert [found.pop(f"mismatches in thread {at}").item() for at in range(4)] == [0] * 4
    assert found["refusals"].tolist() == [-1] * 4 and found["reshaped"].size == 20
    assert_same(found, expected)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_model_gives_what_mxnet_gives(name, published_models, program, on_mxloom):
    (graph,), (params,) = ((published_models / name).glob(f"*.{end}") for end in ("json", "params"))
    command = program(graph, params, PUBLISHED[name], ONLY_PLAIN="1")
    assert_same(printed(on_mxloom(command)), printed(command))
