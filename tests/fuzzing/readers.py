"""Each reader with its valid inputs. `read` may raise only what `refusals` lists."""

import contextlib
import gzip
import json
import os
import struct
from pathlib import Path

import mutation
import numpy as np

import mxloom as mx
import mxloom_conformance
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.protocol.session import HostError, MismatchError, Session
from mxloom_generator.loader import load_library
from mxloom_generator.problems import SpecError
from mxloom_mxnet.kernels.formulas import parse
from mxloom_toolchain.command import Command

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored/0.1.0"
_PARTS = b"\n=====\n"


class Reader:
    changes = mutation.TEXT
    refusals = (mx.MXNetError,)
    place = "fuzzed"
    """What a refusal must name."""

    def __init__(self, folder):
        self.folder = folder

    def use(self, loaded):
        """What has loaded must work, though it may cost more memory than its file."""

    def written(self, data, name="fuzzed"):
        (self.folder / name).write_bytes(data)
        return str(self.folder / name)


@contextlib.contextmanager
def _used():
    """What has loaded may still not suit a call, but the error must be one of ours."""
    try:
        yield
    except (mx.MXNetError, ValueError) as error:
        if "internal error" in str(error):
            raise


class Params(Reader):
    changes = mutation.BINARY

    def seeds(self):
        oldest = struct.pack("<QQQ3I3i6fQ", 0x112, 0, 1, 2, 2, 3, 1, 0, 0, *range(6), 0)
        return [oldest, *(file.read_bytes() for file in sorted(STORED.glob("*.params")))]

    def read(self, data):
        return mx.nd.load(self.written(data))

    def use(self, loaded):
        for array in loaded.values() if isinstance(loaded, dict) else loaded:
            if array.size < 1000:
                assert array.asnumpy().shape == array.shape
        mx.nd.save(os.devnull, loaded)


class Graphs(Reader):
    def seeds(self):
        recorded = Path(mxloom_conformance.__file__).parent / "operators/recorded"
        lines = (line for file in sorted(recorded.iterdir()) for line in file.open())
        cases = {case["name"]: case for case in map(json.loads, lines) if self._fails_not(case)}
        stored = [file.read_bytes() for file in sorted(STORED.glob("*-symbol.json"))]
        older = [text.replace(b'"attrs"', b'"param"') for text in stored]
        return [*map(self._graph, cases.values()), *(stored + older) * 10]

    @staticmethod
    def _fails_not(case):
        return isinstance(case["expected"], dict) and "outputs" in case["expected"]

    @staticmethod
    def _graph(case):
        nodes = [
            {"op": "null", "name": name, "attrs": {"__shape__": str(np.shape(value))}, "inputs": []}
            for name, value in case["inputs"].items()
        ]
        settings = {name: str(value) for name, value in case["settings"].items()}
        inputs = [[number, 0, 0] for number in range(len(nodes))]
        nodes.append({"op": case["name"], "name": "top", "attrs": settings, "inputs": inputs})
        return json.dumps({"nodes": nodes, "heads": [[len(inputs), 0, 0]]}).encode()

    def read(self, data):
        return mx.sym.load(self.written(data))

    def use(self, symbol):
        symbol.save(os.devnull)
        assert mx.sym.load_json(symbol.tojson()).list_outputs() == symbol.list_outputs()
        with _used():
            symbol.infer_shape_partial()
        with _used():
            symbol.infer_type()


