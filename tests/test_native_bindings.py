"""Each language's linter accepts the bindings, its help shows the spec's text, and things print."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mxloom_toolchain.languages import BINDINGS, languages_of

ROOT = Path(__file__).parents[1]
PANTRY = ROOT / "examples" / "pantry"
SIGNS = 'Signs like */, -}, """, \\n, $(x) and @y are kept. =cut is only a word here.'
LARGEST_FILE = 100_000

PRINTING = {
    "python": """\
import mxloom as mx
net = mx.gluon.nn.Sequential()
net.add(mx.gluon.nn.Dense(7))
print(mx.nd.array([[1.5, 2], [3, 4]]), net)
""",
    "perl": """\
use AI::MXLoom qw(mx);
my $net = mx->gluon->nn->Sequential;
$net->add( mx->gluon->nn->Dense(7) );
print mx->nd->array( [ [ 1.5, 2 ], [ 3, 4 ] ] ), $net;
""",
    "csharp": """\
using MXLoom;
Console.WriteLine(ND.Array(new float[,] { { 1.5f, 2 }, { 3, 4 } }));
Console.WriteLine(new Sequential { new Dense(7) });
""",
    "haskell": """\
import MXLoom
import qualified MXLoom.ND as ND
import qualified MXLoom.Sequential as Sequential
main = do
  display =<< ND.array [[1.5, 2], [3, 4]] Nil
  net <- newSequential Nil
  dense <- newDense 7 Nil
  Sequential.add net [dense]
  display net
""",
    "julia": """\
using MXLoom
display(NDArray(Float32[1.5 2; 3 4]))
display(push!(NN.Sequential(), NN.Dense(7)))
""",
}


