import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import requests

import mxloom as mx
from mxloom_toolchain.languages import BINDINGS

EXAMPLES = Path(__file__).parents[1] / "examples" / "csharp"
pytestmark = pytest.mark.slow


def test_executors_and_the_kvstore_by_hand(run_program, tmp_path):
    saved = ({"head_bias": mx.nd.full(2, 0.25)}, {"bn_moving_mean": mx.nd.full(8, 2)})
    mx.model.save_checkpoint(tmp_path / "part", 0, None, *saved)
    for arguments, mean, bias in (([], "0", "0"), ([tmp_path / "part"], "2", "0.25")):
        done = run_program(EXAMPLES / "executors.cs", *arguments)
        assert done.returncode == 0, done.stderr
        lines = done.stdout.splitlines()
        assert lines[:3] == [
            "output (16, 2) Float32",
            f"moving mean {mean}, variance 1",
            f"head bias {bias} on cpu(2)",
        ]
        watched = [line.split()[1:3] for line in lines[3:7]]
        assert watched == [[tic, f"head_{x}"] for tic in ("1", "31") for x in ("output", "weight")]
        assert float(lines[7].removeprefix("accuracy ")) > 0.85
        assert lines[8] == "length 5: output (2, 2), shares weights True, reuses data True"
        assert re.match("warning: the shared buffer of 'words' has room for 16", lines[9])
        assert lines[10:] == ["length 12: output (2, 2), shares weights True, reuses data False"]


def test_the_service_answers_concurrent_requests(skipping_if_unavailable, tmp_path):
    weight = np.random.default_rng(0).normal(size=(3, 4)).astype("float32")
    scores = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=3, no_bias=True, name="fc")
    net = mx.sym.SoftmaxOutput(scores, name="softmax")
    mx.model.save_checkpoint(tmp_path / "model", 7, net, {"fc_weight": mx.nd.array(weight)}, {})
    with skipping_if_unavailable():
        arguments = [str(tmp_path / "model"), "7"]
        command = BINDINGS["csharp"].run_command(EXAMPLES / "service.cs", arguments)

    def post(**body):
        with requests.Session() as session:
            session.trust_env = False
            return session.post(f"{address}/predict", json=body, timeout=60)

    def check(seed):
        data = np.random.default_rng(seed).normal(size=(1 + seed % 5, 4))
        powers = np.exp(data @ weight.T)
        answer = post(shape=data.shape, data=data.ravel().tolist()).json()["output"]
        expected = powers / powers.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(answer, expected.ravel(), atol=1e-5)

    with subprocess.Popen(command.argv, env=command.env, stdout=subprocess.PIPE) as service:
        try:
            address = service.stdout.readline().decode().strip()
            assert address.startswith("http://127.0.0.1:")
            for body, cause in (
                ({"shape": [1, 5], "data": [0] * 5}, "fc"),
                ({"shape": [10**9, 4], "data": [0]}, "1 elements do not have shape"),
                ({"data": [0]}, "needs shape and data"),
            ):
                refusal = post(**body)
                assert refusal.status_code == 400 and cause in refusal.json()["error"]
            with ThreadPoolExecutor(16) as pool:
                list(pool.map(check, range(200)))
        finally:
            service.terminate()
    assert service.returncode == 0


def test_a_missing_library_lists_the_paths_tried(skipping_if_unavailable, tmp_path):
    with skipping_if_unavailable():
        command = BINDINGS["csharp"].run_command(EXAMPLES / "quickstart.cs")
    command.env["MXLOOM_LIBRARY"] = str(tmp_path / "absent.so")
    done = command.capture()
    assert done.returncode
    assert re.search(
        f"LibraryException: .*Tried: {re.escape(str(tmp_path))}/absent.so", done.stderr
    )


def test_a_library_from_another_spec_is_refused(skipping_if_unavailable, tmp_path):
    """The checksum is a constant in the assembly, so a patched copy stands for another spec."""
    from mxloom._support.library import CHECKSUM

    with skipping_if_unavailable():
        command = BINDINGS["csharp"].run_command(EXAMPLES / "quickstart.cs")
    ours, other = (text.encode("utf-16-le") for text in (CHECKSUM.decode(), "0" * len(CHECKSUM)))
    for file in Path(command.argv[1]).parent.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes().replace(ours, other))
    done = (
        BINDINGS["csharp"].toolchain().command(command.argv[0], tmp_path / "Program.dll").capture()
    )
    assert "LibraryException: the binding was generated from another spec" in done.stderr