class States(Reader):
    """An input in two parts is the index and the arrays, and gets a header that fits."""

    changes = mutation.TEXT + mutation.BINARY

    def seeds(self):
        whole = [file.read_bytes() for file in sorted(STORED.glob("*.states"))]
        schedulers = (
            mx.lr_scheduler.FactorScheduler(2, 0.5),
            mx.lr_scheduler.MultiFactorScheduler([1, 2], 0.5),
            mx.lr_scheduler.PolyScheduler(9, warmup_steps=1),
            mx.lr_scheduler.CosineScheduler(9),
        )
        names = ("sgd", "nag", "adam", "rmsprop", "adagrad", "adadelta", "ftrl", "signum")
        for name, scheduler in zip(names, schedulers * 2, strict=True):
            trainer = self._trainer(name, lr_scheduler=scheduler, multi_precision=True)
            self._step(trainer)
            whole.append(self._saved(trainer))
        ends = [24 + int.from_bytes(each[16:24], "little") for each in whole]
        parted = [w[24:e] + _PARTS + w[e:] for w, e in zip(whole, ends, strict=True)]
        pickled = sorted(STORED.parent.glob("mxnet-*/*.states"))
        return [*whole[:3], *parted, *(file.read_bytes() for file in pickled)]

    def _trainer(self, optimizer, **settings):
        self.weights = [
            mx.gluon.Parameter(dtype, shape=(2, 3), dtype=dtype) for dtype in ("float32", "float16")
        ]
        for weight in self.weights:
            weight.initialize("ones")
        return mx.gluon.Trainer(self.weights, optimizer, settings)

    def _step(self, trainer):
        for weight in self.weights:
            with mx.autograd.record():
                loss = weight.data() * 2
            loss.backward()
        trainer.step(1)

    def _saved(self, trainer):
        output, input_ = os.pipe()  # A file would wait for the disk.
        with open(output, "rb") as pipe:  # noqa: PTH123
            trainer.save_states(f"/dev/fd/{input_}")
            os.close(input_)
            return pipe.read()

    def read(self, data):
        index, parted, arrays = data.partition(_PARTS)
        if parted:
            data = b"MXLSTATE" + struct.pack("<QQ", 1, len(index)) + index + arrays
        trainer = self._trainer("adam", multi_precision=True)
        self._step(trainer)
        before = self._saved(trainer)
        try:
            trainer.load_states(self.written(data))
        except mx.MXNetError:
            assert self._saved(trainer) == before
            raise
        return trainer

    def use(self, trainer):
        with _used():
            self._step(trainer)
        trainer.save_states(os.devnull)


class Idx(Reader):
    """An input that begins with Z is compressed first."""

    changes = mutation.BINARY

    def seeds(self):
        images = struct.pack(">4i", 2051, 3, 2, 3) + bytes(range(18))
        self.labels = self.written(struct.pack(">2i", 2049, 3) + b"\1\2\3", "labels")
        return [images, b"Z" + images, gzip.compress(images, mtime=0)]

    def read(self, data):
        image = self.written(gzip.compress(data[1:]) if data.startswith(b"Z") else data)
        assert len(list(mx.io.MNISTIter(image=image, label=self.labels, batch_size=2))) == 1


class Records(Reader):
    """An input in two parts is the records and their index."""

    changes = mutation.BINARY

    def seeds(self):
        paths = self.folder / "seed.idx", self.folder / "seed.rec"
        writer, image = mx.recordio.MXIndexedRecordIO(*paths, "w"), np.eye(4, dtype=np.uint8)
        # The id is the magic number, so the first record is stored in parts.
        for key in (0xCED7230A, 1):
            writer.write_idx(key, mx.recordio.pack_img((0, [key], key, 0), image, img_fmt=".png"))
        index, records = (path.read_bytes() for path in paths)
        return [records, records + _PARTS + index]

    def read(self, data):
        records, parted, index = data.partition(_PARTS)
        path, index = self.written(records), self.written(index, "fuzzed-index") if parted else None
        assert list(mx.io.ImageRecordIter(path, (3, 2, 2), 2, path_imgidx=index))


class LibSvm(Reader):
    def seeds(self):
        return [b"1 0:0.5 2:1\n-2\n", b"\xef\xbb\xbf1:2 qid:3 1 # a\r\n\r\n0 2:1e3 0:1\r\n"]

    def read(self, data):
        assert list(mx.io.LibSVMIter(self.written(data), (3,), 2))


