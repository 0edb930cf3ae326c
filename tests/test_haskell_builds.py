"""What the Haskell compiler refuses, and how Haskell programs are built and find the library."""

import dataclasses
import re
import shutil
from pathlib import Path

import pytest

from mxloom_generator.loader import load_library
from mxloom_toolchain import cache, layout
from mxloom_toolchain.languages import BINDINGS, haskell_objects

pytestmark = pytest.mark.slow

NODE = """\
{-# LANGUAGE OverloadedLabels #-}
module Node where
import MXLoom
import qualified MXLoom.Sym as Sym
node :: Symbol -> IO Symbol
node x = Sym.convolution (#data := x .& #kernel := [3, 3] .& %s .& Nil)
"""
PROBE = """\
import Control.Exception (try)
import MXLoom
main :: IO ()
main = try (cpu 0) >>= putStrLn . either (\\e -> errorMessage (e :: LibraryError)) (const "loaded")
"""


@pytest.fixture(scope="module")
def haskell(skipping_if_unavailable):
    with skipping_if_unavailable():
        BINDINGS["haskell"].toolchain()
    return BINDINGS["haskell"]


def check_types(haskell, folder, arguments):
    (folder / "Node.hs").write_text(NODE % arguments)
    flags = ("-fno-code", "-fno-diagnostics-show-caret", "-Wall", "-Werror")
    return haskell.ghc(*flags, folder / "Node.hs").capture()


def test_right_arguments_compile(haskell, tmp_path):
    done = check_types(haskell, tmp_path, "#num_filter := 2 .& #layout := #nchw")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "complaints"),
    [
        ("#num_filter := 2 .& #strid := [1]", ["The argument #strid is unknown", "#stride"]),
        ("#num_filter := 2 .& #num_filter := 3", ["#num_filter is unknown, or is given twice"]),
        ("#num_filter := True", ["Couldn't match", "Bool", "Int", "#num_filter := True"]),
        ("#num_filter := 2.5", ["Fractional Int", "#num_filter := 2.5"]),
        ("#num_filter := 2 .& #bias := True", ["Couldn't match", "Symbol", "#bias := True"]),
        ("#num_filter := 2 .& #layout := #nhcw", ["#nhcw is not a value of Layout", "#nchw"]),
        ("#no_bias := True", ["The required argument #num_filter is missing"]),
        ("#num_filter :=? Nothing", ["The argument #num_filter is required"]),
    ],
)
def test_a_wrong_argument_is_a_compile_error_that_names_it(
    arguments, complaints, haskell, tmp_path
):
    done = check_types(haskell, tmp_path, arguments)
    assert done.returncode == 1
    for complaint in complaints:
        assert complaint in done.stderr


MISUSES = """\
module Misuses where
import MXLoom
import qualified MXLoom.Custom as Custom
import qualified MXLoom.EvalMetric as EvalMetric
import MXLoom.Expr (eval, val)
import qualified MXLoom.Op as Op
import MXLoom.Options
mixed :: NDArray -> Symbol -> IO NDArray
mixed array symbol = eval (val array + val symbol)
weightless :: NDArray -> IO NDArray
weightless = Op.fullyConnected 2
wrongType :: SGDOptions
wrongType = sgdOptions {sgdMomentum = "high"}
wrongFamily :: IO Trainer
wrongFamily = newTrainer ([] :: [Parameter]) xavierOptions Nil
temporary :: IO ()
temporary = EvalMetric.reset accuracyOptions
tooFew :: Custom.Registered Custom.Pair Custom.Single -> NDArray -> IO (Custom.Single NDArray)
tooFew operator x = Custom.apply operator (Custom.Single x)
"""


def test_each_misuse_of_the_typed_forms_is_a_compile_error(haskell, tmp_path):
    (tmp_path / "Misuses.hs").write_text(MISUSES)
    done = haskell.ghc("-fno-code", "-fdefer-type-errors", tmp_path / "Misuses.hs").capture()
    refused = {int(line) for line in re.findall(r"Misuses\.hs:(\d+):", done.stderr)}
    assert refused == {n for n, line in enumerate(MISUSES.splitlines(), 1) if " = " in line}


