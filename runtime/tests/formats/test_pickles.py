import collections
import io
import pickle
import struct

import numpy as np
import pytest

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats import pickles


def read(data):
    return pickles.read(io.BytesIO(data), len(data), "the file", {"mxnet.Thing"})


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_plain_data_is_read(protocol):
    plain = {0: [1.5, None, True, -(2**40)], "é": ((), np.float32(0.5), np.int64(3))}
    data = [collections.OrderedDict(plain), bytearray(range(256))]
    table, buffer = read(pickle.dumps(data, protocol))
    assert table == plain
    assert pickles.as_bytes(pickles.buffer_of(buffer)) == bytes(range(256))


def test_an_allowed_class_is_only_described():
    thing = read(b"cmxnet\nThing\nK\x07\x85R}Va\nK\x01sb.")
    assert (thing.name, thing.arguments, thing.state) == ("mxnet.Thing", (7,), {"a": 1})


def test_a_large_memo_index_allocates_nothing():
    assert read(b"}r\xff\xff\xff\x7f.") == {}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"cos\ngetcwd\n)R.", "names 'os.getcwd'"),
        (b"c__builtin__\neval\n.", "names 'builtins.eval'"),
        (b"\x80\x04Vmxnet\nVThing.__init__\n\x93.", "names 'mxnet.Thing.__init__'"),
        (b"(ios\ngetcwd\n.", "opcode 0x69 is not allowed"),
        (b"\x80\x02\x82\x01.", "opcode 0x82 is not allowed"),
        (b"cmxnet\nThing\n}b.", "a state is given to no object"),
        (b"})" + b"\x85" * 100_000 + b"Ns.", "a key is neither"),
        (b"\x80\x05\x96" + struct.pack("<Q", 1 << 50), "cut short after byte 11"),
        (b"\x80\x04\x95" + struct.pack("<Q", 1 << 50), "cut short after byte 11"),
        (pickle.dumps(np.zeros(2)), "names 'numpy.*_reconstruct'"),
        (pickle.dumps(np.str_("a")), "NumPy scalar is no number"),
    ],
    ids=range(11),
)
def test_anything_else_is_refused(data, message):
    with pytest.raises(MXNetError, match=f"^the file .*{message}"):
        read(data)


def test_the_number_of_opcodes_is_limited(monkeypatch):
    monkeypatch.setattr(pickles, "MAX_PICKLE_OPCODES", 10)
    with pytest.raises(MXNetError, match="more than 10 opcodes"):
        read(b"N" * 10 + b".")
