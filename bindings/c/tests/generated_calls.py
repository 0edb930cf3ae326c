"""generated_calls.py SEED COUNT: random calls of every function, through the bare ABI.

Most arguments have their parameter's type, with shapes and indices at and beyond their limits.
The others have any type, or are malformed. It prints the calls that gave no clear answer.
"""

import os
import random
import signal
import sys
import tempfile
import warnings
from collections import Counter, defaultdict

import numpy as np

import mxloom as mx
from mxloom._support import calls, library, values
from mxloom._support.objects import Object
from mxloom._support.values import VALUE
from mxloom_runtime.abi import types as t
from mxloom_runtime.abi.callbacks import Callback
from mxloom_runtime.abi.catalog import catalog

SMALL = [-2, -1, 0, 0, 1, 1, 1, 2, 2, 3, 4, 7]
VAST = [2**62, 2**63 - 1, -(2**63)]
REALS = [0.0, 0.5, 1.0, 2.0, -1.0, 1e-30, 1e30, float("nan"), float("inf")]
WORDS = ["", "a", "data", "sgd", "acc", "local", "relu", "float32", "é\0", "(", "{}"]
DTYPES = [*["float32"] * 8, "float64", "float16", "uint8", "int8", "int32", "int64"]
MOST_OF_A_CLASS = 20
draw = random.Random()
made = defaultdict(list)


class Raw(bytes):
    """A tagged value, as it is."""


class SplicingEncoder(values.Encoder):
    def _encode(self, value, depth):
        return value if isinstance(value, Raw) else super()._encode(value, depth)


class TooSlowError(Exception):
    pass


lasting = values.Encoder()
ENDLESS = np.zeros((2, 3), np.int64)
ENDLESS[:] = (values.LIST, 2, ENDLESS.ctypes.data)
MALFORMED = [
    Raw(VALUE.pack(*fields))
    for fields in [
        *((tag, 0, 0, 0) for tag in (-1, 9, 10, 11, 12, 13, 2**31 - 1)),
        *((tag, 0, size, 0) for tag in (5, 6, 7, 8, 10, 12) for size in (-(2**63), -1, 2, 2**62)),
        *((values.OBJECT, 0, 0, handle) for handle in (mx.nd.ones(1)._handle, -1)),
        *((values.STRING, 0, 2, lasting.address(text)) for text in (b"\xff\xfe", b"a\xc3")),
        *((tag, 0, size, ENDLESS.ctypes.data) for tag, size in ((7, 2), (8, 1), (10, 2), (12, 2))),
        *(
            (values.ARRAY, element, 2, lasting.address(lasting.pack([shape, b"1234"])))
            for element, shape in [(8, [1]), (-1, [1]), (0, [2]), (0, [-1, -1]), (0, [1] * 99)]
        ),
    ]
]


def integer():
    return draw.choice(SMALL if draw.random() < 0.95 else VAST)


def host_array():
    shape = [draw.choice([0, *[1, 2, 2, 3, 4] * 4]) for _ in range(draw.choice([1, 1, 2, 2, 3, 4]))]
    pool = SMALL if draw.random() < 0.8 else SMALL + VAST + REALS
    elements = np.array(draw.choices(pool, k=int(np.prod(shape))), float)
    return elements.reshape(shape).astype(draw.choice(DTYPES))


def instance_of(name):
    if name == "NDArray" and (not made[name] or draw.random() < 0.7):
        elements = host_array()
        made[name][:1] = [mx.nd.array(elements, dtype=elements.dtype)]
    if name == "Symbol" and draw.random() < 0.3:
        return mx.sym.var(draw.choice(WORDS[1:3]))
    # Operands that are the same array fit each other.
    return draw.choice([made[name][0], draw.choice(made[name])]) if made[name] else None


def several(make):
    return [make() for _ in range(draw.choice([0, 1, 1, 2, 2, 3, 4]))]


def anything():
    kinds = [t.BOOL, t.INT, t.FLOAT, t.STRING, t.BYTES, t.ARRAY, t.SHAPE]
    return value_of(draw.choice([*kinds, draw.choice(list(catalog.types.values()))]))


def value_of(kind):
    if (chance := draw.random()) < 0.03:
        return draw.choice(MALFORMED) if chance < 0.015 else anything()
    match kind := kind.resolved():
        case t.Optional():
            return value_of(kind.item) if chance < 0.7 else None
        case t.List():
            return several(lambda: value_of(kind.item))
        case t.Map():
            keys = several(lambda: draw.choice([*WORDS, 0]))
            return {key: value_of(kind.value) for key in keys}
        case t.Enum():
            return draw.choice(kind.values)
        case t.Union():
            return value_of(draw.choice(kind.alternatives))
        case t.Record():
            return [value_of(field.type) for field in kind.fields]
        case t.Object():
            return instance_of(kind.name)
        case Callback():
            return lambda *_: anything() if chance < 0.3 else value_of(kind.returns or t.INT)
    makers = {
        t.BOOL: lambda: chance < 0.5,
        t.INT: integer,
        t.FLOAT: lambda: draw.choice(REALS),
        t.BYTES: lambda: draw.randbytes(draw.randrange(30)),
        t.ARRAY: host_array,
        t.ANY: anything,
    }
    return makers.get(kind, lambda: draw.choice(WORDS))()


def arguments_for(export):
    arguments = [
        value_of(param.type)
        if param.default is t.REQUIRED or draw.random() < 0.3
        else values.REQUIRED
        for param in export.params
    ]
    if export.role in ("method", "getter", "setter"):
        name = export.key.partition(".")[0]
        return [value_of(catalog.types[name]), *arguments]
    return [None if draw.random() < 0.9 else anything()] * export.extensible + arguments


def remember(result):
    if isinstance(result, Object):
        for cls in type(result).__mro__:
            made[cls.__name__].append(result)
            if len(made[cls.__name__]) > MOST_OF_A_CLASS:
                made[cls.__name__].pop(draw.randrange(MOST_OF_A_CLASS))


def outcome_of(export):
    encoder, result, arguments = SplicingEncoder(), calls._Result(), arguments_for(export)
    packed = encoder.pack(arguments)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    try:
        status = library.call(None, export.key.encode(), packed, len(arguments), result)
        remember(calls._finish(status, result))
    except TooSlowError:
        return "stopped"
    except mx.MXNetError as error:
        if "internal error" not in str(error) and not isinstance(error, mx.base.LibraryError):
            return "refused"
        print(export.key, *str(error).splitlines()[-4:], sep="\n  ")
        return "unclear"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return "answered"


def stop(number, frame):
    """Such as 2**62 epochs are no error."""
    raise TooSlowError


def main(seed, count):
    draw.seed(seed)
    mx.random.seed(seed)
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, stop)
    exports = [each for each in catalog.exports.values() if each.key != "base.set_log_handler"]
    outcomes = Counter(outcome_of(draw.choice(exports)) for _ in range(count))
    print(dict(outcomes))
    return bool(outcomes["unclear"]) or min(outcomes["answered"], outcomes["refused"]) < count / 10


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
        os.chdir(folder)
        # The calls include those that download models and delete them.
        os.environ.update(MXNET_HOME=folder, MXNET_GLUON_REPO="nowhere:")
        sys.exit(main(*map(int, sys.argv[1:])))
