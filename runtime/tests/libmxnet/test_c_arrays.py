"""Arrays, their files and their operators, through every variant of each C function."""

import ctypes
import os
import re
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx

GRID = [[0, 1, 2], [3, 4, 5]]


def test_every_function_is_called_here(c):
    sources = "".join(file.read_text() for file in Path(__file__).parent.glob("*.py"))
    assert c.variants.keys() - set(re.findall(r'"(\w+\.\w+)"', sources)) == set()


def test_a_new_array_describes_itself(c):
    for create in c.every("arrays.create"):
        array = create(shape=[2, 3], device_type=3, device_id=1, dtype=1, stype=2)
        assert c("arrays.unsigned_shape", array=array) == [2, 3]
        for shape_of in c.every("arrays.shape_of"):
            rank, shape = shape_of(array=array)
            assert shape[:rank] == [2, 3]
        assert c("arrays.context_of", array=array) == [3, 1]
        assert c("arrays.dtype_of", array=array) == ("dtype" in create.parameters)
        assert c("arrays.stype_of", array=array) == 2 * ("stype" in create.parameters)
    for kind in (1, 5):
        array = c("arrays.create", shape=[1], device_type=kind)
        assert c("arrays.context_of", array=array) == [kind, 0]
    good = {"shape": [1], "device_type": 1}
    for name, code in [("device_type", 4), ("device_id", -1), ("dtype", 8), ("stype", -1)]:
        c.refuses(f" {code}", "arrays.create", **{**good, name: code})


def test_an_unset_array_has_nothing_until_it_is_a_result(c):
    array = c("arrays.create_unset")
    targets = ("arrays.unsigned_shape", "arrays.dtype_of", "arrays.stype_of", "arrays.context_of")
    assert [c(target, array=array) for target in targets] == [[], -1, -1, [0, 0]]
    assert c("arrays.shape_of", array=array)[0] == 0 and not c("arrays.data_address", array=array)
    with pytest.raises(c.RefusedError, match="never set"):
        c.apply("exp", array)
    c.apply("negative", c.array([1, 2]), outputs=[array])
    assert c.read(array) == [-1, -2]


def test_views_share_their_memory(c):
    array = c.array(GRID)
    views = [
        *((f(array=array, start=1, stop=2), [[3, 9, 5]]) for f in c.every("arrays.rows")),
        *((f(array=array, index=1), [3, 9, 5]) for f in c.every("arrays.row")),
        (c("arrays.reshape", array=array, shape=[5]), [0, 1, 2, 3, 9]),
        (c("arrays.reshape", array=array, shape=[0, -1]), [[0, 1, 2], [3, 9, 5]]),
        (
            c("arrays.reshape_front", array=array, shape=[-1, 1, 0], reverse=True),
            [[[0, 1, 2]], [[3, 9, 5]]],
        ),
        (c("arrays.share", array=array), [[0, 1, 2], [3, 9, 5]]),
        (c("autograd.detach", array=array), [[0, 1, 2], [3, 9, 5]]),
    ]
    ctypes.c_float.from_address(c("arrays.data_address", array=array) + 16).value = 9
    c.agreed("arrays.wait", array=array)
    c("arrays.wait_for_all")
    assert [c.read(view) for view, _ in views] == [expected for _, expected in views]
    assert c.read(c("arrays.row", array=c.array([7, 8]), index=0)) == [7]
    assert c.read(c("arrays.rows", array=array, start=2, stop=2)) == []
    for start, stop in [(-1, 1), (2, 1), (0, 3)]:
        c.refuses("has no rows", "arrays.rows", array=array, start=start, stop=stop)
    c.refuses("does not have 5", "arrays.copy_in", array=array, data=np.zeros(6), size=5)
    c.refuses("null", "arrays.copy_out", array=array, size=6)
    c.refuses("no handle of the kind Array", "arrays.wait", array=c.variable("x"))


