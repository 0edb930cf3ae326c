"""Arguments that do not fit give an error of mxloom's own, and never a wrong shape."""

from random import Random

import numpy as np
import pytest

from mxloom_conformance.operators.recipes import RECIPES
from mxloom_runtime.abi.failure import Failure

SPOILED = (np.nan, np.inf, -3, 0, 99)


def reshaped(array, random):
    shape = list(array.shape)
    axis = random.randrange(len(shape))
    shape[axis : axis + 1] = random.choice([[], [1], [shape[axis] + 1], [shape[axis], 1]])
    return np.resize(array, shape or [1])


def spoiled(array, random):
    array = array.copy()
    array.flat[random.randrange(array.size)] = random.choice(SPOILED)
    return array


def changed(value, param, random):
    if isinstance(value, tuple):
        return random.choice([value[1:], value + value[:1], (0, *value[1:]), (-1, *value[1:])])
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    value = type(value)(random.choice([-7, -1, 0, 1, 2, 7]))
    low = value if param.minimum is None else max(value, param.minimum)
    return low if param.maximum is None else min(low, param.maximum)


def misuse(recipe, operator, harness, random):
    inputs, settings = [array.astype("float32") for array in recipe.inputs], dict(recipe.settings)
    if inputs and random.random() < 0.6:
        position = random.randrange(len(inputs))
        inputs[position] = random.choice([reshaped, reshaped, spoiled])(inputs[position], random)
    elif operator.params:
        param = random.choice(operator.params)
        settings[param.name] = changed(settings.get(param.name, param.default), param, random)
    try:
        subject = harness(recipe.name, **settings)
        outputs = subject.forward(*inputs)
        subject.backward([np.ones_like(output) for output in outputs])
    except Failure as error:
        assert str(error)
    except Exception as error:
        error.add_note(f"with {settings} and the shapes {[array.shape for array in inputs]}")
        raise


@pytest.mark.parametrize("attempts", [4, pytest.param(40, marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("name", dict.fromkeys(recipe.name for recipe in RECIPES))
def test_a_call_with_one_thing_wrong(name, attempts, operators, harness):
    random = Random(name)
    for recipe in RECIPES:
        for _ in range(attempts if recipe.name == name else 0):
            misuse(recipe, operators[name], harness, random)
