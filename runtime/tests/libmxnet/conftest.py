"""Calls libmxnet.so through ctypes, with the signatures of the spec."""

import ctypes
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from mxloom_mxnet.libmxnet.signatures import read_functions, read_table
from mxloom_toolchain import libmxnet

SPEC = Path(__file__).parents[3] / "spec/libmxnet"
NUMBERS = {
    "bool": ctypes.c_bool,
    "int": ctypes.c_int,
    "u32": ctypes.c_uint32,
    "i64": ctypes.c_int64,
    "u64": ctypes.c_uint64,
    "size": ctypes.c_size_t,
    "float": ctypes.c_float,
}
DTYPES = ("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool")
UNWRITTEN = b"\xa5" * 16


class RefusedError(Exception):
    pass


def c_type(name):
    return NUMBERS.get(name, ctypes.c_char_p if name == "string" else ctypes.c_void_p)


def c_item(value):
    if isinstance(value, np.ndarray):
        return value.ctypes.data
    return value.encode() if isinstance(value, str) else value


def plain(value):
    return value.decode() if isinstance(value, bytes) else value


class CFunction:
    """Takes the inputs by name, works out their counts, and gives the results."""

    def __init__(self, library, declared, handles):
        self._library, self._declared, self._handles = library, declared, handles
        self.name, self.parameters = declared.name, declared.parameters

    def __call__(self, **given):
        """Inputs that this variant lacks are ignored, and missing ones are zero."""
        given = self._counted(given)
        for each in self._declared.inputs:
            is_pointer = each.depth or each.type == "string" or each.type in self._handles
            if is_pointer and not each.is_optional and given.get(each.name):
                # A list's length may come from this list, and is then unknown too.
                with pytest.raises(RefusedError, match=r"'\w+' is a null pointer"):
                    self._run({**given, each.name: None})
        return self._run(given)

    def _counted(self, given):
        counts = {
            each.length: len(given[each.name]) - (each.adjustment == "+1")
            for each in self.parameters.values()
            if each.length and given.get(each.name) is not None and each.adjustment != "|1"
        }
        return counts | given

    def _run(self, given):
        cells = {name: self._argument(each, given) for name, each in self.parameters.items()}
        if getattr(self._library, self.name)(*cells.values()):
            raise RefusedError(self._library.MXGetLastError().decode())
        results = [self._result(each, cells, given) for each in self._declared.results]
        return results[0] if len(results) == 1 else results

    def _argument(self, parameter, given):
        kind, value = c_type(parameter.type), given.get(parameter.name)
        if parameter.mode == "out":
            return ctypes.create_string_buffer(UNWRITTEN, len(UNWRITTEN))
        if parameter.mode == "fill":
            return (kind * given["count"])()
        if parameter.depth:
            items = None if value is None else (kind * len(value))(*map(c_item, value))
            argument = ctypes.cast(items, ctypes.POINTER(kind))
        elif parameter.type in NUMBERS:
            argument = kind(value or 0)
        else:
            argument = (
                kind(c_item(value)) if isinstance(value, str) else ctypes.cast(c_item(value), kind)
            )
        return ctypes.pointer(argument) if parameter.mode == "inout" else argument

    def _result(self, parameter, cells, given):
        kind, cell = c_type(parameter.type), cells[parameter.name]
        if parameter.mode == "fill":
            return list(cell)
        for _ in range(parameter.depth):
            kind = ctypes.POINTER(kind)
        if parameter.mode == "inout":
            value = cell[0]
        elif cell.raw == UNWRITTEN:
            assert parameter.is_optional, f"{self.name} did not write {parameter.name}"
            return None
        else:
            assert cell.raw.endswith(UNWRITTEN[ctypes.sizeof(kind) :]), f"{self.name} overran"
            value = ctypes.cast(cell, ctypes.POINTER(kind))[0]
        if not parameter.length:
            return plain(value)
        count = self._result(self.parameters[parameter.length], cells, given)
        if parameter.type == "bytes":
            return value and ctypes.string_at(value, count)
        return list(map(plain, value[:count]))


class Client:
    """A target, such as `arrays.rows`, names all the C functions that are variants of one."""

    RefusedError = RefusedError

    def __init__(self):
        self.library = ctypes.CDLL(str(libmxnet.path()))
        self.library.MXGetLastError.restype = ctypes.c_char_p
        self.common, self.variants = read_table(SPEC / "library.toml"), defaultdict(list)
        handles = self.common["handles"]
        for path in sorted(SPEC.glob("functions/*.toml")):
            for each in read_functions(path, handles):
                self.variants[each.target].append(CFunction(self.library, each, handles))

    def every(self, target):
        assert self.variants[target]
        return self.variants[target]

    def __call__(self, target, /, **given):
        """Calls the latest variant."""
        return self.every(target)[-1](**given)

    def agreed(self, target, **given):
        """The result of all the variants."""
        first, *others = (variant(**given) for variant in self.every(target))
        assert others == [first] * len(others)
        return first

    def refuses(self, cause, target, **given):
        with pytest.raises(RefusedError, match=cause):
            self(target, **given)

    def array(self, values, dtype="float32"):
        values = np.array(values, dtype)
        create = self.every("arrays.create")[2]
        array = create(shape=values.shape, device_type=1, dtype=DTYPES.index(dtype))
        self("arrays.copy_in", array=array, data=values, size=values.size)
        return array

    def read(self, array):
        rank, shape = self("arrays.shape_of", array=array)
        values = np.empty(shape[:rank], DTYPES[self("arrays.dtype_of", array=array)])
        self("arrays.copy_out", array=array, data=values, size=values.size)
        return values.tolist()

    def apply(self, name, *inputs, outputs=None, **settings):
        operator, texts = self("operators.find", name=name), self.texts(settings)
        return self("imperative.invoke", operator=operator, inputs=inputs, outputs=outputs, **texts)

    def variable(self, name):
        return self("symbols.create_variable", name=name)

    def node(self, operator, name, *inputs, **settings):
        operator = self("operators.find", name=operator)
        symbol = self("symbols.create_node", operator=operator, **self.texts(settings))
        self("symbols.compose", symbol=symbol, name=name, inputs=inputs)
        return symbol

    @staticmethod
    def texts(settings):
        return {"keys": list(settings), "values": list(map(str, settings.values()))}

    @staticmethod
    def shapes(**named):
        offsets = np.cumsum([0, *map(len, named.values())]).tolist()
        dims = [length for shape in named.values() for length in shape]
        return {"names": list(named), "offsets": offsets, "dims": dims}


@pytest.fixture
def c(client=cache(Client)):  # noqa: B008
    return client()
