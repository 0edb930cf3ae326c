from datetime import UTC, datetime

import numpy as np

from combined_runtime.abi.failure import Failure

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
ORIGIN = (0, None)


class Bag:
    size, old = 2, 0

    def __init__(self):
        self.tags = ["a"]

    def __iter__(self):
        return iter([1, None])

    def stamp(self, at):
        return at

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        return True


class Sack(Bag):
    pass


def echo(value):
    return value


def visit(visitor, sample):
    return visitor((sample, EPOCH), np.ones((1, 2)))


def knot():
    raise Failure("stuck", kind="knotted", line=3, cells=[[1, 0]], by={"a": (None, None, {}, [4])})
