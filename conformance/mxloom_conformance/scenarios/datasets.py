"""Datasets, samplers, loaders and CSV files."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import difference, scenario

_ROWS = np.arange(30.0).reshape(5, 2, 3)
_LABELS = np.arange(10.0).reshape(5, 2)


def _require_batches(
    check: Checker, batches: Handle, expected: list[list[int]], rows: Any = _ROWS
) -> None:
    for chosen in expected:
        batch = check.api.make("DataIter.next", batches)
        check.has(batch, "DataBatch", data=[rows[chosen]], label=[_LABELS[chosen]])
    check.equal("the batch after the last", check.session.call("DataIter.next", batches), None)
    check.session.call("DataIter.reset", batches)


def _pairs(check: Checker) -> Handle:
    columns = [check.api.array(_ROWS), check.api.array(_LABELS)]
    return check.api.make("ArrayDataset.new", columns=columns)


@scenario("LIB-4")
def a_loader_stacks_samples(check: Checker) -> None:
    make, call, pairs = check.api.make, check.session.call, _pairs(check)
    loader = make("DataLoader.new", dataset=pairs, batch_size=2)
    check.has(loader, "DataLoader", length=3)
    _require_batches(check, loader, [[0, 1], [2, 3], [4]])
    rolling = make("DataLoader.new", dataset=pairs, batch_size=3, last_batch="rollover")
    _require_batches(check, rolling, [[0, 1, 2]])
    _require_batches(check, rolling, [[3, 4, 0], [1, 2, 3]])
    for part, chosen in (
        (make("Dataset.take", pairs, count=2), [0, 1]),
        (make("Dataset.shard", pairs, num_shards=2, index=1), [3, 4]),
    ):
        loader = make("DataLoader.new", dataset=part, batch_size=9)
        _require_batches(check, loader, [chosen])
    check.has(pairs, "Dataset", length=5)
    check.has(make("SimpleDataset.new", data=[7, 8]), "Dataset", length=2)
    fetch = "Dataset.arrays" if check.session.supports("static_members") else "Dataset.item"
    check.matches("a sample", call(fetch, pairs, idx=1), [_ROWS[1], _LABELS[1]])


@scenario("LIB-4")
def samplers_give_the_order(check: Checker) -> None:
    make = check.api.make
    later = make("SequentialSampler.new", length=3, start=2)
    check.has(later, "Sampler", indices=[2, 3, 4], length=3)
    cut = make("BatchSampler.new", sampler=later, batch_size=2)
    check.has(cut, "Sampler", batches=[[2, 3], [4]], length=2)
    loader = make("DataLoader.new", dataset=_pairs(check), batch_sampler=cut)
    _require_batches(check, loader, [[2, 3], [4]])
    order = check.session.call("Sampler.indices", make("RandomSampler.new", length=40))
    check.equal("the shuffled positions, sorted", sorted(order), list(range(40)))
    check.equal("whether they were shuffled", order != sorted(order), True)


@scenario("LIB-4", "LIB-8", "HOST-5")
def a_dataset_is_written_and_changed_in_the_host(check: Checker) -> None:
    api, static = check.api, check.session.supports("static_members")

    def given(arguments: tuple[Any, ...]) -> Any:
        """Undoes Python's unpacking of a tuple into separate arguments."""
        return arguments[0] if len(arguments) == 1 else arguments

    def negated(array: Handle) -> Handle:
        return api.make("nd.negative", data=array)

    methods: Any = {
        "length": lambda _: len(_ROWS),
        "arrays" if static else "item": lambda _, i: [api.array(_ROWS[i]), api.array(_LABELS[i])],
    }
    dataset = check.session.subclass("Dataset", methods)
    workers = {"num_workers": 2, "thread_pool": True}
    odd = check.session.subclass("Sampler", {"indices": lambda _: [3, 1]})
    loader = api.make("DataLoader.new", dataset=dataset, batch_size=2, sampler=odd, **workers)
    _require_batches(check, loader, [[3, 1]])
    changes: list[tuple[str, str, Any, list[int], Any]] = [
        ("filter", "s", lambda pair: bool(api.read(pair[1])[0] > 5), [3, 4], _ROWS),
        ("transform", "s", lambda *a: [negated(given(a)[0]), given(a)[1]], [*range(5)], -_ROWS),
        ("transform_first", "", negated, [*range(5)], -_ROWS),
    ]
    for name, plural, function, chosen, rows in changes:
        key = f"Dataset.{name}_array{plural}" if static else f"Dataset.{name}"
        changed = api.make(key, dataset, fn=function)
        loader = api.make("DataLoader.new", dataset=changed, batch_size=9)
        _require_batches(check, loader, [chosen], rows)


