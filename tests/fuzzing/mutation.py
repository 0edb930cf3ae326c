"""Damages a valid input in ways that get past a reader's first checks."""

import re
import struct

LONGEST = 1 << 15
_TOKEN = re.compile(rb"[\w.+-]+")
_VALUE = re.compile(rb'"[^"\n]*"|\[[^\[\]]*\]|\{[^{}]*\}|[\w.+-]+')
_NUMBER = re.compile(rb"-?\d[\d.e]*")
_EXTREMES = (0, 1, 2, -1, -2, 33, 255, 2**16, 10**6, 2**31 - 1, 2**32, 2**53, 2**63 - 1, -(2**63))
_NUMBERS = (
    *(b"%d" % number for number in _EXTREMES),
    *(b"0.5", b"-0.0", b"1e308", b"1e999", b"1e-999", b"NaN", b"Infinity", b"9" * 400, b"9" * 5000),
)
_ODDITIES = (
    *(b"", b"null", b"true", b"None", b"[]", b"{}", b"()", b'""', b"[[]]", b"[null]", b'{"": 0}'),
    *(b"007", b"+7", b"a/b", b"~1"),
    *(b'"\\ud800"', b'"\\u0000"', b"\0", b"\xff", "é٣\u2028".encode(), b"\r", b"\n", b'"', b"'"),
    *(b"&a ", b"*a", b"&a [*a]", b"<<: *a", b"? ", b"!!python/object/apply:os.abort []"),
    b"__import__('os').abort()",
)
_NESTS = (
    (b"[", b"]"),
    (b'{"a": ', b"}"),
    (b"(", b")"),
    (b"list<", b">"),
    (b"-", b""),
    (b"1+", b""),
)


def _replace(pattern, data, random, replacement):
    if not (found := list(pattern.finditer(data))):
        return data
    chosen = random.choice(found)
    return data[: chosen.start()] + replacement(chosen[0]) + data[chosen.end() :]


def _flip(data, random, other):
    at = random.randint(0, len(data))
    return data[:at] + random.randbytes(1) + data[at + 1 :]


def _cut(data, random, other):
    at = random.randint(0, len(data))
    return data[:at] + data[at + random.choice((1, 4, 8, LONGEST)) :]


def _binary_extreme(data, random, other):
    word = struct.pack("<q", random.choice(_EXTREMES))[: random.choice((4, 8))]
    at = random.randint(0, len(data)) // 4 * 4
    return data[:at] + word[:: random.choice((1, 1, -1))] + data[at + len(word) :]


def _number(data, random, other):
    return _replace(_NUMBER, data, random, lambda _: random.choice(_NUMBERS))


def _oddity(data, random, other):
    return _replace(_VALUE, data, random, lambda _: random.choice(_ODDITIES))


def _borrow(data, random, other):
    pattern = random.choice((_TOKEN, _VALUE))
    return _replace(
        pattern, data, random, lambda old: random.choice(pattern.findall(other) or [old])
    )


def _nest(data, random, other):
    (left, right), depth = random.choice(_NESTS), random.choice((1, 1, 2, 70, 300, 700, 3000))
    pattern = random.choice((_TOKEN, _VALUE))
    return _replace(pattern, data, random, lambda old: left * depth + old + right * depth)


def _lines(data, random, other):
    lines = data.split(b"\n")
    at = random.randrange(len(lines))
    lines[at : at + 1] = random.choice(([], [lines[at]] * 2, [random.choice(other.split(b"\n"))]))
    return b"\n".join(lines)


BINARY = (_flip, _cut, _binary_extreme, _binary_extreme)
TEXT = (_flip, _cut, _number, _number, _oddity, _oddity, _borrow, _borrow, _nest, _lines)


def mutated(data, random, seeds, changes):
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        data = random.choice(changes)(data, random, random.choice([data, random.choice(seeds)]))
    return data[:LONGEST]
