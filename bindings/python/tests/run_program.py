"""Runs a program on either package, and gives what it shows.

`run_program.py FOLDER [NAME...]` writes what MXNet shows into that folder.
A program is a file of `programs/` with a `main`, or a file of `expressions/`, which shows the value
or the error of each expression statement outside a function.
"""

import ast
import contextlib
import io
import json
import logging
import runpy
import sys
import tempfile
import warnings
import zlib
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent
PROGRAMS = {
    f"{path.parent.name}-{path.stem}": path
    for pattern in ("programs/*.py", "expressions/*.txt")
    for path in sorted(FOLDER.glob(pattern))
}


def recording_of(name):
    return FOLDER / "recorded" / f"{name}.jsonl"


def sample(*shape):
    """The same numbers for the same shape in both packages."""
    return np.random.RandomState(sum(shape)).uniform(-1, 1, shape).astype("float32")


def plain(mx, value):
    if isinstance(value, mx.nd.NDArray):
        is_numpy = isinstance(value, mx.np.ndarray)
        place = ["np", str(value.ctx)] if is_numpy else [value.stype, str(value.context)]
        return [*place, plain(mx, value.asnumpy())]
    if isinstance(value, np.ndarray):
        values = [float(f"{each:.7g}") for each in value.astype("float64").ravel()]
        return {"dtype": value.dtype.name, "shape": list(value.shape), "values": values}
    if isinstance(value, dict):
        return [[str(key), plain(mx, value[key])] for key in sorted(value, key=str)]
    if isinstance(value, list | tuple | range | mx.io.DataDesc):
        return [plain(mx, item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.dtype | slice | bytes | mx.Context):
        return str(value)
    if isinstance(value, type):
        return value.__name__
    return value if isinstance(value, int | float | str | None) else "an object"


def helpers(mx):
    """The names that a file of expressions begins with."""

    def printed(action):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            action()
        return output.getvalue()

    def warned(action):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            action()
        return any(not issubclass(each.category, DeprecationWarning) for each in caught)

    def logged(action):
        root, handler = logging.getLogger(), logging.StreamHandler(io.StringIO())
        level = root.level
        root.addHandler(handler)
        root.setLevel(logging.INFO)
        try:
            action()
        finally:
            root.removeHandler(handler)
            root.setLevel(level)
        return handler.stream.getvalue()

    def value_of(name, shape):
        return np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)

    def evaluated(*symbols, is_train=False, **shapes):
        """A graph's inputs, and its outputs for values that follow from their names."""
        graph = mx.sym.Group(list(symbols))
        executor = graph.simple_bind(mx.cpu(), **shapes)
        for name, array in executor.arg_dict.items():
            array[:] = value_of(name, array.shape)
        return sorted(graph.list_arguments()), executor.forward(is_train)

    def drawn(draws, mean, deviation):
        """The shape and type of some draws, and whether they have these moments."""
        values = draws.asnumpy() if hasattr(draws, "asnumpy") else np.asarray(draws)
        errors = np.array([values.mean(dtype=float) - mean, values.std(dtype=float) - deviation])
        return values.shape, values.dtype, bool(abs(errors).max() < 0.15 * deviation)

    tools = (sample, printed, warned, logged, value_of, evaluated, drawn)
    modules = {"mx": mx, "nd": mx.nd, "sym": mx.sym, "gluon": mx.gluon, "numpy": np}
    return {
        **modules,
        **{each.__name__: each for each in tools},
        "Path": Path,
        "__name__": "program",
    }


class Showing(ast.NodeTransformer):
    def visit_Expr(self, node):
        return ast.parse(f"_show({ast.unparse(node)!r}, lambda: ({ast.unparse(node)}))").body[0]

    def visit_FunctionDef(self, node):
        return node

    def visit_ClassDef(self, node):
        return node


def run(mx, path):
    """Pairs of a place and what was shown there."""
    shown = []

    def show(*values):
        shown.append((f"line {sys._getframe(1).f_lineno}", plain(mx, values)))

    def show_outcome(source, compute):
        try:
            shown.append((source, plain(mx, compute())))
        except Exception as error:
            kinds = [each.__name__ for each in type(error).__mro__]
            shown.append((f"{source} ({error!r:.200})", {"error": kinds}))

    np.random.seed(0)
    mx.random.seed(0)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), mx.name.NameManager():
        if path.suffix == ".py":
            runpy.run_path(str(path))["main"](mx, show, sample)
        else:
            tree = Showing().visit(ast.parse(path.read_text(encoding="utf-8")))
            exec(compile(tree, path.name, "exec"), {**helpers(mx), "_show": show_outcome})
    return shown


def record(name):
    import mxnet

    def line(value):
        if isinstance(value, dict) and "error" in value:
            value = {"error": value["error"][:1]}
        return json.dumps(value, separators=(",", ":")) + "\n"

    return "".join(line(value) for _, value in run(mxnet, PROGRAMS[name]))


if __name__ == "__main__":
    for chosen in sys.argv[2:] or PROGRAMS:
        Path(sys.argv[1], f"{chosen}.jsonl").write_text(record(chosen))