@pytest.mark.parametrize(
    ("stype", "parts", "dense"),
    [
        (1, {-1: [[1, 2, 3]], 0: [1]}, [[0, 0, 0], [1, 2, 3]]),
        (2, {-1: [1, 2], 0: [0, 1, 2], 1: [2, 0]}, [[0, 0, 1], [2, 0, 0]]),
    ],
)
def test_a_sparse_array_is_filled_part_by_part(c, stype, parts, dense):
    array = c("arrays.create", stype=stype, shape=[2, 3], device_type=1)
    for part, values in parts.items():
        source = c.array(values, "int64" if part >= 0 else "float32")
        c("sparse_parts.copy_part", target=array, source=source, part=part)
    c("sparse_parts.check_format", array=array, in_full=True)
    assert c.read(array) == dense and c("sparse_parts.index_dtype", array=array) == 6
    indices_of, values_of = c.every("sparse_parts.part_of")
    assert c.read(values_of(array=array)) == parts[-1]
    assert c.read(indices_of(array=array, part=stype - 1)) == parts[stype - 1]
    doubled = c.array(np.multiply(parts[-1], 2))
    c("sparse_parts.copy_part", target=array, source=doubled, part=-1)
    c("sparse_parts.copy_part", target=(copy := c.array(parts[-1])), source=array, part=-1)
    assert c.read(copy) == c.read(doubled)
    c.refuses("has no part 2", "sparse_parts.index_dtype", array=array, part=2)
    c.refuses("no dense memory", "arrays.data_address", array=array)


def test_files_are_those_of_the_bindings(c, tmp_path):
    path, arrays = tmp_path / "a.params", [c.array(GRID), c.array([7], "int8")]
    for names in (["a", "b"], None):
        c("array_files.save", path=str(path), arrays=arrays, names=names)
        assert list(mx.nd.load(str(path)))[1] == ("b" if names else 7)
        data = path.read_bytes()
        for loaded, found in (
            c("array_files.load", path=str(path)),
            c("array_files.load_bytes", data=data),
        ):
            assert list(map(c.read, loaded)) == [GRID, [7]] and found == (names or [])
        listed, count = c("predictors.load_list", data=data)
        name, values, shape = c("predictors.list_item", arrays=listed, index=1)
        assert (count, name, values[0], shape) == (2, "b" if names else "", 7, [1])
        c.refuses("no array 2", "predictors.list_item", arrays=listed, index=2)
    c.refuses("null", "array_files.save", path=str(path), arrays=arrays, names=["a", None])
    record = c("array_files.to_record", array=arrays[0])
    assert record in data and c.read(c("array_files.from_record", data=record)) == GRID


def test_records_are_written_and_found_again(c, tmp_path):
    path, offsets = str(tmp_path / "a.rec"), []
    writer = c("records.open_writer", path=path)
    for data in (b"a\0b", b"second"):
        offsets.append(c.agreed("records.tell", records=writer))
        c("records.write", records=writer, data=data)
    assert c.library.MXRecordIOWriterFree(ctypes.c_void_p(writer)) == 0 and offsets == [0, 12]
    reader = c("records.open_reader", path=path)
    c("records.seek", records=reader, offset=12)
    assert [c("records.read", records=reader) for _ in range(2)] == [b"second", None]


def test_memory_is_exchanged_without_a_copy_or_through_a_descriptor(c):
    array = c.array(GRID, "int32")
    taken = [
        take(tensor=c("exchange.to_dlpack", array=array), is_transient=True)
        for take in c.every("exchange.from_dlpack")
    ]
    c("exchange.delete_dlpack", tensor=c("exchange.to_dlpack", array=array))
    c("exchange.delete_dlpack")
    c.refuses("null", "exchange.from_dlpack")
    process, descriptor = c("exchange.to_shared_memory", array=array)
    c.apply("negative", array, outputs=[array])
    assert list(map(c.read, taken)) == [np.negative(GRID).tolist()] * 2 and process == os.getpid()
    for take in c.every("exchange.from_shared_memory"):
        copy = take(descriptor=os.dup(descriptor), shape=[2, 3], dtype=4)
        assert c.read(copy) == GRID and c("arrays.context_of", array=copy) == [5, 0]
    larger = {"descriptor": os.dup(descriptor), "shape": [7]}
    c.refuses("24 bytes, not 28", "exchange.from_shared_memory", **larger)


def test_the_operators_describe_themselves(c):
    names, operators = c.agreed("operators.all_names"), c("operators.all_operators")
    assert {"Convolution", "Custom", "_foreach", "_copyto", "_plus"} <= set(names)
    assert len(set(operators)) == len(operators) == len(c.agreed("operators.all_operators"))
    assert c("operators.name_of", operator=c("operators.find", name="_plus")) == "elemwise_add"
    counts = {
        "Concat": "num_args",
        "add_n": "num_args",
        "_cond": "num_args",
        "Custom": "",
        "exp": "",
    }
    for name, setting in counts.items():
        operator = c("operators.find", name=name)
        *described, count, result = c("operators.describe_with_count", operator=operator)
        assert (described[0], count, result) == (name, setting, "") and name in described[1]
        assert c("operators.describe", operator=operator) == [*described, ""]
    _, _, names, types, _, _ = c("operators.describe", operator=c("operators.find", name="clip"))
    assert names == ["data", "a_min", "a_max"] and types[0] == "NDArray-or-Symbol"
    reset = c("operators.describe", operator=c("operators.find", name="reset_arrays"))
    assert reset[2:4] == [["data", "num_arrays"], ["NDArray[]", "string"]]
    assert c("operators.legacy_functions") == []
    c.refuses("no operator 'absent'", "operators.find", name="absent")


