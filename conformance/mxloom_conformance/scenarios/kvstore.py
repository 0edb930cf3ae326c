"""Stores, beyond their machine."""

from __future__ import annotations

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario


@scenario("KV-1")
def stores_are_independent(check: Checker) -> None:
    stores = [check.api.make("kvstore.create") for _ in range(2)]
    for store in stores:
        check.session.call("KVStore.init", store, key=0, value=check.api.array([1]))
        facts = [check.session.call(f"KVStore.{n}", store) for n in ("type", "rank", "num_workers")]
        check.equal("its type, rank and workers", facts, ["local", 0, 1])
    check.refuses_type("type", "kvstore.create", name=5)


@scenario("KV-7")
def keys_have_one_kind(check: Checker) -> None:
    store, array = check.api.make("kvstore.create"), check.api.array([1])
    check.refuses_type("assertion", "KVStore.init", store, key=1.5, value=array)
    check.refuses_type("assertion", "KVStore.init", store, key=[1, "a"], value=[array, array])
    check.session.call("KVStore.init", store, key="1", value=array)
    check.refuses("error", "KVStore.push", store, containing="Mixed key types", key=1, value=array)


@scenario("KV-9")
def the_old_names_stay_valid(check: Checker) -> None:
    for name in ("local_update_cpu", "local_allreduce_cpu", "local_allreduce_device"):
        store = check.api.make("kvstore.create", name=name)
        check.has(store, "KVStore", type=name)


@scenario("KV-9")
def an_unknown_name_means_a_local_store(check: Checker) -> None:
    store = check.api.make("kvstore.create", name="locale")
    check.has(store, "KVStore", type="locale", num_workers=1)


@scenario("KV-2")
def a_key_is_initialized_with_one_array(check: Checker) -> None:
    store, arrays = check.api.make("kvstore.create"), [check.api.array([n]) for n in (1, 2)]
    check.refuses(
        "error", "KVStore.init", store, containing="duplicate init of key", key=0, value=arrays
    )


@scenario("KV-12")
def csr_cannot_be_pushed(check: Checker) -> None:
    store, dense = check.api.make("kvstore.create"), check.api.array([[1, 0], [0, 2]])
    check.session.call("KVStore.init", store, key=0, value=dense)
    csr = check.api.make("NDArray.tostype", dense, stype="csr")
    check.refuses("error", "KVStore.push", store, key=0, value=[csr, csr])


@scenario("KV-12")
def a_sparse_output_is_filled_only_on_request(check: Checker) -> None:
    api, call = check.api, check.session.call
    store = api.make("kvstore.create")
    stored, out = (
        api.make("NDArray.tostype", api.array(rows), stype="row_sparse")
        for rows in ([[1, 2], [0, 0]], [[0, 0], [3, 4]])
    )
    call("KVStore.init", store, key=0, value=stored)
    call("KVStore.pull", store, key=0, out=out)
    check.close("the output that is ignored", out, [[0, 0], [3, 4]])
    call("KVStore.pull", store, key=0, out=out, ignore_sparse=False)
    check.close("the output", out, [[1, 2], [0, 0]])
