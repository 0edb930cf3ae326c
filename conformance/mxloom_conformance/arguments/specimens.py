"""An object of any class of the spec, for calls that need one but do not run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle, Overrides

_Maker = Callable[[Checker], Handle]


def specimen(check: Checker, name: str, number: int = 0) -> Handle:
    """A new instance of the class or of a descendant. Contexts differ only by their number."""
    if name == "Context":
        return check.api.cpu(number + 1)
    return _MAKERS.get(name, _Made(f"{name}.new"))(check)


def subclassed(check: Checker, name: str, overrides: Overrides) -> Handle:
    """Like `specimen`, of a subclass in the driver's language."""
    maker = _CONSTRUCTORS.get(name) or _MAKERS.get(name, _Made(f"{name}.new"))
    assert isinstance(maker, _Made)
    return maker(check, cast(Handle, overrides))


class _Made:
    """An argument that is a type's name in braces becomes a specimen too, and a function is given
    the checker."""

    def __init__(self, key: str, **given: Any) -> None:
        self._key, self._given = key, given

    def __call__(self, check: Checker, receiver: Handle | None = None) -> Handle:
        def argument(value: object) -> object:
            if isinstance(value, list):
                return list(map(argument, value))
            if isinstance(value, set):
                return specimen(check, *value)
            return value(check) if callable(value) else value

        arguments = {name: argument(value) for name, value in self._given.items()}
        return check.api.make(self._key, receiver, **arguments)


def _sparse(stype: str) -> _Maker:
    return lambda check: check.api.make("NDArray.tostype", check.api.array([[1]]), stype=stype)


def _parameter(check: Checker) -> Handle:
    parameter = _CONSTRUCTORS["Parameter"](check)
    check.session.call("Parameter.initialize", parameter)
    return parameter


def _symbol_block(check: Checker) -> Handle:
    data = specimen(check, "Symbol")
    output = check.api.make("sym.relu", data=data)
    return check.api.make("SymbolBlock.new", outputs=output, inputs=data)


def _executor(check: Checker) -> Handle:
    symbol, arrays = specimen(check, "Symbol"), [specimen(check, "NDArray")]
    return check.api.make("Symbol.bind", symbol, ctx=check.api.cpu(), args=arrays)


def _records(check: Checker) -> Handle:
    index, records = check.folder / "specimen.idx", check.folder / "specimen.rec"
    return check.api.make("MXIndexedRecordIO.new", idx_path=index, uri=records, flag="w")


def _images(name: str, label: str) -> _Made:
    def listing(check: Checker) -> Path:
        (check.folder / "specimen.ppm").write_bytes(b"P6 2 2 255 " + bytes(12))
        (path := check.folder / "specimen.lst").write_text(f"0\t{label}\tspecimen.ppm\n")
        return path

    settings = {"path_imglist": listing, "path_root": lambda check: check.folder}
    return _Made(f"{name}.new", batch_size=1, data_shape=[3, 2, 2], **settings)


_CONSTRUCTORS = {"Parameter": _Made("Parameter.new", name="weight", shape=[1])}
"""For the classes whose specimens take more than a constructor."""
_MAKERS: Mapping[str, _Maker] = {
    "NDArray": _Made("nd.ones", shape=[2, 3, 4]),
    "RowSparseNDArray": _sparse("row_sparse"),
    "CSRNDArray": _sparse("csr"),
    "Symbol": _Made("sym.var", name="data"),
    "Executor": _executor,
    "KVStore": _Made("kvstore.create"),
    "Parameter": _parameter,
    "Trainer": _Made("Trainer.new", params=[{"Parameter"}], optimizer="sgd", kvstore=None),
    "Optimizer": _Made("SGD.new"),
    "Updater": _Made("Updater.new", optimizer={"Optimizer"}),
    "LRScheduler": _Made("FactorScheduler.new", step=2),
    "Initializer": _Made("One.new"),
    "EvalMetric": _Made("Accuracy.new"),
    **dict.fromkeys(("Block", "HybridBlock"), _Made("Dense.new", units=1)),
    "SymbolBlock": _symbol_block,
    **dict.fromkeys(("RecurrentBlock", "RecurrentCell"), _Made("RNNCell.new", hidden_size=1)),
    "LossBlock": _Made("L2Loss.new"),
    **dict.fromkeys(
        ("BaseModule", "Module"), _Made("Module.new", symbol={"Symbol"}, label_names=[])
    ),
    "BucketingModule": _Made(
        "BucketingModule.new",
        sym_gen=lambda check: lambda _: [specimen(check, "Symbol"), ["data"], []],
        default_bucket_key=1,
    ),
    "Monitor": _Made("Monitor.new", interval=1),
    "Speedometer": _Made("Speedometer.new", batch_size=1),
    "Checkpointer": _Made("callback.do_checkpoint", prefix="unused"),
    "BatchEndParam": _Made("BatchEndParam.new", epoch=0, nbatch=0),
    "DataBatch": _Made("DataBatch.new", data=[{"NDArray"}]),
    "DataDesc": _Made("DataDesc.new", name="data", shape=[1]),
    "DataIter": _Made("NDArrayIter.new", data={"NDArray"}),
    "Dataset": _Made("SimpleDataset.new", data=[1]),
    "DataLoader": _Made("DataLoader.new", dataset={"Dataset"}, batch_size=1),
    "Sampler": _Made("SequentialSampler.new", length=1),
    **dict.fromkeys(("MXRecordIO", "MXIndexedRecordIO"), _records),
    "Augmenter": _Made("CastAug.new"),
    "DetAugmenter": _Made("DetHorizontalFlipAug.new", p=0.5),
    **dict.fromkeys(("BaseImageIter", "ImageIter"), _images("ImageIter", "1")),
    "ImageDetIter": _images("ImageDetIter", "2\t5\t0\t0.1\t0.1\t0.9\t0.9"),
}
