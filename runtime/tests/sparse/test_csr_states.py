"""An update writes to a state that is stored as csr, as it does to a dense one."""

import numpy as np

import mxloom as mx


def test_a_csr_state_is_updated():
    weight, gradient = (mx.nd.array(v).tostype("csr") for v in ([[1, 0], [0, 2]], [[0, 4], [0, 2]]))
    mean, variance = (mx.nd.zeros((2, 2)).tostype("csr") for _ in range(2))
    mx.nd.adam_update(weight, gradient, mean, variance, lr=0.1, beta1=0.5, beta2=0.75, out=weight)
    assert mean.stype == variance.stype == "csr"
    np.testing.assert_allclose(mean.asnumpy(), [[0, 2], [0, 1]])
    np.testing.assert_allclose(variance.asnumpy(), [[0, 4], [0, 1]])