@pytest.fixture(scope="module")
def probe(haskell, tmp_path_factory):
    file = tmp_path_factory.mktemp("probe") / "probe.hs"
    file.write_text(PROBE)
    return haskell.run_command(file)


def printed(command, **settings):
    done = dataclasses.replace(command, env={**command.env, **settings}).capture()
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_library_is_found_on_the_loaders_path(probe):
    folder = str(layout.library().parent)
    assert printed(probe, MXLOOM_LIBRARY="", PATH="", LD_LIBRARY_PATH=folder) == "loaded\n"


def test_a_missing_library_is_an_error_that_says_what_was_tried(probe, tmp_path):
    absent = tmp_path / "absent.so"
    assert f"tried {absent}, which MXLOOM_LIBRARY" in printed(probe, MXLOOM_LIBRARY=str(absent))
    nowhere = {"MXLOOM_LIBRARY": "", "LD_LIBRARY_PATH": "", "PATH": ""}
    assert "tried libmxloom.so, on the" in printed(probe, **nowhere)


def test_a_library_of_another_spec_is_refused(probe, tmp_path):
    checksum = load_library(layout.spec()).checksum
    other = Path(shutil.copy(probe.argv[0], tmp_path))
    other.write_bytes(other.read_bytes().replace(checksum.encode(), b"0" * len(checksum)))
    message = printed(dataclasses.replace(probe, argv=(str(other),)))
    assert str(layout.library()) in message
    assert checksum in message


def test_a_program_gets_its_arguments_and_follows_its_own_modules(run_program, tmp_path):
    (tmp_path / "main.hs").write_text(
        "import Status\nimport System.Environment\nimport System.Exit\n"
        "main = getArgs >>= print >> exitWith (ExitFailure status)\n"
    )
    for status in (3, 4):
        (tmp_path / "Status.hs").write_text(f"module Status where\nstatus = {status} :: Int\n")
        done = run_program(tmp_path / "main.hs", "+RTS", "a b")
        assert (done.returncode, done.stdout) == (status, '["+RTS","a b"]\n')


@pytest.mark.exhaustive
def test_cabal_builds_the_package_and_its_tests(haskell, tmp_path):
    package = shutil.copytree(layout.binding("haskell"), tmp_path / "package")
    (package / "Setup.hs").write_text("import Distribution.Simple\nmain = defaultMain\n")
    toolchain = haskell.toolchain()
    toolchain.command(toolchain.program, "Setup.hs", cwd=package).check()
    for step in (["configure", "--enable-tests", "-O0", "--disable-shared"], ["build"]):
        toolchain.command(package / "Setup", *step, cwd=package).check()
    tests = toolchain.command(package / "dist" / "build" / "tests" / "tests", "every dtype")
    assert "1 of 1 passed" in tests.check()


def test_only_changed_modules_are_compiled_again(haskell, tmp_path, monkeypatch):
    monkeypatch.setenv("MXLOOM_CACHE", str(tmp_path / "cache"))
    sources = tmp_path / "src"
    sources.mkdir()
    (sources / "Same.hs").write_text("module Same where\nsame :: Int\nsame = 1\n")

    def compiled(number):
        (sources / "Other.hs").write_text(f"module Other where\nother :: Int\nother = {number}\n")
        reports = []

        def make(folder):
            haskell_objects.reuse(sources, folder, "settings", cache.root() / "builds")
            toolchain = haskell.toolchain()
            arguments = ("-isrc", "-outputdir", "objects", "Same", "Other")
            reports.append(toolchain.command(toolchain.program, *arguments, cwd=folder).check())

        cache.ensure(f"builds/{number}", "Building", make)
        return sorted(re.findall(r"Compiling (\w+)", reports[0]))

    assert compiled(1) == ["Other", "Same"]
    assert compiled(2) == ["Other"]