def test_an_operator_gives_new_arrays_or_fills_the_callers(c):
    grid, out = c.array(GRID), c.array([0, 0], "int32")
    assert c.read(*c.apply("Concat", grid, grid, dim=0)) == GRID * 2
    assert list(map(c.read, c.apply("split", out, num_outputs=2, axis=0))) == [[0], [0]]
    assert c.apply("_ones", outputs=[out], shape=()) == [out] and c.read(out) == [1, 1]
    (made,) = c.apply("_ones", shape=(1,), ctx="cpu(2)")
    assert c("arrays.context_of", array=made) == [1, 2]
    cast = {"operator": c("operators.find", name="cast_storage"), **c.texts({"stype": "csr"})}
    (sparse,), stypes = c("imperative.invoke_with_stypes", inputs=[grid], **cast)
    assert stypes[0] == 2 and c.read(sparse) == GRID
    for cause, name, inputs, more in [
        ("no context", "_ones", [], {"shape": (1,), "ctx": "cpu(x)"}),
        ("no context", "_ones", [], {"shape": (1,), "ctx": "tpu(0)"}),
        ("takes 1 inputs", "exp", [grid, grid], {}),
        ("null pointer", "exp", [grid], {"outputs": [None]}),
        ("_copyto: it takes 1 inputs", "_copyto", [], {}),
        ("needs an output", "_set_value", [], {"src": 1}),
        ("setting 'src'", "_set_value", [], {}),
        ("1 outputs, but 2", "_copyto", [grid], {"outputs": [grid, grid]}),
    ]:
        with pytest.raises(c.RefusedError, match=cause):
            c.apply(name, *inputs, **more)


def test_the_functions_that_front_ends_call_as_operators(c, tmp_path):
    out, other = c.array(GRID), c.array(GRID)
    assert c.read(*c.apply("_copyto", out)) == GRID
    assert c.read(*c.apply("_set_value", outputs=[out], src=2)) == [[2] * 3] * 2
    assert c.read(*c.apply("_onehot_encode", c.array([2, 0]), out)) == [[0, 0, 1], [1, 0, 0]]
    assert c.apply("reset_arrays", out, other, num_arrays=2) == []
    assert c.read(out) == c.read(other) == [[0] * 3] * 2
    (zeros,) = c.apply("_zeros_without_dtype", shape=(2,), ctx="cpu(1)")
    assert c.read(zeros) == [0, 0] and c("arrays.dtype_of", array=zeros) == 0
    assert c("arrays.context_of", array=zeros) == [1, 1]
    data = b"P6 2 1 255 " + bytes([1, 2, 3, 40, 50, 60])
    (path := tmp_path / "a.ppm").write_bytes(data)
    (image,) = c.apply("_cvimread", filename=path)
    assert c.read(image) == [[[1, 2, 3], [40, 50, 60]]]
    decoded = c.apply("_cvimdecode", c.array(list(data), "uint8"), to_rgb=False)
    assert c.read(*decoded) == [[[3, 2, 1], [60, 50, 40]]]
    resized = mx.image.imresize(mx.image.imread(str(path)), 5, 2)
    assert c.read(*c.apply("_cvimresize", image, w=5, h=2)) == resized.asnumpy().tolist()
    framed = c.apply("_cvcopyMakeBorder", image, top=0, bot=0, left=1, right=0)
    assert c.read(*framed) == [[[0, 0, 0], [1, 2, 3], [40, 50, 60]]]


