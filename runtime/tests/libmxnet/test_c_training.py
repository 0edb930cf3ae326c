"""Gradients, stores and the caller's own operators, through every variant of each C function."""

import contextlib
import ctypes
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p

import numpy as np
import pytest

Ints, Handles = POINTER(c_int), POINTER(c_void_p)


@contextlib.contextmanager
def recording(c):
    assert [c("autograd.set_recording", is_on=1), c("autograd.set_training", is_on=1)] == [0, 0]
    try:
        assert c("autograd.is_recording") and c("autograd.is_training")
        yield
    finally:
        previous = [c("autograd.set_recording"), c("autograd.set_training")]
    assert previous == [1, 1] and not c("autograd.is_recording") and not c("autograd.is_training")


def marked(c, values, request=1):
    array, gradient = c.array(values), c.array(np.zeros_like(values))
    assert not c("autograd.gradient_of", array=array)
    c("autograd.mark", variables=[array], requests=[request], gradients=[gradient])
    return array


def gradient(c, array):
    return c.read(c("autograd.gradient_of", array=array))


def test_gradients_are_written_or_returned(c):
    x, head = marked(c, [1, 2], request=3), c.array([10, 10])
    with recording(c):
        heads = c.apply("square", x)
    recorded = c("autograd.recorded_symbol", array=heads[0])
    assert c("attributes.get", symbol=recorded, key="op_name") == ["square", 1]
    given = {"heads": heads, "head_gradients": [head], "retain_graph": 1}
    (returned,), stypes = (each[:1] for each in c("autograd.differentiate", variables=[x], **given))
    assert (c.read(returned), stypes, c("autograd.is_fresh", array=x)) == ([20, 40], [0], 0)
    assert c("autograd.differentiate", **given) == [None, None]
    for backward in reversed(c.every("autograd.backward")):
        backward(**given)
    assert gradient(c, x) == [42, 84] and c("autograd.is_fresh", array=x)
    c("autograd.set_fresh", array=x)
    assert not c("autograd.is_fresh", array=x)
    c.refuses("retain_graph", "autograd.backward", heads=heads)


def test_an_assignment_by_indices_has_a_gradient(c):
    y, values = c.array([1, 2, 3]), marked(c, [5])
    with recording(c):
        c.apply("_scatter_set_nd", y, values, c.array([[1]], "int32"), outputs=[y], shape=(3,))
    c("autograd.backward", heads=[y])
    assert (c.read(y), gradient(c, values)) == ([1, 5, 3], [1])


@pytest.mark.parametrize(("variant", "key"), [(0, 3), (1, "w")])
def test_a_store_sums_and_updates(c, variant, key):
    def call(target, arrays, which=variant, **more):
        keys = {"keys": [key] * len(arrays), "target_keys": [key] * len(more.get("targets", ()))}
        c.every(target)[which](store=store, arrays=arrays, **keys | more)

    store, out, one = c("stores.create", kind="local"), c.array([[0], [0]]), c.array([[1], [2]])
    call("stores.broadcast", [one], targets=[out])
    assert c.read(out) == [[1], [2]]
    call("stores.push_and_pull", [one, one], targets=[out])
    assert c.read(out) == [[2], [4]]
    with pytest.raises(c.RefusedError, match="the same keys"):
        call("stores.push_and_pull", [one], targets=[out], target_keys=[key * 2])
    seen = []

    def update(name, pushed, stored, state):
        seen.append((name, state))
        c.apply("elemwise_sub", stored, pushed, outputs=[stored])

    by_number, by_name = (CFUNCTYPE(None, t, *[c_void_p] * 3)(update) for t in (c_int, c_char_p))
    c.refuses("null", "stores.set_updater", store=store)
    c.every("stores.set_updater")[variant](
        store=store, by_number=by_number, by_name=by_name, state=7
    )
    for which, expected in ((variant, [[-1], [-2]]), (variant + 2, [[-4], [-8]])):
        call("stores.push", [one] * 3)
        call("stores.pull", [out], which)
        assert c.read(out) == expected
    assert seen == [(b"w" if variant else 3, 7)] * 2
    store = c("stores.create", kind="device")
    call("stores.init", c.apply("cast_storage", one, stype="row_sparse"))
    rows = c("arrays.create", stype=1, shape=[2, 1], device_type=1)
    call("stores.pull_rows", [rows], row_ids=[c.array([1], "int64")])
    call("stores.pull", [rows])
    assert c.read(rows) == [[0], [2]]
    call("stores.pull", [rows], variant + 2)
    assert c.read(rows) == [[1], [2]]


def test_a_store_is_one_worker(c):
    store = c("stores.create", kind="device")
    targets = ("stores.kind_of", "stores.rank", "stores.worker_count", "stores.barrier")
    assert [c(target, store=store) for target in targets] == ["device", 0, 1, []]
    assert c("stores.is_worker") and not c.agreed("stores.has_other_role")
    c("stores.set_compression", store=store, **c.texts({"type": "2bit"}))
    c.refuses("odd", "stores.set_compression", store=store, **c.texts({"type": "odd"}))


