from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mxloom_generator.loader import load_library
from mxloom_generator.model import Formula
from mxloom_generator.problems import Location, SpecError
from mxloom_mxnet import kernels
from mxloom_runtime.backends.cuda import sources
from mxloom_runtime.backends.cuda.emulation.launching import EmulatedKernel
from mxloom_runtime.core.call import Call


@pytest.fixture(scope="module")
def render():
    """Renders a library whose one operator is `_plus_scalar` with other formulas."""
    library = load_library(Path(__file__).parents[2] / "spec")
    library = replace(library, implementation=Path(__file__).parents[2] / "runtime/mxloom_runtime")
    (model,) = (each for each in library.operators if each.name == "_plus_scalar")

    def lines(formulas):
        return tuple(
            Formula(target=target, expression=expression, location=Location("new.yaml", line))
            for line, (target, expression) in enumerate(formulas.items(), 7)
        )

    def run(formulas, gradients=None, kernel=None):
        operator = replace(
            model,
            name="novel",
            formulas=lines(formulas),
            gradients=lines(gradients or {}),
            kernel=kernel,
        )
        return list(kernels.render(replace(library, operators=(operator,))))

    return run


def kernel_of(files):
    namespace = {}
    exec(files[-1].text, namespace)
    return namespace["Novel"]({"scalar": 4.0, "is_int": True})


def result_of_cuda(text, data):
    """On the host, over an emulated grid."""
    whole, options = sources.whole(sources.FORMULAS, data.dtype)
    output = np.zeros_like(data)
    command = sources.packed_formula(data.size, (4, True), (output.ctypes.data, data.ctypes.data))
    text = whole.replace(sources.FORMULAS.read_text(), text)
    EmulatedKernel(None, text, "formula_novel", options).run_blocks(command, range(1), 32)
    return output.tolist()


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        ({"output": "1 - (data - 2)"}, [4, 1]),
        ({"output": "-data ** 2"}, [-1, -4]),
        ({"output": "(data > 0) - (data < 0)"}, [-1, 1]),
        ({"output": "data if data > 0 and is_int else sqrt(scalar)"}, [2, 2]),
        ({"output": "limit(data * 3, scalar)"}, [-3, 4]),
        ({"output": "scalar"}, [4, 4]),
        ({"np": "data + 1", "dtype": "np * 2", "output": "abs(dtype) + cast(scalar)"}, [4, 10]),
        ({"output": " + ".join(["data"] * 40)}, [-40, 80]),
    ],
)
def test_a_new_operator_needs_only_its_formulas(render, formulas, expected):
    files = render(formulas)
    (output,) = kernel_of(files).forward([np.float32([-1, 2])], Call(False, None))
    assert (output.tolist(), output.dtype) == (expected, np.float32)
    assert '"novel": (_FORMULAS, "scalar_formulas.Novel")' in files[2].text
    assert result_of_cuda(files[1].text, np.float32([-1, 2])) == expected
    assert max(map(len, files[-1].text.splitlines())) <= 100


@pytest.mark.parametrize(
    ("formulas", "gradients", "message"),
    [
        ({"output": "dta"}, {}, "new.yaml:7: novel: unknown name 'dta'; did you mean 'data'?"),
        (
            {"t": "data", "output": "sqr(t)"},
            {},
            "new.yaml:8: novel: unknown function 'sqr'; did you mean 'sqrt'?",
        ),
        ({"output": "max(data)"}, {}, "takes 2 argument(s), not 1"),
        ({"output": "data +"}, {}, "cannot read 'data +'"),
        ({"output": "-" * 900 + "data"}, {}, "at most 64 levels"),
        ({"output": "data + " * 900 + "1"}, {}, "at most 1000 characters"),
        ({"output": "9" * 400}, {}, "is not part of the formula language"),
        ({"output": "data.T"}, {}, "'data.T' is not part of the formula language"),
        ({"output": "0 < data < 1"}, {}, "not one comparison"),
        ({"output": "cast(data)"}, {}, "settings alone"),
        ({"output": "grad"}, {}, "unknown name 'grad'"),
        ({"data": "1", "output": "data"}, {}, "'data' cannot be assigned"),
        ({"result": "data"}, {}, "no formula assigns 'output'"),
        ({"output": "data"}, {"date": "grad"}, "'date' is no input; did you mean 'data'?"),
    ],
)
def test_mistakes_name_their_place(render, formulas, gradients, message):
    with pytest.raises(SpecError) as caught:
        render(formulas, gradients)
    assert message in str(caught.value)


def test_a_kernel_must_exist(render):
    with pytest.raises(SpecError, match=r"Dott'; did you mean 'linalg\.dense\.Dot'"):
        render({}, kernel="linalg.dense.Dott")