def test_packed_functions_take_tagged_words(c):
    def call(name, *tagged):
        words, kinds = zip(*tagged, strict=True)
        return c("packed.call", function=c("packed.find", name=name), words=words, kinds=kinds)

    def text(value):
        return ctypes.cast(value, ctypes.c_void_p).value, 11

    assert "_npi.zeros" in c("packed.all_names") and not c("packed.find", name="absent")
    shape = call("_ADT", call("_Integer", (1, 0)), (2, 0))
    zeros, kind = call("_npi.zeros", shape, text(b"int8"), text(b"cpu(1)"))
    assert (c.read(zeros), kind, c("arrays.dtype_of", array=zeros)) == ([[0, 0]], 14, 5)
    assert c("arrays.dtype_of", array=call("_npi.zeros", shape, (0, 4), (0, 4))[0]) == 0
    grid, column = (c.array(GRID), 14), (c.array([[1], [1], [1]]), 14)
    assert c.read(call("_npi.tensordot", grid, column, (1, 0))[0]) == [[3], [12]]
    axes = call("_ADT", call("_ADT", (1, 0)), call("_ADT", (0, 0)))
    assert c.read(call("_npi.tensordot", grid, column, axes)[0]) == [[3], [12]]
    for cause, arguments in [
        ("two arrays", [grid, (1, 0), (1, 0)]),
        ("or a pair", [grid, column, call("_ADT", (1, 0))]),
        ("missing", [grid]),
        ("null string", [(0, 11)]),
    ]:
        with pytest.raises(c.RefusedError, match=cause):
            call("_npi.tensordot", *arguments)


def test_an_iterator_gives_its_batches(c, tmp_path):
    kinds = {c("iterators.describe", kind=k)[0]: k for k in c("iterators.all_kinds")}
    _, _, names, types, _ = c("iterators.describe", kind=kinds["CSVIter"])
    described = dict(zip(names, types, strict=True))
    assert described["data_csv"].endswith("required") and described["label_csv"].endswith(
        "optional"
    )
    assert "path_imgrec" in c("iterators.describe", kind=kinds["ImageRecordIter_v1"])[2]
    (path := tmp_path / "a.csv").write_text("1\n2\n3\n")
    settings = {"data_csv": path, "label_csv": path, "data_shape": (1,), "batch_size": 2, "odd": 1}
    iterator = {"iterator": c("iterators.create", kind=kinds["CSVIter"], **c.texts(settings))}
    c.refuses("at no batch", "iterators.data", **iterator)
    seen = []
    while c("iterators.advance", **iterator):
        arrays = [c.read(c(target, **iterator)) for target in ("iterators.data", "iterators.label")]
        assert np.array_equal(*map(np.ravel, arrays))
        seen += [(arrays[0], c("iterators.padding", **iterator), c("iterators.index", **iterator))]
    assert seen == [([[1], [2]], 0, [0, 1]), ([[3], [1]], 1, [2, 0])]
    c("iterators.reset", **iterator)
    assert c("iterators.advance", **iterator)


def test_the_settings_of_the_process(c):
    assert c("process.version") == 10901 and c("process.gpu_count") == mx.num_gpus()
    table, count = c("process.features")
    rows = np.frombuffer(ctypes.string_at(table, 16 * count), "u8,?,V7")
    features = {ctypes.string_at(int(name)).decode(): is_on for name, is_on, _ in rows}
    assert not features["PROFILER"] and "CUDA" in features
    draws = []
    for seed in c.every("process.seed"):
        seed(value=5)
        draws.append(c.read(*c.apply("_random_uniform", shape=(2,))))
    assert draws[0] == draws[1]
    assert [c("process.set_bulk_size", size=size) for size in (7, 0)] == [0, 7]
    c.agreed("process.accept_hint")
    c("process.empty_cache", device_type=1)
    for target in ("process.gpu_memory", "process.gpu_memory_in_mib"):
        c.refuses(r"gpu\(99\)", target, device_id=99)
    for value in ("a", None):
        c("process.set_variable", name="MXLOOM_UNUSED", value=value)
        assert c("process.get_variable", name="MXLOOM_UNUSED") == value
    c.refuses("name of a variable", "process.set_variable", name="a=b")


def test_numpy_shapes_are_off_or_for_a_thread_or_for_all(c):
    ranks = []
    for previous, mode in [(0, 1), (1, 2), (2, 0)]:
        assert c("process.set_numpy_shapes", mode=mode) == previous
        assert c("process.numpy_shapes") == mode
        row = c("arrays.row", array=c.array([7]), index=0)
        ranks += [c("arrays.shape_of", array=a)[0] for a in (row, c("arrays.create_unset"))]
    assert ranks == [0, -1, 0, -1, 1, 0]
    c.refuses("not 3", "process.set_numpy_shapes", mode=3)
