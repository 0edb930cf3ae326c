from pathlib import Path

import pytest

from mxloom_generator.loader import load_library
from mxloom_generator.pipeline import render_spec
from mxloom_generator.problems import SpecError

HEADER = "library: {name: tiny, doc: Small., version: 1.0.0}\n"
FUNCTION = """\
functions:
  greet:
    doc: Greets.
    runtime: code.anything
    params:
      {}
"""
CLASS = """\
objects:
  Jar:
    doc: Holds things.
    runtime: code.Jar
    {}
"""
CODE = """\
def anything(**arguments): ...
def greet(name, loud=False): ...

class Vessel:
    def empty(self): ...

class Jar(Vessel):
    def __init__(self, size):
        self.size = size

    @property
    def full(self): ...

    def fill(self, from_): ...
"""


@pytest.fixture
def spec(tmp_path):
    """Writes a spec's files, and gives its folder."""
    package = tmp_path / "runtime" / "tiny_runtime"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "code.py").write_text(CODE)
    (tmp_path / "spec").mkdir()

    def write(topic="", **others):
        for name, text in {"library": HEADER, "topic": topic, **others}.items():
            content = text if isinstance(text, bytes) else text.encode()
            (tmp_path / "spec" / f"{name}.yaml").write_bytes(content)
        return tmp_path / "spec"

    return write


def problems(folder):
    with pytest.raises(SpecError) as caught:
        render_spec(folder)
    assert all("; " in each.cause for each in caught.value.problems), "each has a suggestion"
    return [(Path(p.location.file).stem, p.location.line, p.cause) for p in caught.value.problems]


def param(text):
    return FUNCTION.format(text)


def calling(runtime, params):
    return f"functions:\n  greet: {{doc: Greets., runtime: {runtime}, params: {{{params}}}}}\n"


