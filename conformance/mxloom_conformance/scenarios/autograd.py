"""Recording and differentiating."""

from __future__ import annotations

import contextlib

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.session import HostError
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import difference, scenario


def _leaf(check: Checker, values: list[float], **args: object) -> Handle:
    array = check.api.array(values)
    check.session.call("NDArray.attach_grad", array, **args)
    return array


def _grad(check: Checker, array: Handle) -> Handle:
    return check.api.make("NDArray.grad", array)


def _check_flags(check: Checker, recording: bool, training: bool) -> None:
    flags = [check.session.call(f"autograd.is_{flag}") for flag in ("recording", "training")]
    check.equal("recording and training", flags, [recording, training])


@scenario("AG-1")
def scopes_set_and_restore_the_flags(check: Checker) -> None:
    scope = check.session.scope
    _check_flags(check, False, False)
    with scope("autograd.record"):
        _check_flags(check, True, True)
        with scope("autograd.pause"):
            _check_flags(check, False, False)
        with scope("autograd.predict_mode"):
            _check_flags(check, True, False)
        _check_flags(check, True, True)
    with contextlib.suppress(HostError), scope("autograd.record", train_mode=False):
        _check_flags(check, True, False)
        raise HostError(1)
    _check_flags(check, False, False)
    ones = check.api.array(np.ones(200))
    check.close(
        "Dropout in inference", check.api.make("nd.Dropout", data=ones, p=0.5), np.ones(200)
    )
    with scope("autograd.train_mode"):
        dropped = check.api.read(check.api.make("nd.Dropout", data=ones, p=0.5))
    check.equal("the values under Dropout", np.unique(dropped).tolist(), [0, 2])


@scenario("AG-2")
def gradients_are_written_or_added(check: Checker) -> None:
    written, added = _leaf(check, [1, 2]), _leaf(check, [3, 4], grad_req="add")
    for _ in range(2):
        with check.session.scope("autograd.record"):
            product = check.api.make("nd.elemwise_mul", lhs=written, rhs=added)
            head = check.api.make("nd.elemwise_add", lhs=product, rhs=written)
        check.session.call("NDArray.backward", head)
    check.close("the written gradient", _grad(check, written), [4, 5])
    check.close("the added gradient", _grad(check, added), [2, 4])


@scenario("AG-3")
def backward_frees_the_graph(check: Checker) -> None:
    leaf = _leaf(check, [1, 2])
    check.refuses("error", "NDArray.backward", check.api.make("nd.square", data=leaf))
    with check.session.scope("autograd.record"):
        head = check.api.make("nd.square", data=leaf)
        check.refuses("error", "nd.square", data=head, out=leaf)
    check.session.call("NDArray.backward", head, retain_graph=True)
    check.session.call("NDArray.backward", head)
    check.refuses("error", "NDArray.backward", head)


@scenario("AG-4")
def gradients_stop_and_nest(check: Checker) -> None:
    make, leaf = check.api.make, _leaf(check, [1, 2])
    with check.session.scope("autograd.record"):
        head = make("nd.elemwise_mul", lhs=leaf, rhs=make("NDArray.detach", leaf))
        head = make("nd.elemwise_add", lhs=head, rhs=make("nd.BlockGrad", data=leaf))
    check.session.call("NDArray.backward", head)
    with check.session.scope("autograd.record"):
        head = make("nd.sin", data=leaf)
        first = check.session.call(
            "autograd.grad", heads=[head], variables=[leaf], create_graph=True
        )
    check.each_close("the first derivative", first, [np.cos([1, 2])])
    check.close("the attached gradient", _grad(check, leaf), [1, 2])
    check.session.call("NDArray.backward", first[0])
    check.close("the second derivative", _grad(check, leaf), -np.sin([1, 2]))


@difference("AG-5", mxloom=2, mxnet=12)
def a_write_between_forward_and_backward(check: Checker) -> object:
    leaf, factor = _leaf(check, [1]), check.api.array([2])
    with check.session.scope("autograd.record"):
        head = check.api.make("nd.elemwise_mul", lhs=leaf, rhs=factor)
    check.session.call("NDArray.copyto", check.api.array([12]), other=factor)
    check.session.call("NDArray.backward", head)
    return check.api.read(_grad(check, leaf)).item()


@scenario("AG-6")
def copies_pass_the_gradient_on(check: Checker) -> None:
    make, leaf = check.api.make, _leaf(check, [1, 2])
    with check.session.scope("autograd.record"):
        copy = make("NDArray.copy", make("nd.array", source_array=leaf))
        head = make("nd.square", data=make("NDArray.astype", copy, dtype="float64"))
    check.session.call("NDArray.backward", head)
    check.close("the gradient", _grad(check, leaf), [2, 4])


@difference("AG-6", mxloom=2, mxnet=1)
def a_recorded_write_through_a_view(check: Checker) -> object:
    make, leaf, target = check.api.make, _leaf(check, [1]), check.api.array([0])
    view = make("NDArray.reshape", target, shape=[1])
    with check.session.scope("autograd.record"):
        check.session.call("NDArray.copyto", leaf, other=view)
        head = make("nd.elemwise_add", lhs=target, rhs=leaf)
    check.session.call("NDArray.backward", head)
    return check.api.read(_grad(check, leaf)).item()
