"""A primitive's declaration gives one layout of arguments to Python, C and CUDA."""

import pytest

from mxloom_generator.model import KernelPrimitive, PrimitiveArgument
from mxloom_generator.problems import Location, SpecError
from mxloom_mxnet.kernels.primitives import signature

PLACE = Location("kernels.yaml", 3)


def declared(launch=None, **args):
    arguments = [PrimitiveArgument(name=k, type=v, location=PLACE) for k, v in args.items()]
    return signature(
        KernelPrimitive(name="k", doc="K.", location=PLACE, args=arguments, launch=launch or {})
    )


def test_a_struct_has_integers_then_floats_then_pointers():
    found = declared(
        {"threads": "l.size*n"}, y="out", eps="float", x="in real?", l="layout", n="int"
    )
    assert found.fields == ["Layout l", "Index n", "double eps", "Stored *y", "const Real *x"]
    assert (found.integers, found.floats, found.arrays) == (["*l", "n"], ["eps"], ["y", "x"])
    assert found.parameters[:3] == ["y: Array", "eps: float", "x: Array | None = None"]
    assert found.work == '("threads", l.size * n, 1)'


@pytest.mark.parametrize(
    ("launch", "args", "complaint"),
    [
        (None, {"x": "flaot"}, "'flaot' is no type of an argument; did you mean 'float'"),
        (None, {"double": "int"}, "'double' is a keyword"),
        (None, {"terms": "in list", "total": "out"}, "'total' must come before the list"),
        ({"blocks": "n"}, {"n": "int"}, "`launch` has `threads`, or"),
        ({"threads": "rows"}, {"row": "int"}, "'rows' is none; did you mean 'row'"),
        ({"threads": "exit()"}, {"n": "int"}, r"'exit\(\)' is none"),
    ],
)
def test_a_mistake_is_reported_with_its_place(launch, args, complaint):
    with pytest.raises(SpecError, match=f"kernels.yaml:3: .*{complaint}"):
        declared(launch, **args)
