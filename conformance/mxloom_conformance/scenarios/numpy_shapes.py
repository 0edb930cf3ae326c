"""NumPy's shapes, in which arrays may have no elements or no axes."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario


@scenario("OP-21")
def the_convention_is_switched(check: Checker) -> None:
    call = check.session.call
    check.equal("at first", call("is_np_shape"), False)
    with check.session.scope("np_shape"):
        check.equal("in the block", call("is_np_shape"), True)
        check.equal("what it was", call("set_np_shape", active=False), True)
        check.equal("once it is turned off", call("is_np_shape"), False)
        call("set_np_shape", active=True)
    check.equal("after the block", call("is_np_shape"), False)


@scenario("OP-21")
def an_unknown_length_has_two_spellings(check: Checker) -> None:
    layer = check.api.make("Dense.new", units=3)
    weight = check.api.make("Dense.weight", layer)
    check.has(weight, "Parameter", shape=[3, 0])
    with check.session.scope("np_shape"):
        layer = check.api.make("Dense.new", units=3)
        check.has(check.api.make("Dense.weight", layer), "Parameter", shape=[3, -1])


@scenario("OP-22")
def arrays_may_be_empty_or_scalar(check: Checker) -> None:
    api, call = check.api, check.session.call
    with check.session.scope("np_shape"):
        for shape in ((), (0,), (2, 0, 3)):
            host_shape = shape or ((1,) if check.session.supports("no_rank_zero") else ())
            values = np.full(shape, 3, np.float32)
            check.has(api.make("nd.ones", shape=list(shape)), "NDArray", shape=list(shape))
            array = api.array(values.reshape(host_shape))
            if host_shape != shape:
                array = api.make("NDArray.reshape", array, shape=[])
            check.has(array, "NDArray", shape=list(shape), size=values.size)
            call("NDArray.attach_grad", array)
            with check.session.scope("autograd.record"):
                square = api.make("nd.square", data=array)
            call("NDArray.backward", square)
            check.close("the square", square, values * values)
            check.close("the gradient", api.make("NDArray.grad", array), 2 * values)
            path = str(check.folder / "shapes.params")
            call("nd.save", fname=path, data=[square])
            check.matches("what was saved", call("nd.load", fname=path), [np.asarray(values**2)])