@scenario("LIB-5")
def csv_rows_are_samples(check: Checker) -> None:
    files = {"data_csv": check.folder / "data.csv", "label_csv": check.folder / "labels.csv"}
    for file, table in zip(files.values(), (_ROWS, _LABELS), strict=True):
        np.savetxt(file, table.reshape(len(table), -1), "%g", ",")
    settings = {"data_shape": [2, 3], "label_shape": [2], "batch_size": 3}
    batches = check.api.make("CSVIter.new", **files, **settings)
    _require_batches(check, batches, [[0, 1, 2], [3, 4, 0]])
    _require_batches(check, batches, [[1, 2, 3], [4, 0, 1]])


@scenario("LIB-6")
def csv_headings_are_skipped_and_missing_values_refused(check: Checker) -> None:
    check.trace.relies_on_fix("LIB-6")
    file = check.folder / "data.csv"
    settings = {"data_csv": file, "data_shape": [2], "batch_size": 2}
    file.write_text("Sizes in 2024\nwidth;height\n1,5;\u22122\n\n3;4\n;\n", "utf-16")
    batch = check.api.make("DataIter.next", check.api.make("CSVIter.new", **settings))
    check.has(batch, "DataBatch", data=[np.array([[1.5, -2], [3, 4]])], pad=0)
    for text, line in (("1,2\n,\n5,6\n", "line 2"), ("NA,NA\n3,4\n", "line 1")):
        file.write_text(text)
        check.refuses("error", "CSVIter.new", containing=line, **settings)


@difference("LIB-6", mxloom="result", mxnet="error")
def a_csv_file_with_a_header(check: Checker) -> object:
    (file := check.folder / "data.csv").write_text("x,y\n1,2\n3,4\n")
    return check.session.attempt("CSVIter.new", data_csv=file, data_shape=[2], batch_size=2).type


@difference("LIB-7", mxloom=True, mxnet=False)
def whether_repeated_predictions_have_every_row(check: Checker) -> object:
    api, call, file = check.api, check.session.call, check.folder / "data.csv"
    np.savetxt(file, np.arange(1, 8), "%d")
    rows = api.make("CSVIter.new", data_csv=file, data_shape=[1], batch_size=3)
    graph = api.make("sym.relu", data=api.variable("data"))
    module = api.make("Module.new", symbol=graph, label_names=[])
    call("BaseModule.bind", module, data_shapes=api.shapes("data", (3, 1)), for_training=False)
    call("BaseModule.init_params", module)
    # Which rows MXNet loses depends on how far its own thread has read.
    outputs = [api.make("BaseModule.predict", module, eval_data=rows) for _ in range(3)]
    return all(api.read(each).ravel().tolist() == [*range(1, 8)] for each in outputs)


@scenario("LIB-8")
def workers_keep_the_order(check: Checker) -> None:
    settings = {"num_workers": 2, "thread_pool": True, "prefetch": 3, "timeout": 60.0}
    loader = check.api.make("DataLoader.new", dataset=_pairs(check), batch_size=2, **settings)
    for _ in range(2):
        _require_batches(check, loader, [[0, 1], [2, 3], [4]])


@scenario("FMT-6")
def a_graph_is_read_from_bytes(check: Checker) -> None:
    text = check.session.call("Symbol.tojson", check.api.variable("größe"))
    resaved = text.replace("\n", "\r\n").encode("utf-8-sig")
    check.has(check.api.make("sym.load_frombuffer", buf=resaved), "Symbol", name="größe")
