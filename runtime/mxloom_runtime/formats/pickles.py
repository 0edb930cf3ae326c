"""Reads a pickle as plain data. Nothing that the file names is imported or called."""

from __future__ import annotations

import pickle
import struct
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_PICKLE_OPCODES

SIGNATURES = (b"\x80", b"(d", b"((d", b"}", b"(}")
"""How a pickled dict, or a pair that starts with one, begins in any protocol."""

_PYTHON_2_MODULES = {"__builtin__": "builtins", "copy_reg": "copyreg"}
_BYTES = ("builtins.bytearray", "_codecs.encode")
_NUMPY_SCALARS = ("numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar")
_RECONSTRUCTOR, _ORDERED_DICT = "copyreg._reconstructor", "collections.OrderedDict"
_PLAIN = {*_BYTES, *_NUMPY_SCALARS, _RECONSTRUCTOR, _ORDERED_DICT, "builtins.object", "numpy.dtype"}
_NUMBER_CODES = ("b1", "f2", "f4", "f8", *(kind + size for kind in "iu" for size in "1248"))
# These only push a constant, build a list or a tuple, or use the memo.
_SAFE_OPCODES = (
    *("PROTO", "FRAME", "STOP", "MARK", "POP", "POP_MARK", "DUP", "GLOBAL", "STACK_GLOBAL"),
    *("NONE", "NEWTRUE", "NEWFALSE", "FLOAT", "BINFLOAT", "INT", "BININT", "BININT1", "BININT2"),
    *("LONG", "LONG1", "STRING", "BINSTRING", "SHORT_BINSTRING", "UNICODE", "BINUNICODE"),
    *("BINUNICODE8", "SHORT_BINUNICODE", "BINBYTES", "BINBYTES8", "SHORT_BINBYTES"),
    *("EMPTY_TUPLE", "TUPLE", "TUPLE1", "TUPLE2", "TUPLE3", "EMPTY_DICT"),
    *("EMPTY_LIST", "LIST", "APPEND", "APPENDS"),
    *("GET", "BINGET", "LONG_BINGET", "PUT", "BINPUT", "LONG_BINPUT", "MEMOIZE"),
)


@dataclass(frozen=True)
class _Global:
    name: str


@dataclass(eq=False, repr=False)
class Instance:
    """Stands for an object: its class's full name, its constructor's arguments and its state."""

    name: str
    arguments: tuple[Any, ...]
    state: Any = None


def buffer_of(value: Any) -> bytes | str:
    """The content of pickled bytes, uncopied. Before protocol 3 that is Latin-1 text."""
    for _ in _BYTES:
        if isinstance(value, Instance) and value.name in _BYTES:
            value = value.arguments[0]
    if not isinstance(value, bytes | str):
        raise ValueError("bytes are expected")
    return value


def as_bytes(buffer: bytes | str) -> bytes:
    return buffer.encode("latin-1") if isinstance(buffer, str) else buffer


def _numpy_number(dtype: Instance, data: Any) -> Any:
    code, order, buffer = dtype.arguments[0], dtype.state[1], buffer_of(data)
    if code not in _NUMBER_CODES or order not in ("<", ">", "|") or len(buffer) != int(code[1]):
        raise ValueError("a NumPy scalar is no number")
    return np.frombuffer(as_bytes(buffer), order + code).item()


class _Source:
    """Checks each length against the file's, so that a corrupt one allocates nothing."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._size, self.offset = file, size, 0

    def read(self, count: int) -> bytes:
        if count > self._size - self.offset:
            raise EOFError
        self.offset += count
        return self._file.read(count)

    def readline(self) -> bytes:
        if not (line := self._file.readline()).endswith(b"\n"):
            raise EOFError
        self.offset += len(line)
        return line


class _Opcodes:
    """An unpickler's dispatch table, which also bounds the number of opcodes that are run."""

    def __init__(self, handlers: dict[int, Callable[[Any], None]]) -> None:
        self._handlers, self._left = handlers, MAX_PICKLE_OPCODES

    def __getitem__(self, code: int) -> Callable[[Any], None]:
        self._left -= 1
        if self._left < 0:
            raise MXNetError(f"has more than {MAX_PICKLE_OPCODES} opcodes, the limit for a pickle")
        if code not in self._handlers:
            raise ValueError(f"the opcode {code:#04x} is not allowed")
        return self._handlers[code]


