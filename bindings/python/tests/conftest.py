import pytest
from hypothesis import HealthCheck, settings

import mxloom as mx


@pytest.fixture(
    params=["cpu", *[pytest.param("gpu", marks=pytest.mark.cuda)] * bool(mx.num_gpus())]
)
def each_device(request):
    """The default context is the CPU, and then a GPU on a machine that has one."""
    if request.param == "gpu":
        request.getfixturevalue("ran")("on a GPU")
    with mx.Context(request.param):
        yield


@pytest.fixture(params=[150, pytest.param(3000, marks=pytest.mark.exhaustive)])
def seeded(request):
    """Hypothesis's settings, for a property test that is quick in CI and long in `test-all`."""
    return settings(
        max_examples=request.param,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