class Csv(Reader):
    def seeds(self):
        return [
            b"1,2,3\n4,5,6\n",
            b"\xef\xbb\xbfa;b;c\r\n1,0;2,0;3\r\n\r\n4;5;6;;\r\n",
            b'"1"\t"2"\t"3e0"\n4\t5\t-0\n',
            b"x|y|z\r 1 | 2 | 3.0\r",
            "1,2,3\n4,5,6\n".encode("utf-32"),
        ]

    def read(self, data):
        dtype = ("float32", "float16", "int64", "uint8")[len(data) % 4]
        path = self.written(data)
        assert list(mx.io.CSVIter(data_csv=path, data_shape=(3,), batch_size=2, dtype=dtype))


class Spec(Reader):
    """An input's parts are a topic's file and a file of rules."""

    refusals = (SpecError,)
    _HEAD = b"""\
library: {name: fuzzed, doc: A library., version: 1.0.0, license: MIT, idioms: mxnet}
operator_surfaces:
  nd: {class: Tensor, several: Tensor, runtime: a.b, params: {name: "string?"}}
namespaces: {nd: {doc: Arrays.}}
objects: {Tensor: {doc: An array., runtime: a.Tensor}}
"""

    def seeds(self):
        pantry = ROOT / "examples/pantry/spec"
        head = (pantry / "library.yaml").read_bytes()
        topics = [head + (pantry / f"{n}.yaml").read_bytes() for n in ("baking", "shelves")]
        topics.append(topics[1] + (pantry / "counter.yaml").read_bytes())
        for name in ("binary", "updates", "shapes", "scalar"):
            operators = (ROOT / f"spec/operators/{name}.yaml").read_bytes()
            topics.append(self._HEAD + b"\n\n".join(operators.split(b"\n\n")[:3]))
        rules = b"title: A\nposition: 1\nrules:\n  KV-1: {title: B, text: C, difference: D}\n"
        (self.folder / "rules").mkdir()
        self.place = self.folder.name
        return [topic + _PARTS + rules for topic in topics]

    def read(self, data):
        topic, _, rules = data.partition(_PARTS)
        self.written(topic, "fuzzed.yaml")
        self.written(rules, "rules/fuzzed.yaml")
        for operator in load_library(self.folder).operators:
            if operator.formulas:
                parse(operator)


class Protocol(Reader):
    """An input is all that a driver says. After that it echoes, which no driver may do."""

    refusals = (DriverError, MismatchError)
    place = ""

    def seeds(self):
        capabilities = ["callbacks", "scopes", "collect"]
        hello = {"type": "hello", "protocol": 1, "language": "x", "capabilities": capabilities}
        values = [
            [None, True, -3, "a", {"object": 1}, {"bytes": "00ff"}],
            {"map": [["a", {"float": "3ff8000000000000"}], [2, [{"object": 2}]]]},
            {"array": "float32", "shape": [1, 2], "data": "0000803f00000040"},
        ]
        outcomes = [
            *({"type": "result", "value": value, "warnings": ["w"]} for value in values),
            {"type": "error", "kind": "value", "message": "m"},
            {"type": "thrown", "token": 7},
            {"type": "fault", "message": "m"},
        ]
        invokes = [{"type": "invoke", "callback": n, "args": values} for n in (1, 2)]
        done = {"type": "result", "value": 0}
        talks = [
            [greeting, *invokes, outcome, {"type": "entered"}, done, done, done]
            for greeting in (hello, {**hello, "functions": ["a.*"]})
            for outcome in outcomes
        ]
        return ["\n".join(map(json.dumps, talk)).encode() for talk in talks]

    def read(self, data):
        def throw(*_):
            raise HostError(7)

        command = Command(("cat", self.written(data + b"\n"), "-"), dict(os.environ))
        with contextlib.closing(Session(command, 60)) as session:
            try:
                if session.process.serves("a.b") and all(map(session.supports, _USED)):
                    str(session.attempt("a.b", first=lambda *args: None, second=throw))
                    with session.scope("a.c"):
                        pass
                    session.collect()
            finally:
                "".join(session.transcript.listing()).encode()


_USED = ("callbacks", "scopes", "collect")
READERS = {
    "params": Params,
    "symbol": Graphs,
    "states": States,
    "idx": Idx,
    "csv": Csv,
    "records": Records,
    "libsvm": LibSvm,
    "spec": Spec,
    "protocol": Protocol,
}
