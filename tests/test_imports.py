"""Each folder imports only the packages of ours that the architecture allows it."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SPEC_MODEL = [
    f"mxloom_generator.{module}"
    for module in ("model", "typesystem", "problems", "loader", "loading")
]
# The suite for other libraries finds their Python objects and implementation as the generator does.
FINDING = [f"mxloom_generator.{module}" for module in ("implementation", "texts", "wrapped")]
PUBLIC = ["mxloom", "mxloom_native"]

ALLOWED = {
    "generator/mxloom_generator": ["mxloom_generator"],
    "generator/mxloom_mxnet": ["mxloom_generator", "mxloom_mxnet"],
    "runtime/mxloom_runtime": ["mxloom_runtime", "mxloom_native"],
    "toolchain/mxloom_toolchain": ["mxloom_toolchain"],
    "bindings/python/mxloom": PUBLIC,
    "conformance/mxloom_conformance": [
        "mxloom_conformance",
        "mxloom_toolchain",
        *SPEC_MODEL,
        *FINDING,
    ],
    "conformance/drivers": PUBLIC,
    "examples": [*PUBLIC, "mxloom_conformance.libraries"],
    "benchmarks": [*PUBLIC, "mxloom_benchmarks", "mxloom_toolchain"],
    "docs": PUBLIC,
}
USERS_OF_PUBLIC_NAMES = ["conformance/drivers", "examples", "benchmarks", "docs"]


def imported_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from ((node.lineno, f"{node.module}.{alias.name}") for alias in node.names)


def forbidden_imports(source, folder):
    for line, name in imported_names(source):
        if name.split(".")[0].split("_")[0] != "mxloom":
            continue
        allowed = any(f"{name}.".startswith(f"{prefix}.") for prefix in ALLOWED[folder])
        if not allowed or (folder in USERS_OF_PUBLIC_NAMES and "._" in name):
            yield line, name


def test_every_folder_keeps_to_its_imports():
    sources = [(folder, file) for folder in ALLOWED for file in (ROOT / folder).rglob("*.py")]
    assert sources
    faults = [
        f"{file.relative_to(ROOT)}:{line} imports {name}"
        for folder, file in sources
        if not {"tests", "support"} & {*file.relative_to(ROOT).parts}
        for line, name in forbidden_imports(file.read_text("utf-8"), folder)
    ]
    assert faults == []


@pytest.mark.parametrize(
    ("folder", "source"),
    [
        ("bindings/python/mxloom", "import mxloom_runtime.core.errors"),
        ("conformance/mxloom_conformance", "def f():\n    from mxloom_runtime import core"),
        ("conformance/mxloom_conformance", "from mxloom_generator import targets"),
        ("examples", "from mxloom import _abi"),
    ],
)
def test_a_forbidden_import_is_noticed(folder, source):
    assert len(list(forbidden_imports(source, folder))) == 1
