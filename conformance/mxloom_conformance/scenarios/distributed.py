"""A job of one, which needs no MPI, and the parts of iterators."""

from __future__ import annotations

import struct
from collections.abc import Iterator

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.model.tensor import only_rows
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import difference, scenario
from mxloom_conformance.scenarios.resuming import descend

_SAMPLES = 7


def _store(check: Checker, name: str = "dist_sync") -> Handle:
    # First, so that MXNet is skipped before it looks for its scheduler.
    check.session.call("KVStore.barrier", check.api.make("kvstore.create"))
    return check.api.make("kvstore.create", name=name)


@scenario("DIST-1")
def without_a_launcher_the_job_has_one_rank(check: Checker) -> None:
    for name in ("dist_sync", "dist_device_sync", "DIST_SYNC"):
        store = _store(check, name)
        check.has(store, "KVStore", type=name.lower(), rank=0, num_workers=1, barrier=None)


@scenario("DIST-2", "DIST-3")
def a_job_of_one_sums_its_own_arrays(check: Checker) -> None:
    store, api, call = _store(check), check.api, check.session.call
    outs = [api.array([0, 0]), api.array([[0]])]
    starts = [api.array([1, 2]), api.array([[3]])]
    call("KVStore.broadcast", store, key=["b", "a"], value=starts, out=outs)
    check.each_close("the first values", outs, [[1, 2], [[3]]])
    pushed = [[api.array([[4]])], [api.array([1, 1]), api.array([2, 3], 1)]]
    call("KVStore.push", store, key=["a", "b"], value=pushed)
    call("KVStore.pull", store, key=["b", "a"], out=outs)
    check.each_close("the sums", outs, [[3, 4], [[4]]])


@scenario("DIST-4")
def a_job_of_one_sums_rows(check: Checker) -> None:
    store, api, call = _store(check), check.api, check.session.call
    table = np.arange(1.0, 9.0).reshape(4, 2)
    out, *pushed = (api.tensor(only_rows(table, rows)) for rows in ([0], [1, 3], [3]))
    call("KVStore.init", store, key=0, value=out)
    call("KVStore.push", store, key=0, value=pushed)
    call("KVStore.row_sparse_pull", store, key=0, out=out, row_ids=api.array([0, 3]))
    check.close("the pulled rows", out, only_rows(2 * table, [3]).values)


@scenario("DIST-5")
def a_trainer_keeps_a_distributed_store_on_one_context(check: Checker) -> None:
    _store(check)
    weight = check.api.make("Parameter.new", name="w", shape=(2,))
    check.session.call("Parameter.initialize", weight, init=check.api.constant(4.0))
    settings = {"optimizer": "sgd", "optimizer_params": {"learning_rate": 0.25}}
    trainer = check.api.make("Trainer.new", params=[weight], kvstore="dist_sync", **settings)
    descend(check, trainer, weight, 3)
    check.has(trainer, "Trainer", update_on_kvstore=True)
    check.each_close("the weight", check.session.call("Parameter.list_data", weight), [[0.5, 0.5]])


@scenario("DIST-9")
def each_push_to_an_asynchronous_store_is_an_update(check: Checker) -> None:
    store, api, call = _store(check, "dist_async"), check.api, check.session.call
    check.has(store, "KVStore", type="dist_async", rank=0, num_workers=1)
    out = api.array([4, 8])
    call("KVStore.init", store, key=0, value=out)
    check.refuses("error", "KVStore.push", store, containing="optimizer", key=0, value=out)
    call("KVStore.set_optimizer", store, optimizer=api.make("SGD.new", learning_rate=0.5))
    for _ in range(2):
        call("KVStore.pushpull", store, key=0, value=out)
    check.close("the value after two updates", out, [1, 2])


def _sources(check: Checker) -> dict[str, dict[str, object]]:
    """The arguments for each iterator, whose labels count its samples."""
    numbers, folder = np.arange(_SAMPLES), check.folder
    (folder / "images").write_bytes(struct.pack(">4i", 2051, _SAMPLES, 1, 1) + bytes(_SAMPLES))
    (folder / "labels").write_bytes(struct.pack(">2i", 2049, _SAMPLES) + bytes(range(_SAMPLES)))
    np.savetxt(table := folder / "numbers.csv", numbers, "%d")
    return {
        "MNISTIter.new": {"image": folder / "images", "label": folder / "labels", "shuffle": False},
        "CSVIter.new": {"data_csv": table, "data_shape": (1,), "label_csv": table},
        "NDArrayIter.new": {"data": check.api.array(numbers), "label": check.api.array(numbers)},
    }


def _labels(check: Checker, batches: Handle) -> Iterator[int]:
    for _ in range(_SAMPLES):
        if (batch := check.session.call("DataIter.next", batches)) is None:
            return
        yield from map(int, check.api.read(check.session.call("DataBatch.label", batch)[0]))


@scenario("DIST-6")
def parts_are_equally_long_and_leave_nothing_out(check: Checker) -> None:
    check.trace.relies_on_fix("DIST-6", in_front_end=True)
    for make, source in _sources(check).items():
        for index, expected in enumerate([[0, 1, 2], [2, 3, 4], [4, 5, 6]]):
            batches = check.api.make(make, **source, batch_size=1, num_parts=3, part_index=index)
            check.equal(f"the labels of part {index}", list(_labels(check, batches)), expected)
        for parts, index in ((3, 3), (_SAMPLES + 1, 0)):
            wrong = {**source, "batch_size": 1, "num_parts": parts, "part_index": index}
            check.refuses("error", make, containing="parts", **wrong)


@difference("DIST-6", mxloom=[0, 1, 2, 3], mxnet=[0, 1])
def the_labels_in_the_first_half_of_seven_images(check: Checker) -> object:
    source = _sources(check)["MNISTIter.new"]
    batches = check.api.make("MNISTIter.new", **source, batch_size=2, num_parts=2, silent=True)
    return list(_labels(check, batches))
