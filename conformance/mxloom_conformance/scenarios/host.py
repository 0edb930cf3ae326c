"""What every binding must get right: identity, lifetimes, exceptions and exact values."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.session import HostError
from mxloom_conformance.protocol.values import ELEMENT_TYPES, Handle, Holding
from mxloom_conformance.scenarios.registry import scenario


def _store_of_zeros(check: Checker) -> Handle:
    store = check.api.make("kvstore.create")
    check.session.call("KVStore.init", store, key=1, value=check.api.array([0, 0]))
    return store


@scenario("HOST-2")
def one_object_is_one_wrapper(check: Checker) -> None:
    dictionary = check.api.make("ParameterDict.new")
    first, other, again = (
        check.api.make("ParameterDict.get", dictionary, name=name) for name in ("a", "b", "a")
    )
    check.equal("the same parameter, asked for twice", again, first)
    check.equal("whether two parameters are one object", other == first, False)


@scenario("HOST-1")
def an_argument_outlives_its_callback(check: Checker) -> None:
    store, kept = _store_of_zeros(check), []
    check.session.call("KVStore.set_updater", store, updater=lambda *args: kept.append(args[1]))
    check.session.collect()
    check.session.call("KVStore.push", store, key=1, value=check.api.array([3, 4]))
    del store
    check.session.collect()
    check.each_close("the array that the updater was given", kept, [[3, 4]])


@scenario("HOST-3", "KV-9")
def an_exception_crosses_nested_callbacks(check: Checker) -> None:
    check.trace.relies_on_fix("KV-9", in_front_end=True)
    outer, inner, array = _store_of_zeros(check), _store_of_zeros(check), check.api.array([1, 2])

    def overwrite_and_throw(key: int, pushed: Handle, stored: Handle) -> None:
        check.api.write(stored, [9, 9])
        raise HostError(2)

    def push_inner_and_throw(key: int, pushed: Handle, stored: Handle) -> None:
        check.throws(2, "KVStore.push", inner, key=key, value=pushed)
        check.refuses("error", "KVStore.push", inner, key=5, value=pushed)
        raise HostError(3)

    check.session.call("KVStore.set_updater", inner, updater=overwrite_and_throw)
    check.session.call("KVStore.set_updater", outer, updater=push_inner_and_throw)
    check.throws(3, "KVStore.push", outer, key=1, value=array)
    check.session.call("KVStore.pull", inner, key=1, out=array)
    check.close("the value after its updater threw", array, [0, 0])


@scenario("HOST-4")
def arrays_keep_their_elements(check: Checker) -> None:
    for dtype in ELEMENT_TYPES:
        values = np.arange(24).reshape(2, 3, 4).astype(dtype)
        if values.dtype.kind in "iu":
            values[0, 1, :2] = np.iinfo(dtype).min, np.iinfo(dtype).max
        elif values.dtype.kind == "f":
            values[0, 1] = -0.1, np.finfo(dtype).max, np.finfo(dtype).tiny, -np.inf
        array = check.api.array(values, dtype=dtype)
        check.equal("the shape", check.session.call("NDArray.shape", array), [2, 3, 4])
        check.equal("the dtype", check.session.call("NDArray.dtype", array), dtype)
        found = check.api.read(array)
        check.equal("the host array's dtype", found.dtype.name, dtype)
        check.equal(f"the {dtype} elements", found.tolist(), values.tolist())


@scenario("HOST-4")
def axes_are_not_swapped(check: Checker) -> None:
    values = np.arange(24.0).reshape(2, 3, 4)
    array = check.api.array(values)
    for axis in (-1, -2, -3):
        summed = check.api.make("nd.sum", data=array, axis=[axis])
        check.close(f"the sum over axis {axis}", summed, values.sum(axis))
    check.close(
        "a reshape", check.api.make("NDArray.reshape", array, shape=[4, 6]), values.reshape(4, 6)
    )


@scenario("HOST-4")
def scalars_and_text_cross_exactly(check: Checker) -> None:
    name = 'wéight "1" \\ \t 重 \U0001f9f5'
    parameter = check.api.make("Parameter.new", name=name, lr_mult=0.1)
    check.equal("a name", check.session.call("Parameter.name", parameter), name)
    check.equal("a float", check.session.call("Parameter.lr_mult", parameter), 0.1)
    for number in (2**63 - 1, -(2**53) - 1):
        batch = check.api.batch([1], bucket_key=number)
        check.equal("an integer", check.session.call("DataBatch.bucket_key", batch), number)
    batch = check.api.batch([1], bucket_key="12")
    check.equal("a string of digits", check.session.call("DataBatch.bucket_key", batch), "12")


@scenario("HOST-10", "HOST-1")
def a_cycle_through_a_callback_is_collected(check: Checker) -> None:
    check.session.require("cycles")
    api, call = check.api, check.session.call

    def settled() -> int:
        return min(check.session.collect() for _ in range(4))

    x, net = api.array([2]), api.make("Sequential.new")
    level = settled()
    inner = api.make("Sequential.new")
    identity = api.make("Lambda.new", function=Holding(lambda array: array, (inner,)))
    call("Sequential.add", inner, blocks=[identity])
    call("Sequential.add", net, blocks=[inner])
    del inner, identity
    check.equal("the handles while a network holds the cycle", settled(), level + 1)
    check.close("the result of the block in the cycle", api.run_block(net, x), [2])
    del net
    check.equal("the handles once nothing holds it", settled(), level - 1)


@scenario("HOST-11", "HOST-3")
def a_traceback_runs_through_nested_overrides(check: Checker) -> None:
    """A driver answers `thrown` only if the exception still shows where it began."""

    def fail(*_: object) -> None:
        raise HostError(4)

    failing = check.session.subclass("Initializer", {"init_weight": fail})
    mixed = check.api.make("Mixed.new", patterns=[".*"], initializers=[failing])

    def fill(_: Handle, name: str, array: Handle) -> None:
        check.throws(4, "Initializer.fill", mixed, name=name, array=array)
        raise HostError(5)

    outer = check.session.subclass("Initializer", {"init_weight": fill})
    check.throws(5, "Initializer.fill", outer, name="a_weight", array=check.api.array([0]))