class CallbackList(ctypes.Structure):
    _fields_ = (("count", c_int), ("functions", Handles), ("states", Handles))
    kept = []  # noqa: RUF012

    def fill(self, *entries):
        """Each entry is None, or a function and the types of its parameters."""
        made = [each and CFUNCTYPE(c_int, *each[1:], c_void_p)(each[0]) for each in entries]
        self.kept.append(made)
        self.count, self.states = len(made), (c_void_p * len(made))(*range(1, len(made) + 1))
        self.functions = (c_void_p * len(made))(*(ctypes.cast(each, c_void_p) for each in made))
        self.kept.append(dict(self._objects or {}))
        return True


def test_a_custom_function_has_its_own_gradient(c):
    def backward(heads, inputs, arrays, requests, is_train, state):
        c.apply("_mul_scalar", arrays[0], outputs=[arrays[2]], scalar=5)
        return (heads, inputs, requests[0], is_train, state) == (2, 1, 1, 1, 1)

    x, table, outputs = marked(c, [1]), CallbackList(), [c.array([7]), c.array([8])]
    table.fill((backward, c_int, c_int, Handles, Ints, c_int), None)
    with recording(c):
        c.refuses("null", "custom.record_function", inputs=[x], outputs=outputs)
        c("custom.record_function", inputs=[x], outputs=outputs, callbacks=ctypes.pointer(table))
    c("autograd.backward", heads=outputs[:1], head_gradients=[c.array([2])])
    assert gradient(c, x) == [10]


def test_a_custom_operator_is_a_table_of_callbacks(c):
    seen, tables = {}, [CallbackList(), CallbackList()]

    def listing(*names):
        def answer(place, _):
            place[0] = texts
            return True

        texts = (c_char_p * (len(names) + 1))(*names)
        return answer, POINTER(POINTER(c_char_p))

    def infer_shape(count, ranks, dims, _):
        for at in range(1, count):
            ranks[at], dims[at] = ranks[0], dims[0]
        return count == 4

    def infer_type(count, codes, _):
        seen["codes"] = codes[:count]
        codes[2] = codes[3] = codes[0]
        return True

    def dependencies(heads, inputs, outputs, count, needed, _):
        seen["numbers"] = heads[:1], inputs[:2], outputs[:1]
        count[0], needed[0] = 1, first
        return True

    def run(count, arrays, tags, requests, is_train, state):
        seen[state] = tags[:count], requests[0], is_train
        if state == 2:
            c.apply("elemwise_mul", *arrays[:2], outputs=[arrays[2]])
        else:
            c.apply("elemwise_mul", arrays[0], arrays[2], outputs=[arrays[4]])
        return True

    def create(context, count, shapes, ranks, dtypes, table, _):
        seen["created"] = context, [shapes[at][: ranks[at]] for at in range(count)], dtypes[0]
        table[0] = tables[1]
        return True

    @CFUNCTYPE(c_int, c_char_p, c_int, POINTER(c_char_p), POINTER(c_char_p), POINTER(CallbackList))
    def creator(name, count, keys, values, table):
        table[0] = tables[0]
        return (name, keys[:count], values[:count]) == (b"in_c", [b"k"], [b"1"])

    first, step = (c_int * 1)(0), (run, c_int, Handles, Ints, Ints, c_int)
    tables[1].fill(None, step, step)
    tables[0].fill(
        *(None, listing(b"a", b"b"), listing(b"out"), listing(b"state")),
        (infer_shape, c_int, Ints, POINTER(Ints)),
        (dependencies, Ints, Ints, Ints, Ints, POINTER(Ints)),
        (create, c_char_p, c_int, POINTER(Ints), Ints, Ints, POINTER(CallbackList)),
        (infer_type, c_int, Ints),
    )
    CallbackList.kept.append((creator, tables))
    c.refuses("null", "custom.register", name="in_c")
    c("custom.register", name="in_c", creator=creator)
    a, others = marked(c, [1, 2]), [c.array([3, 4]), c.array([0, 0])]
    with recording(c):
        heads = c.apply("Custom", a, *others, op_type="in_c", k=1)
    c("autograd.backward", heads=heads, head_gradients=[c.array([2, 2])])
    assert (c.read(*heads), gradient(c, a)) == ([3, 8], [6, 8])
    assert seen == {
        "numbers": ([0], [1, 2], [3]),
        "codes": [0, 0, -1, -1],
        "created": (b"cpu(0)", [[2], [2]], 0),
        2: ([0, 0, 1, 4], 1, 1),
        3: ([3, 0, 0, 1, 2, 2, 4], 1, 1),
    }
    with pytest.raises(c.RefusedError, match="could not be made"):
        c.apply("Custom", a, *others, op_type="in_c", k=2)
