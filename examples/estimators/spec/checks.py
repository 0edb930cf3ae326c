import numpy as np
from hypothesis import strategies as st

from mxloom_conformance.libraries import CallError, model, rule


@model("mean_squared_error")
def mean_squared_error(y_true, y_pred):
    """It is the mean of the squared differences."""
    return np.mean((y_true.astype(float) - y_pred) ** 2)


@rule(seed=st.integers(0, 1000))
def scaling_can_be_undone(api, seed):
    """The inverse transform gives the samples back."""
    samples = np.random.default_rng(seed).normal(size=(6, 3))
    scaler = api.StandardScaler()
    scaler.fit(samples)
    assert np.allclose(scaler.inverse_transform(scaler.transform(samples)), samples)


@rule
def predicting_needs_fitting(api):
    """An estimator that has seen no data says so."""
    try:
        api.Ridge().predict([[1.0]])
    except CallError as error:
        assert error.kind == "not_fitted"
    else:
        raise AssertionError("it predicted")
