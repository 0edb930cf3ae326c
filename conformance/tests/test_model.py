"""The model gives the worked examples of the rules."""

import numpy as np
import pytest

from mxloom_conformance.model.module import padded_batches, slice_sizes
from mxloom_conformance.model.network import FEATURES, HIDDEN, OUTPUTS, Network
from mxloom_conformance.model.optimizer import Optimizer, Recipe
from mxloom_conformance.model.schedules import Schedule
from mxloom_conformance.model.tensor import Tensor
from mxloom_conformance.model.trace import InconclusiveError, RefusedError, Trace
from mxloom_conformance.model.trainer import Parameter, Trainer


def toy(weight, devices, trace, **options):
    parameter = Parameter("w", [np.array([weight])] * len(devices))
    recipe = Recipe("adam", {"learning_rate": 0.1})
    return Trainer([parameter], devices, recipe, trace, **options)


def descend(trainer, steps):
    """On the loss w squared."""
    (parameter,) = trainer.parameters
    for _ in range(steps):
        for position, copy in enumerate(parameter.copies):
            parameter.backward(position, Tensor(2 * copy))
        trainer.step(len(parameter.copies))
    return [copy.item() for copy in parameter.copies]


@pytest.mark.parametrize("devices", [[0], [0, 1]])
@pytest.mark.parametrize("on_store", [True, False])
def test_six_steps_of_adam(devices, on_store):
    weights = descend(toy(1.0, devices, Trace(), update_on_kvstore=on_store), 6)
    assert weights == pytest.approx([0.414233] * len(devices), abs=1e-5)


@pytest.mark.parametrize(("unfixed", "expected"), [((), 0.414233), (["FMT-9"], 0.292138)])
def test_resuming_on_another_device(unfixed, expected):
    trace = Trace(unfixed)
    first = toy(1.0, [1], trace)
    second = toy(*descend(first, 3), [0], trace)
    second.load_states(first.save_states())
    assert descend(second, 3) == pytest.approx([expected], abs=1e-5)


def test_a_multiplier_counts_from_the_next_step():
    parameter = Parameter("w", [np.zeros(1)] * 2)
    recipe = Recipe("sgd", {"learning_rate": 1.0, "momentum": 0.5})
    trainer = Trainer([parameter], [0, 1], recipe, Trace())
    for expected in (-2, -4):
        for position in range(2):
            parameter.backward(position, Tensor(np.ones(1)))
        trainer.step(1)
        assert parameter.holds(np.array([expected]))
        parameter.lr_mult = 0.5


def test_a_stale_gradient_is_refused_by_name():
    trainer = toy(1.0, [0], Trace())
    descend(trainer, 1)
    with pytest.raises(RefusedError) as refusal:
        trainer.step(1)
    assert (refusal.value.kind, refusal.value.containing) == ("user_warning", "w")


@pytest.mark.parametrize(
    ("size", "loads", "expected"),
    [
        (10, [1, 1, 1], [3, 3, 4]),
        (8, [1, 1, 1], [3, 3, 2]),
        (5, [1, 1], [2, 3]),
        (7, [1, 1], [4, 3]),
        (6, [2, 1], [4, 2]),
    ],
)
def test_slices(size, loads, expected):
    assert slice_sizes(size, loads) == expected


def test_the_last_batch_is_filled_from_the_start():
    assert list(padded_batches(5, 3)) == [[0, 1, 2], [3, 4, 0]]


def test_a_factor_schedule_drops_after_each_full_step():
    schedule = Schedule("FactorScheduler", {"step": 2, "factor": 0.5, "base_lr": 1.0})
    assert [schedule.rate(update) for update in range(1, 6)] == [1, 1, 0.5, 0.5, 0.25]


def test_an_update_that_rounding_decides_is_inconclusive():
    optimizer = Optimizer(Recipe("adam", {"learning_rate": 0.1, "wd": 0.5}), Trace())
    with pytest.raises(InconclusiveError):
        optimizer.update((0, 0), np.array([1.0]), Tensor(np.array([-0.5])))


@pytest.mark.parametrize("classifies", [True, False])
@pytest.mark.parametrize("normalizes", [True, False])
def test_gradients_match_finite_differences(classifies, normalizes):
    network, random = Network(classifies, normalizes), np.random.default_rng(0)
    shapes = {**network.argument_shapes, "data": (5, FEATURES)}
    values = {name: random.normal(size=shape) for name, shape in shapes.items()}
    values |= {name: np.ones(HIDDEN) for name in network.auxiliary_names}
    label = np.array([0.0, 1, 1, 0, 1]) if classifies else random.normal(size=(5, OUTPUTS))

    def loss(changed):
        output = network.run(changed, changed["data"], label).output
        if classifies:
            return -np.log(output[range(5), label.astype(int)]).sum()
        return ((output - label) ** 2).sum() / (2 * OUTPUTS)

    gradients = network.run(values, values["data"], label).gradients
    for name, shape in shapes.items():
        nudge = 1e-6 * random.normal(size=shape)
        above, below = ({**values, name: values[name] + sign * nudge} for sign in (1, -1))
        assert (gradients[name] * nudge).sum() == pytest.approx(
            (loss(above) - loss(below)) / 2, 1e-5
        )