# Python's own implementation: the one in C allocates whatever a memo index asks for.
class _Unpickler(pickle._Unpickler):
    stack: list[Any]
    read: Callable[[int], bytes]
    pop_mark: Callable[[], list[Any]]

    def __init__(self, source: _Source, classes: Collection[str]) -> None:
        super().__init__(source, encoding="latin-1")
        self._classes = classes
        inherited = {name: self.dispatch[getattr(pickle, name)[0]] for name in _SAFE_OPCODES}
        own = {
            "REDUCE": _Unpickler._call,
            "NEWOBJ": _Unpickler._call,
            "BUILD": _Unpickler._set_state,
            "DICT": _Unpickler._make_dict,
            "SETITEM": _Unpickler._set_item,
            "SETITEMS": _Unpickler._set_items,
            "BYTEARRAY8": _Unpickler._read_bytearray,
        }
        handlers = {getattr(pickle, name)[0]: run for name, run in (inherited | own).items()}
        self.dispatch = _Opcodes(handlers)  # type: ignore[assignment,misc]

    def find_class(self, module: str, name: str) -> _Global:
        full_name = f"{_PYTHON_2_MODULES.get(module, module)}.{name}"
        if full_name not in _PLAIN and full_name not in self._classes:
            raise MXNetError(
                f"is a pickle that names {full_name!a:.200}, which is not allowed, since "
                "loading it could run any code"
            )
        return _Global(full_name)

    def _call(self) -> None:
        arguments, name = self.stack.pop(), self.stack.pop().name
        if not isinstance(arguments, tuple):
            raise ValueError("a call's arguments are no tuple")
        if name in _NUMPY_SCALARS:
            self.stack.append(_numpy_number(*arguments))
        elif name == _RECONSTRUCTOR:
            self.stack.append(Instance(arguments[0].name, ()))
        elif name == _ORDERED_DICT and not arguments:
            self.stack.append({})
        else:
            self.stack.append(Instance(name, arguments))

    def _set_state(self) -> None:
        state, target = self.stack.pop(), self.stack[-1]
        if not isinstance(target, Instance):
            raise ValueError("a state is given to no object")
        target.state = state

    def _make_dict(self) -> None:
        items = self.pop_mark()
        self.stack.append({})
        self._insert(items)

    def _set_item(self) -> None:
        value, key = self.stack.pop(), self.stack.pop()
        self._insert([key, value])

    def _set_items(self) -> None:
        self._insert(self.pop_mark())

    def _insert(self, items: list[Any]) -> None:
        # Hashing a deeply nested tuple would overflow the C stack.
        for key in items[::2]:
            if not (isinstance(key, str) or (isinstance(key, int) and key.bit_length() < 64)):
                raise ValueError("a key is neither text nor a 64-bit integer")
        self.stack[-1].update(zip(items[::2], items[1::2], strict=True))

    def _read_bytearray(self) -> None:
        self.stack.append(self.read(*struct.unpack("<Q", self.read(8))))


def read(file: BinaryIO, size: int, label: str, classes: Collection[str]) -> Any:
    """Objects of `classes` become `Instance`s. A pickle that names any other class is refused."""
    source = _Source(file, size)
    try:
        return _Unpickler(source, classes).load()
    except MXNetError as error:
        raise error.within(f"{label} ") from None
    except EOFError:
        raise MXNetError(f"{label} is cut short after byte {source.offset}") from None
    except (
        pickle.UnpicklingError,
        struct.error,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
    ) as error:
        raise MXNetError(
            f"{label} is a damaged pickle, before byte {source.offset}: {error!s:.200}"
        ) from None
