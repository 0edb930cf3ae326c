"""An object of any class of the spec, for calls that need one but do not run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle

_Maker = Callable[[Checker], Handle]


def specimen(check: Checker, name: str, number: int = 0) -> Handle:
    """A new instance of the class or of a descendant. Contexts differ only by their number."""
    if name == "Context":
        return check.api.cpu(number + 1)
    return _MAKERS[name](check) if name in _MAKERS else check.api.make(f"{name}.new")


def _made(key: str, **given: Any) -> _Maker:
    """An argument that is a type's name in braces becomes a specimen too."""

    def make(check: Checker) -> Handle:
        def argument(value: object) -> object:
            if isinstance(value, list):
                return list(map(argument, value))
            return specimen(check, *value) if isinstance(value, set) else value

        return check.api.make(key, **{name: argument(value) for name, value in given.items()})

    return make


def _sparse(stype: str) -> _Maker:
    return lambda check: check.api.make("NDArray.tostype", check.api.array([[1]]), stype=stype)


def _parameter(check: Checker) -> Handle:
    parameter = check.api.make("Parameter.new", name="weight", shape=[1])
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


def _images(name: str, label: str) -> _Maker:
    def make(check: Checker) -> Handle:
        (listing := check.folder / "specimen.lst").write_text(f"0\t{label}\tspecimen.ppm\n")
        (check.folder / "specimen.ppm").write_bytes(b"P6 2 2 255 " + bytes(12))
        settings = {"path_imglist": listing, "path_root": check.folder}
        return check.api.make(f"{name}.new", batch_size=1, data_shape=[3, 2, 2], **settings)

    return make


_MAKERS: Mapping[str, _Maker] = {
    "NDArray": _made("nd.ones", shape=[2, 3, 4]),
    "RowSparseNDArray": _sparse("row_sparse"),
    "CSRNDArray": _sparse("csr"),
    "Symbol": _made("sym.var", name="data"),
    "Executor": _executor,
    "KVStore": _made("kvstore.create"),
    "Parameter": _parameter,
    "Trainer": _made("Trainer.new", params=[{"Parameter"}], optimizer="sgd", kvstore=None),
    "Optimizer": _made("SGD.new"),
    "Updater": _made("Updater.new", optimizer={"Optimizer"}),
    "LRScheduler": _made("FactorScheduler.new", step=2),
    "Initializer": _made("One.new"),
    "EvalMetric": _made("Accuracy.new"),
    **dict.fromkeys(("Block", "HybridBlock"), _made("Dense.new", units=1)),
    "SymbolBlock": _symbol_block,
    **dict.fromkeys(("RecurrentBlock", "RecurrentCell"), _made("RNNCell.new", hidden_size=1)),
    "LossBlock": _made("L2Loss.new"),
    **dict.fromkeys(
        ("BaseModule", "Module"), _made("Module.new", symbol={"Symbol"}, label_names=[])
    ),
    "BucketingModule": lambda check: check.api.make(
        "BucketingModule.new",
        sym_gen=lambda _: [specimen(check, "Symbol"), ["data"], []],
        default_bucket_key=1,
    ),
    "Monitor": _made("Monitor.new", interval=1),
    "Speedometer": _made("Speedometer.new", batch_size=1),
    "Checkpointer": _made("callback.do_checkpoint", prefix="unused"),
    "BatchEndParam": _made("BatchEndParam.new", epoch=0, nbatch=0),
    "DataBatch": _made("DataBatch.new", data=[{"NDArray"}]),
    "DataDesc": _made("DataDesc.new", name="data", shape=[1]),
    "DataIter": _made("NDArrayIter.new", data={"NDArray"}),
    "Dataset": _made("SimpleDataset.new", data=[1]),
    "DataLoader": _made("DataLoader.new", dataset={"Dataset"}, batch_size=1),
    "Sampler": _made("SequentialSampler.new", length=1),
    **dict.fromkeys(("MXRecordIO", "MXIndexedRecordIO"), _records),
    "Augmenter": _made("CastAug.new"),
    "DetAugmenter": _made("DetHorizontalFlipAug.new", p=0.5),
    **dict.fromkeys(("BaseImageIter", "ImageIter"), _images("ImageIter", "1")),
    "ImageDetIter": _images("ImageDetIter", "2\t5\t0\t0.1\t0.1\t0.9\t0.9"),
}