def output(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def flat(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def pantry(tmp_path_factory):
    out = tmp_path_factory.mktemp("pantry")
    output(
        sys.executable,
        "-m",
        "mxloom_cli",
        "build",
        "--spec",
        PANTRY / "spec",
        "--out",
        out,
        "--language=c",
    )
    return out


@pytest.fixture
def toolchain_of(pantry, skipping_if_unavailable):
    def find(name):
        language = languages_of(pantry)[name]
        with skipping_if_unavailable():
            return language, language.toolchain()

    return find


@pytest.fixture(params=["pantry", pytest.param("mxloom", marks=pytest.mark.exhaustive)])
def bindings(request, pantry):
    return (pantry if request.param == "pantry" else ROOT) / "bindings"


@pytest.mark.exhaustive
def test_mypy_accepts_another_library_and_its_user(pantry, tmp_path):
    """`make lint` checks mxloom's own."""
    (packages,) = pantry.glob("build/env/lib/*/site-packages")
    for name in ("pantry", "pantry_runtime"):
        shutil.copytree(packages / name, tmp_path / name)
    shutil.copy(PANTRY / "programs" / "tour.py", tmp_path)
    # What crosses the ABI is checked against the spec at run time.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = True\n[mypy-pantry.*]\nwarn_return_any = False\n"
    )
    output(sys.executable, "-m", "mypy", ".", cwd=tmp_path)


@pytest.mark.slow
def test_perl_critic_accepts(bindings):
    if not shutil.which("perlcritic"):
        pytest.skip("Perl::Critic is not installed")
    output("perlcritic", "lib", "Makefile.PL", cwd=bindings / "perl")


@pytest.mark.exhaustive
def test_the_dotnet_analyzers_accept(bindings, toolchain_of, tmp_path):
    (project,) = bindings.glob("csharp/*/*.csproj")
    copy = shutil.copytree(project.parent, tmp_path / "project")
    toolchain_of("csharp")[0].run_sdk(copy, "build", "-p:RunAnalyzers=true")
    assert [*copy.glob("bin/**/*.dll")]


@pytest.mark.slow
def test_ghc_has_no_warning_for_another_library(pantry, toolchain_of):
    """mxloom's own binding is always built with -Wall -Werror."""
    _, ghc = toolchain_of("haskell")
    flags = ("-v0", "-Wall", "-Werror", "-fno-code", f"-i{pantry}/bindings/haskell/src")
    assert ghc.command(ghc.program, *flags, PANTRY / "programs" / "tour.hs").check() == ""


def test_pydoc(toolchain_of):
    _, python = toolchain_of("python")
    shown = python.command(python.program, "-m", "pydoc", "pantry.shout").check()
    assert "shout(text: 'str' = " in shown and SIGNS in flat(shown)


@pytest.mark.slow
def test_perldoc(pantry, toolchain_of):
    _, perl = toolchain_of("perl")
    lib = pantry / "bindings" / "perl" / "lib"
    render = "Pod::Text->new( errors => 'die', utf8 => 1 )->parse_from_file(@ARGV)"
    shown = perl.command(perl.program, "-MPod::Text", "-e", render, lib / "Pantry.pm").check()
    assert "kitchen->shout( text => " in flat(shown) and SIGNS in flat(shown)


@pytest.mark.slow
def test_xml_documentation(toolchain_of):
    csharp, _ = toolchain_of("csharp")
    members = ElementTree.parse(csharp.build().with_suffix(".xml"))
    summary = members.find(".//member[@name='M:Pantry.Kitchen.Shout(System.String)']/summary")
    assert f'"$5 <b>& up</b>". {SIGNS}' in flat("".join(summary.itertext()))


@pytest.mark.slow
def test_haddock(pantry, toolchain_of, tmp_path):
    _, ghc = toolchain_of("haskell")
    if not ghc.program.with_name("haddock").exists():
        pytest.skip("this GHC comes without Haddock")
    sources = pantry / "bindings" / "haskell" / "src"
    arguments = ("--hoogle", "--package-name=pantry", "-o", tmp_path, f"--optghc=-i{sources}")
    ghc.command(
        ghc.program.with_name("haddock"),
        *arguments,
        sources / "Pantry.hs",
        env={"LC_ALL": "C.UTF-8"},
    ).check()
    shown = re.sub(r"(?m)^--", "", (tmp_path / "pantry.txt").read_text("utf-8"))
    assert "shout :: " in shown and SIGNS in flat(shown)


@pytest.mark.slow
def test_julias_docstrings(toolchain_of, tmp_path):
    julia, _ = toolchain_of("julia")
    (tmp_path / "help.jl").write_text(
        "using Pantry\n"
        "docs = Docs.meta(Pantry)[Docs.Binding(Pantry, :shout)].docs\n"
        "println(only(values(docs)).text..., Docs.undocumented_names(Pantry))\n"
    )
    shown = flat(julia.run_command(tmp_path / "help.jl").check())
    assert shown.startswith("shout(; text::AbstractString=") and shown.endswith("Symbol[]")
    assert SIGNS in re.sub(r"\\([\\$*])", r"\1", shown)


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n == "python" else pytest.mark.exhaustive) for n in BINDINGS],
)
def test_arrays_and_models_print_readably(name, run_program, tmp_path):
    file = tmp_path / f"printing{BINDINGS[name].suffix}"
    file.write_text(PRINTING[name])
    done = run_program(file)
    assert re.search(r"1\.5 +2\.", done.stdout) and re.search(r"2[x×]2", done.stdout), done.stderr  # noqa: RUF001
    assert re.search(r"Sequential\(\n +\(0\): Dense\(.*7", done.stdout), done.stdout


def test_generated_files_are_split_by_topic():
    files = [f for folder in ("bindings", "docs/reference") for f in (ROOT / folder).rglob("*")]
    sources = [f for f in files if f.is_file() and not {"__pycache__", "recorded"} & set(f.parts)]
    sizes = {f: f.stat().st_size for f in sources}
    assert sizes and [file for file, size in sizes.items() if size > LARGEST_FILE] == []
