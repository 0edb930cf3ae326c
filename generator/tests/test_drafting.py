"""What `mxloom draft` makes of each way in which Python code states its types."""

import importlib
import itertools
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import yaml

from mxloom_generator import pipeline
from mxloom_generator.drafting import DraftError, draft

ORCHARD = Path(__file__).parents[2] / "tests" / "wrapped_library" / "site"
HEADER = """\
from __future__ import annotations
import collections, dataclasses, datetime, decimal, enum, os, pathlib, typing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import *
from typing import overload
import numpy as np
"""
_numbers = itertools.count()


@pytest.fixture
def drafted(tmp_path, monkeypatch):
    """Drafts a package of these files, and returns the spec with what was left out."""
    monkeypatch.syspath_prepend(tmp_path)

    def make(source, **others):
        name = f"sample{next(_numbers)}"
        for file, text in {"__init__.py": source, **others}.items():
            (path := tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(HEADER + textwrap.dedent(text))
        importlib.invalidate_caches()
        made = draft([name], "sample")
        reasons = {path.removeprefix(f"{name}."): why for path, why in made.left_out.items()}
        return yaml.safe_load(made.text.replace(f"{name}.", "")), reasons

    return make


PARAMETERS = {
    "x: int": "int",
    "x: float = 2": "float = 2",
    "x: Optional[str] = 'a'": 'string? = "a"',
    "x: int | None": "int?",
    "x: Annotated[int, 'doc'] = 10**20": "int?",
    "x: 'list[bytes]'": "list<bytes>",
    "x: Mapping[str, Sequence[float]] = {}": "map<string, list<float>>?",
    "x: str | os.PathLike[str]": "path",
    "x: pathlib.Path": {"type": "path", "passed_as": "pathlib.Path"},
    "x: set[int]": {"type": "list<int>", "passed_as": "builtins.set"},
    "x: decimal.Decimal": {"type": "string", "passed_as": "decimal.Decimal"},
    "x: int | complex": "int",
    "x: Literal['<', '>']": {"type": "string", "examples": ["<", ">"]},
    "x: Literal[1, 2]": "int",
    "x: tuple[int, str]": "tuple<int, string>",
    "x: datetime.datetime": "timestamp",
    "x: np.typing.ArrayLike": "array",
    "x: np.typing.NDArray[np.float32]": "array<float32>",
    "x: np.ndarray[tuple[int, int], np.dtype[np.int64]]": "array<int64, 2>",
    "x=0.5": "float = 0.5",
    "x=float('inf')": "float = .inf",
    "x='1e3'": 'string = "1e3"',
    "x=None": "any?",
    "x": "any",
    "*x: str": {"type": "list<string>", "variadic": True},
    "**x: int": {"type": "map<string, int>", "keywords": True},
}
RESULTS = {
    "-> None: ...": None,
    "-> Iterator[str]: ...": "iterator<string>",
    "-> list[Iterator[int]]: ...": "list<list<int>>",
    "-> int | float: ...": "float",
    "-> np.float32: ...": "float",
    "-> frozenset[str]: ...": "list<string>",
    "-> ContextManager[int]: ...": "context<int>",
    ": print()": None,
    ": return len('a')": "any",
    ": yield 1": "iterator<any>",
}


def test_hints_become_types(drafted):
    source = [f"def take{n}({each}): ..." for n, each in enumerate(PARAMETERS)]
    source += [f"def give{n}(){each}" for n, each in enumerate(RESULTS)]
    functions = drafted("\n".join(source))[0]["functions"]
    taken = [functions[f"take{n}"]["params"]["x"] for n in range(len(PARAMETERS))]
    given = [functions[f"give{n}"].get("returns") for n in range(len(RESULTS))]
    assert dict(zip(PARAMETERS, taken, strict=True)) == PARAMETERS
    assert dict(zip(RESULTS, given, strict=True)) == RESULTS


def test_docstrings_give_types_and_examples(drafted):
    spec, _ = drafted('''
        def numpy_style(rows, mode="fast", limit=None):
            """Sums it up.

            Parameters
            ----------
            rows : {array-like, sparse matrix} of shape (n, m)
            mode : {'fast', 'exact'}, default='fast'
            limit : int, optional

            Returns
            -------
            names : list of str
            """
            return rows
        def google_style(text):
            """Reads it.

            Args:
                text (str): A version.

            >>> google_style("1.2.3"), google_style("/etc/passwd")
            """
            return text
        def sphinx_style(flag):
            """:param bool flag: Whether.
            :rtype: int
            """
            return flag
    ''')
    functions = spec["functions"]
    assert functions["numpy_style"]["params"] == {
        "rows": "array",
        "mode": 'Mode = "fast"',
        "limit": "int?",
    }
    assert functions["numpy_style"]["returns"] == "list<string>"
    assert spec["enums"]["Mode"]["values"] == ["fast", "exact"]
    text = {"type": "string", "examples": ["1.2.3"], "doc": "A version."}
    assert functions["google_style"]["params"] == {"text": text}
    assert functions["sphinx_style"]["params"]["flag"]["type"] == "bool"


def test_stubs_overloads_and_re_exports(drafted):
    spec, _ = drafted(
        "from ._inner import *\nfrom . import extra\n__all__ = ['Hash', 'scale', 'extra']",
        **{
            "_inner.py": "def scale(x, by=2): ...\nclass Hash:\n    def update(self, data): ...",
            "_inner.pyi": """
                Number: TypeAlias = int | float
                @overload
                def scale(x: Number) -> float: ...
                @overload
                def scale(x: str, by: int = ...) -> str: ...
                class _Base:
                    def update(self, data: bytes) -> Self: ...
                class Hash(_Base): ...
            """,
            "extra.py": "def scale(): print()",
        },
    )
    scale = spec["functions"]["scale"]
    assert scale["runtime"] == "scale" and scale["params"]["by"] == "int = 2"
    assert spec["unions"][scale["params"]["x"]]["of"] == ["int", "float", "string"]
    update = spec["objects"]["Hash"]["methods"]["update"]
    assert (update["params"], update["returns"]) == ({"data": "bytes"}, "Hash")
    assert spec["functions"]["extra_scale"]["spelled"] == "scale"


def test_a_signature_in_a_docstring(drafted):
    spec, _ = drafted('''
        def typed(*args, **kwargs):
            """typed(text: str, limit: int = 3) -> list[str]"""
        def bracketed(*args):
            """bracketed(key[, value[, more]]) -> boolean"""
    ''')
    typed, bracketed = spec["functions"]["typed"], spec["functions"]["bracketed"]
    assert typed["params"] == {"text": "string", "limit": "int = 3"}
    assert (list(bracketed["params"]), bracketed["returns"]) == (["key", "value", "more"], "bool")


def test_classes(drafted):
    spec, _ = drafted("""
        LIMIT = 3
        class BadError(KeyError): ...
        class WorseError(BadError): ...
        @dataclasses.dataclass
        class Node:
            children: list[Node]
        class Sized(Protocol):
            def area(self) -> float: ...
        class Figure:
            def __init__(self, side: int):
                self.side = side
            def __len__(self): return 1
            def __iter__(self) -> Iterator[int]: ...
            def __enter__(self): return self
            def __exit__(self, *_): ...
            def area(self) -> float: ...
        class Square(Figure):
            def area(self) -> float: ...
        def total(shapes: list[Sized]) -> float: ...
    """)
    assert [each["parent"] for each in spec["errors"].values()] == ["key", "bad"]
    assert spec["constants"]["LIMIT"]["type"] == "int"
    assert spec["records"]["Node"]["fields"] == {"children": "list<Node>"}
    shape, square = spec["objects"]["Figure"], spec["objects"]["Square"]
    assert shape["properties"]["side"]["type"] == "int" and shape["implements"] == ["Sized"]
    results = {each["runtime"]: each["returns"] for each in shape["methods"].values()}
    assert results == {
        "__len__": "int",
        "__iter__": "iterator<int>",
        "__enter__": "context<Figure>",
    }
    assert list(spec["interfaces"]["Sized"]["methods"]) == ["area"]
    assert square["extends"] == "Figure" and "methods" not in square


def test_a_result_is_typed_only_if_each_subclass_extends_its_class(drafted):
    spec, _ = drafted("""
        __all__ = ["Both", "first", "second"]
        class First: ...
        class Second: ...
        class Both(First, Second): ...
        def first() -> First: ...
        def second() -> Second: ...
        def take(value: Second): ...
        __all__ += ["take"]
    """)
    assert spec["objects"]["Both"]["extends"] == "First"
    assert [spec["functions"][name]["returns"] for name in ("first", "second")] == ["First", "any"]


def test_what_cannot_be_expressed_is_listed_with_the_reason(drafted):
    spec, reasons = drafted("""
        def kept(a: int, b: complex = 1j, **rest) -> int: ...
        def needs(z: complex) -> int: ...
        def gives() -> Callable[[], int]: ...
        async def later() -> int: ...
        def unknown(x: Missing): ...
    """)
    assert list(spec["functions"]) == ["kept"]
    assert reasons == {
        "kept(b)": "the spec has no type for complex",
        "kept(rest)": "nothing says which keywords it takes",
        "needs": "its parameter 'z': the spec has no type for complex",
        "gives": "its result: a function cannot be a result",
        "later": "it is asynchronous",
        "unknown": "its parameter 'x': the type Missing is unknown",
    }


def test_names_that_a_language_refuses_are_changed(drafted):
    spec, reasons = drafted("""
        class String:
            def dispose(self, X: int, x: int, größe: int = 1) -> None: ...
        class Sample: ...
        class FileError(Exception): ...
        def make_it(): print()
        def makeIt(): print()
    """)
    assert reasons == {}
    assert {each["runtime"] for each in spec["objects"].values()} == {"String", "Sample"}
    assert len(spec["functions"]) == 2 and len(spec["errors"]) == 1


@pytest.mark.parametrize(
    "package",
    [
        "zlib",
        "packaging.version",
        *(
            pytest.param(name, marks=pytest.mark.exhaustive)
            for name in ("difflib", "fractions", "heapq", "jinja2", "packaging", "yaml")
        ),
    ],
)
def test_the_draft_of_a_real_package_generates(package, tmp_path):
    (tmp_path / "library.yaml").write_text(draft([package]).text)
    assert "bindings/library.json" in pipeline.render_spec(tmp_path)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("no_such_package", "there is no package 'no_such_package' to import"),
        ("scikit-learn", "not a name that Python can import"),
        ("json.lods", "did you mean 'loads'"),
        ("math.pi", "is no module, class or function"),
    ],
)
def test_a_wrong_name_is_explained(path, message):
    with pytest.raises(DraftError, match=message):
        draft([path])


def test_the_command_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ORCHARD))
    command = [sys.executable, "-m", "mxloom_cli", "draft", "orchard"]
    subprocess.run(command, cwd=tmp_path, check=True)
    (tmp_path / "spec" / "library.yaml").write_text("edited")
    again = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert again.returncode == 1 and "overwrites nothing" in again.stderr
    assert (tmp_path / "spec" / "library.yaml").read_text() == "edited"