def functions(*names):
    return "functions:\n" + "".join(f"  {n}: {{doc: D., runtime: code.anything}}\n" for n in names)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (param("name: strng"), 6, "unknown type 'strng'; did you mean 'string'?"),
        (param("name: str"), 6, "did you mean 'string'?"),
        (param("names: list[string]"), 6, "write list<T>"),
        (param("count: int = many"), 6, "the default 'many' of 'count' is not of type"),
        (param("count: int = 9223372036854775808"), 6, "keep it within 64 bits"),
        (param("count: int = null"), 6, "write the type as int?"),
        (param("count: int = [1"), 6, "cannot read the default"),
        (param("count: {type: int, default: 0, min: 1}"), 6, "below its minimum"),
        (param("count: {type: int, min: 2, max: 1}"), 6, "swap them"),
        (param("a: {type: int, defualt: 0}"), 6, "did you mean 'default'?"),
        (param("a-b: int"), 6, "'a-b' is not a valid name"),
        (param("a: {type: int, variadic: true}"), 6, "write list<int>"),
        *(
            (
                param(
                    f"a: {{type: list<{item}>, variadic: true}}\n"
                    '      b: {type: "map<string, int>", keywords: true}'
                ),
                6,
                "Perl cannot tell keywords",
            )
            for item in ("string", "any")
        ),
        (param("a: {type: int, mismatch: loud}"), 6, "unknown error kind 'loud'"),
        (param("a: scope"), 6, "only be a function's whole result"),
        (param("a: map<float, int>"), 6, "cannot have keys of type float"),
        (param("a: int\n    namespace: nowhere"), 2, "unknown namespace 'nowhere'"),
        (param("a: int\n    returns: LogHandler"), 2, "cannot return a callback"),
        (param("a: int\n    typing: dinamic"), 7, "did you mean 'dynamic'?"),
        ("functions:\n  greet:\n    runtime: code.anything\n", 2, "has no 'doc'"),
        (CLASS.format("extends: Jar"), 5, "descends from itself"),
        (CLASS.format("extends: Jars"), 5, "unknown parent 'Jars'; did you mean 'Jar'?"),
        (
            CLASS.format("methods: {fill: {doc: A., params: {from: int}, closes: true}}"),
            5,
            "`closes` is for a method without parameters",
        ),
        ("records:\n  Tree: {doc: A., fields: {part: Tree}}\n", 2, "would contain another"),
        ("unions:\n  Json: {doc: A., of: [int, list<Json>]}\n", 2, "contains itself"),
        ("unions:\n  When: {doc: A., of: [string, timestamp]}\n", 2, "cannot tell a timestamp"),
        (param("a: iterator<int>"), 6, "only be a function's whole result"),
        (param("a: context"), 6, "only be a function's whole result"),
        (param("a: tuple<int>"), 6, "2 to 7 items"),
        (param("a: tuple<int, int> = [1]"), 6, "is not of type tuple<int, int>"),
        (param("a: array<double>"), 6, "unknown element type 'double'"),
        (param("a: array<int8, 0>"), 6, "1 to 32 axes"),
        ("constants:\n  A: {type: any, doc: A., runtime: code.greet}\n", 2, "only data"),
        ("constants:\n  A: {type: int, doc: A., runtime: code.A}\n", 2, "does not define 'A'"),
        ("errors:\n  e: {name: E, doc: A., fields: {a: any}}\n", 2, "only data"),
        ("errors:\n  e: {name: E, doc: A., fields: {msg: int}}\n", 2, "rename it"),
        ("errors:\n  io: {name: E, doc: A., fields: {a: int}}\n", 2, "raise 'io' themselves"),
        ("interfaces:\n  Sized: {doc: A.}\n", 2, "nothing implements Sized"),
        (CLASS.format("implements: [Sised]"), 5, "unknown interface 'Sised'"),
        (
            CLASS.format("implements: [A]") + "interfaces: {A: {doc: A., methods: {a: {doc: A.}}}}",
            6,
            "has no 'a'",
        ),
        (
            "callbacks:\n  F:\n    doc: A.\n    returns: list<tuple<int, int>>\n",
            2,
            "would come back as a map",
        ),
        ("records:\n  point: {doc: A., fields: {x: int}}\n", 2, "beginning with a capital"),
        ("errors:\n  odd: {name: Odd, doc: A., python_base: ValueErr}\n", 2, "'ValueError'?"),
        (
            "enums:\n  A: {doc: A., values: [a]}\nunions:\n  A: {doc: A., of: [int, bool]}",
            4,
            "already",
        ),
        ("- a list\n", 1, "is no mapping"),
        # YAML's traps.
        (param("a: int\n      a: int"), 7, "'a' is already on line 6"),
        (param("a: bool = no"), 6, "write false"),
        (param("a: int\n    mutates: yes"), 7, "write true"),
        (param("a: string = 1.10"), 6, "put it in quotes"),
        (param("a: {type: int, doc: One, two}"), 6, "put text that has a comma in quotes"),
        (param("a: [int"), 7, "close the bracket"),
        (param("a:\n        type: int\n        doc: Note: this"), 8, "holds ': ' in quotes"),
        (param("a: {type: int, doc: *starred*}"), 6, "bad YAML"),
        (param("a: {type: int, doc: !important thing}"), 6, "is read as a tag"),
        (param('a: {type: int, doc: "one\\u2028two"}'), 6, "U+2028"),
        ("functions:\n\tgreet: {}\n", 2, "indent with spaces"),
        ("enums:\n  A: {doc: A., values: [null, all]}\n", 2, "put it in quotes"),
        ("enums: {}\n---\nenums: {}\n", 2, "a second document"),
        ("# one\nenums: \x07\n", 2, "U+0007"),
        (b"# one\n# caf\xe9\n", 2, "not UTF-8"),
        ("enums: {}\n".encode("utf-16"), 1, "not UTF-8"),
        pytest.param("a: " + "[" * 5000, 1, "too deep", id="deep"),
        # The implementation disagrees.
        (calling("cod.greet", "name: string"), 2, "cod.py; did you mean 'code'?"),
        (calling("code.great", "name: string"), 2, "not define 'great'; did you mean 'greet'?"),
        (calling("code.greet", "who: string"), 2, "code.py:2 has no parameter 'who'"),
        (calling("code.greet", "loud: bool"), 2, "needs 'name', which the spec lacks"),
        (CLASS.format("constructor: {}"), 5, "needs 'size'"),
        (CLASS.format("methods: {emtpy: {doc: A.}}"), 5, "did you mean 'empty'?"),
        (CLASS.format("methods: {full: {doc: A.}}"), 5, "is a property"),
        (CLASS.format("methods: {empty: {doc: A., static: true}}"), 5, "@staticmethod"),
        (CLASS.format("properties: {empty: {doc: A., type: int}}"), 5, "mark it @property"),
        (CLASS.format("properties: {full: {doc: A., type: int, settable: true}}"), 5, "a setter"),
    ],
)
def test_a_mistake_has_its_file_line_cause_and_suggestion(spec, text, line, cause):
    (found,) = problems(spec(text))
    assert found[:2] == ("topic", line) and cause in found[2]


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        (functions("to_json", "toJson"), {"C#", "Haskell"}),
        (functions("lambda", "lambda_"), {"Python", "C#", "Haskell"}),
        (functions("isa"), {"Perl"}),
        (functions("to_wire"), {"Julia"}),
        (functions("length"), {"Julia"}),
        (functions("call"), {"Python"}),
        (functions("to_string"), {"C#"}),
        (param("end: int\n      stop: int"), {"Julia"}),
        (param("Rate: int\n      rate: int"), {"C#", "Haskell"}),
        ("enums:\n  Case: {doc: A., values: [a b, a-b]}\n", {"C", "C#", "Haskell"}),
        ("records:\n  Maybe: {doc: A., fields: {x: int}}\n", {"Haskell", "Julia"}),
        ("unions:\n  Some: {doc: A., of: [list<int>, list<string>]}\n", {"C#"}),
        ("namespaces:\n  for: {doc: A.}\n", {"Python"}),
    ],
)
def test_names_that_collide_in_a_language(spec, text, languages):
    assert {cause.split()[1] for _, _, cause in problems(spec(text))} == languages


