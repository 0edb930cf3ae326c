"""A store's keys: their width, and the order in which an updater meets them."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_conformance.checker import Checker
from mxloom_conformance.model.optimizer import Key
from mxloom_conformance.scenarios.registry import scenario


@scenario("HOST-4")
def keys_have_64_bits(check: Checker) -> None:
    check.trace.relies_on_fix("KV-9", in_front_end=True)
    store, out = check.api.make("kvstore.create"), check.api.array([0])
    keys = (3, 2**32 + 3, 2**63 - 1)
    for value, key in enumerate(keys):
        check.session.call("KVStore.init", store, key=key, value=check.api.array([value]))
    for value, key in enumerate(keys):
        check.session.call("KVStore.pull", store, key=key, out=out)
        check.close(f"the value of key {key}", out, [value])


@scenario("KV-5")
def numbers_are_updated_in_ascending_order(check: Checker) -> None:
    order = _order_of_updates(check, initialized=[10, 2, 7], pushed=[7, 10, 2])
    check.equal("the updater's keys", order, [2, 7, 10])


@scenario("KV-5")
def names_are_updated_in_order_of_init(check: Checker) -> None:
    order = _order_of_updates(check, initialized=["c", "a", "b"], pushed=["b", "c", "a"])
    check.equal("the updater's keys", order, ["c", "a", "b"])


def _order_of_updates(
    check: Checker, initialized: Sequence[Key], pushed: Sequence[Key]
) -> list[Key]:
    store, array = check.api.make("kvstore.create"), check.api.array([1])
    for key in initialized:
        check.session.call("KVStore.init", store, key=key, value=array)
    order: list[Key] = []
    check.session.call("KVStore.set_updater", store, updater=lambda key, *_: order.append(key))
    check.session.call("KVStore.push", store, key=pushed, value=[array] * len(pushed))
    return order