def test_every_stage_reports_in_one_run(spec):
    folder = spec(
        param(
            "a: strng\n      b: int = x\n      c: {type: int, mni: 0}\n      d: Lost\n      e: Bad"
        ),
        broken="records:\n  Lost: {doc: [\n",
        invalid="enums:\n  Bad: {doc: A., values: a}\n",
        clash=functions("isa"),
        unimplemented=CLASS.format("methods: {pour: {doc: A.}}"),
    )
    assert [(file, line) for file, line, _ in problems(folder)] == [
        ("broken", 3),
        ("clash", 2),
        ("invalid", 2),
        ("topic", 6),
        ("topic", 7),
        ("topic", 8),
        ("unimplemented", 5),
    ]


def test_files_whose_classes_extend_each_other_in_a_circle(spec):
    lid = "objects:\n  Pot: {doc: A., runtime: code.Jar, extends: Jar}\n"
    urn = "  Urn: {doc: A., runtime: code.Jar, extends: Pot}\n"
    ((_, _, cause),) = problems(spec(CLASS.format("") + urn, other=lid))
    assert "would import each other; declare this class beside its parent" in cause


def test_a_file_that_would_be_overlooked_is_named(spec):
    (spec() / "more.yml").write_text(functions("greet"))
    assert problems(spec())[0][:2] == ("more", 1)


def test_what_the_implementation_inherits_or_assigns_is_found(spec):
    members = "methods: {empty: {doc: A.}, fill: {doc: A., params: {from: string}}}\n"
    members += "    properties: {size: {doc: A., type: int, settable: true}}"
    assert "bindings/library.json" in render_spec(spec(CLASS.format(members)))


@pytest.mark.parametrize(
    "code",
    [
        "class Jar:\n    def __init__(self, n): self.size, self.other = n, 0",
        "class Jar:\n    def __init__(self, n): self.grow()\n    def grow(self): self.size = 1",
        "import dataclasses\n@dataclasses.dataclass\nclass Jar:\n    n: int\n    size: int = 0",
        "from .base import Jar\nclass Jar(Jar): ...",
        "from .base import Jar as Base\nclass Jar(Base): ...",
        "from . import base\nclass Jar(base.Jar): ...",
        "from collections import UserList\nclass Jar(UserList): ...",
        "from .base import Jar as Base\nJar, Pot = Base, Base",
    ],
)
def test_an_implementation_may_be_written_in_any_style(spec, code):
    members = "constructor: {params: {n: int}}\n    properties: {size: {doc: A., type: int}}"
    folder = spec(CLASS.format(members))
    package = folder.parent / "runtime" / "tiny_runtime"
    (package / "base.py").write_text("class Jar:\n    def __init__(self, n): self.size = n")
    (package / "code.py").write_text(code)
    assert "bindings/library.json" in render_spec(folder)


def test_a_member_is_looked_for_through_relative_imports(spec):
    folder = spec(CLASS.format("methods: {pour: {doc: A.}}").replace("code.Jar", "jars.Jar"))
    jars = folder.parent / "runtime" / "tiny_runtime" / "jars"
    jars.mkdir()
    (jars / "__init__.py").write_text("from .glass import Jar")
    (jars / "glass.py").write_text("from ..code import Vessel\nclass Jar(Vessel): ...")
    ((_, line, cause),) = problems(folder)
    assert line == 5 and "glass.py:2 has no 'pour'" in cause


def test_an_anchor_can_be_defined_again_and_merged_keys_come_last(spec):
    text = "a: &kind int\n      b: &kind string\n      <<: {d: *kind, a: bool}\n      c: int"
    params = load_library(spec(param(text))).functions[-1].params
    written = [(each.name, str(each.type)) for each in params]
    assert written == [("a", "int"), ("b", "string"), ("c", "int"), ("d", "string")]


def test_yamls_traps_give_the_intended_values(spec):
    defaults = {
        "no": ("string = no", "no"),
        "rate": ("{type: float, default: 1e-3}", 1e-3),
        "on": ("int = 010", 10),
        "time": ("string = 12:30", "12:30"),
        "day": ("string = 2024-01-02", "2024-01-02"),
        "first": ("&shared {type: float, default: -.inf}", -float("inf")),
        "second": ("{<<: *shared, doc: The same.}", -float("inf")),
    }
    text = param("\n      ".join(f"{name}: {written}" for name, (written, _) in defaults.items()))
    function = load_library(spec("\ufeff" + text.replace("\n", "\r\n"))).functions[-1]
    assert {p.name: p.default for p in function.params} == {k: v for k, (_, v) in defaults.items()}


def test_the_checksum_follows_signatures_and_not_docs(spec):
    text = param("a: int = 1")
    first = load_library(spec(text)).checksum
    assert load_library(spec(text.replace("Greets", "Salutes"))).checksum == first
    assert load_library(spec(text.replace("= 1", "= 2"))).checksum != first


def _chain(line, count):
    return "".join(line.format(n + 1, n) + "\n" for n in range(count))


EXCESSES = {
    "topic.yaml:5: aliases make": "a0: &a0 x\n" + _chain("a{0}: &a{0} [" + "*a{1}, " * 20 + "]", 9),
    "topic.yaml:64: a value is too deep": "a0: &a0 x\n" + _chain("a{0}: &a{0} [*a{1}]", 99),
    "out of its own anchor": "a: &a [*a]",
    "topic.yaml:1: a value is too deep": "a: &a [*a, *a]",
    "topic.yaml:2: a value is too deep": "a:\n" + "- " * 100_000,
    "a type has more than 64 levels": FUNCTION.format(f"a: {'list<' * 999}int{'>' * 999}"),
    "is not of type float": FUNCTION.format(f"a: float = {'9' * 400}"),
    "more than 64 ancestors": "errors:\n"
    + _chain("  e{1}: {{name: E{1}Error, doc: An error., parent: e{0}}}", 1500),
    "'A' contains itself": FUNCTION.format("a: A = 1")
    + "unions: {A: {doc: One., of: [B, string]}, B: {doc: Two., of: [A, string]}}",
}


@pytest.mark.parametrize("cause", EXCESSES)
def test_what_would_exhaust_the_stack_or_the_memory(spec, cause):
    with pytest.raises(SpecError, match=cause):
        load_library(spec(EXCESSES[cause]))


@pytest.mark.parametrize("name", ["", "007", "+7", "0", "a/b", "~1", "9" * 30])
def test_a_mistake_under_any_key_is_found(spec, name):
    with pytest.raises(SpecError, match=r"topic.yaml:4: unknown key 'dok'"):
        load_library(spec(f"namespaces:\n  '{name}':\n    doc: Here.\n    dok: 1\n"))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("attributes: [sise]", "the constructor has no parameter 'sise'; did you mean 'size'?"),
        ("properties: {size: {type: int, live: true, doc: Big.}}", "only a list or a map"),
        ("properties: {full: {type: list<int>, live: true, doc: Full.}}", "add a setter"),
        ("helpers: [code.Vesel]", "did you mean 'Vessel'?"),
    ],
)
def test_a_mistake_in_attributes_live_or_helpers(spec, keys, cause):
    ((_, _, found),) = problems(
        spec(CLASS.format(f"constructor: {{params: {{size: int}}}}\n    {keys}"))
    )
    assert cause in found


ONLY_IN_PYTHON = """\
namespaces:
  extra: {doc: More., targets: [python]}
objects:
  Vessel: {doc: Holds things., namespace: extra, runtime: code.Vessel}
functions:
  greet: {doc: Greets., namespace: %s, runtime: code.anything, returns: Vessel}
"""


def test_a_namespace_reaches_only_its_targets(spec):
    files = render_spec(spec(ONLY_IN_PYTHON % "extra"))
    folders = {path.split("/")[1] for path, text in files.items() if "greet" in text.lower()}
    assert folders & {"python", "perl", "csharp", "haskell", "julia"} == {"python"}


def test_a_member_cannot_use_a_type_that_its_language_lacks(spec):
    with pytest.raises(SpecError, match="gets this, but not 'Vessel'"):
        render_spec(spec(ONLY_IN_PYTHON % '""'))
