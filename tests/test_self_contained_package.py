"""The packages that bring their own Python, used far from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from new_projects import INSTALLERS, NewProject, mxloom

import mxloom as mx
from mxloom_toolchain import cache, layout
from mxloom_toolchain.languages import BINDINGS, languages_of
from mxloom_toolchain.languages.csharp import CSharp, OldestCSharp

pytestmark = pytest.mark.exhaustive

PANTRY = Path(__file__).parents[1] / "examples" / "pantry"
PROJECT = """\
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="{identity}" Version="*" /></ItemGroup>
</Project>
"""
PROGRAM = """\
using MXLoom;

using Predictor predictor = Predictor.Load(args[0]);
Console.WriteLine(string.Join(" ", predictor.Predict([1, 2, 3, 4], (2, 2))));

// These need SciPy, PyArrow, OpenCV and a hash.
Console.WriteLine(ND.Gamma(ND.Full(1, 5, dtype: DType.Float64)).ToScalar());
File.WriteAllText("rows.csv", "1,2\\n3,4\\n");
Console.WriteLine(new CSVIter("rows.csv", 2, batchSize: 2).First().Data[0].Sum().ToScalar());
byte[] record = Recordio.PackImg(new IRHeader(0, 0.0, 0, 0), new byte[2, 2, 3]);
Console.WriteLine(Recordio.UnpackImg(record).Image.Length);
byte[] hash = System.Security.Cryptography.SHA1.HashData(File.ReadAllBytes("rows.csv"));
Console.WriteLine(GluonUtils.CheckSha1("rows.csv", Convert.ToHexString(hash).ToLower()));
File.Copy("/proc/self/maps", "maps", overwrite: true);
"""
PRINTED = "21 43\n24\n10\n12\nTrue\n"
# Each predicts from a checkpoint, and copies the list of the files that it has loaded.
PREDICTIONS = {
    "perl": """\
use v5.26;
use AI::MXLoom qw(mx);
use File::Copy;

my $model = mx->mod->Module->load( $ARGV[0], 0, label_names => [] );
$model->bind( [ [ data => [ 2, 2 ] ] ], for_training => 0 );
my $output = $model->predict( mx->nd->array( [ [ 1, 2 ], [ 3, 4 ] ] ) );
say join ' ', map { $output->at($_)->asscalar } 0, 1;
copy( '/proc/self/maps', 'maps' );
""",
    "haskell": """\
{-# LANGUAGE OverloadedLabels #-}
import MXLoom
import qualified MXLoom.DataIter as DataIter
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import System.Environment (getArgs)

main :: IO ()
main = do
  [prefix] <- getArgs
  model <- Module.load prefix 0 (#label_names := [] .& Nil)
  x <- ND.array [[1, 2], [3, 4]] Nil
  batches <- newNDArrayIter x (#batch_size := 2 .& Nil)
  inputs <- DataIter.provideData batches
  Module.bind model inputs (#for_training := False .& Nil)
  ArraysNDArray output <- Module.predict model batches Nil
  values <- NDArray.toList output
  putStrLn (unwords [show (round (value :: Float) :: Int) | value <- values])
  writeFile "maps" =<< readFile "/proc/self/maps"
""",
    "julia": """\
using MXLoom

model = load(GraphModule, ARGS[1], 0; label_names=[])
bind!(model, [DataDesc("data", (2, 2))]; for_training=false)
println(join(Int.(Array(predict(model, NDArray(Float32[1 3; 2 4])))), " "))
write("maps", join(eachline("/proc/self/maps"), "\\n"))
""",
}


def packaged(folder, *options):
    """One command makes all four."""
    files = mxloom("package", "--self-contained", "--out", folder, *options).splitlines()
    return dict(zip(INSTALLERS, map(Path, files), strict=True))


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    return packaged(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def pantry(tmp_path_factory):
    """Its bindings and packages. The environment that it was built into is gone."""
    out = tmp_path_factory.mktemp("pantry")
    mxloom("build", "--spec", PANTRY / "spec", "--out", out, "--language", "python")
    files = packaged(out / "dist", "--project", out)
    shutil.rmtree(out / "build")
    return languages_of(out), files


@pytest.fixture
def checkpoint(tmp_path):
    net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, no_bias=True, name="fc")
    mx.model.save_checkpoint(tmp_path / "model", 0, net, {"fc_weight": mx.nd.array([[1, 10]])}, {})
    return tmp_path / "model"


def run_installed(language, source, package, folder, argument):
    project = NewProject(language, folder, source)
    command = INSTALLERS[language.name](project, package)
    # Julia finds its depot from the home folder.
    project.env = {"HOME": str(folder)} if language.name == "julia" else {}
    return project.check(*command, argument)


def assert_python_is_from(folder, maps, tool):
    toolchain = re.match(rf"{re.escape(str(cache.root()))}/toolchains/[^/]+", str(tool))
    mapped = maps.read_text().replace(toolchain[0], "") if toolchain else maps.read_text()
    assert re.search(rf" {re.escape(str(folder))}.*/lib/libpython", mapped)
    for elsewhere in (layout.sources(), cache.root(), sys.prefix, f"{sys.base_prefix}/lib/python"):
        assert str(elsewhere) not in mapped


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_new_project_predicts(name, packages, checkpoint, tmp_path):
    language = BINDINGS[name]
    printed = run_installed(language, PREDICTIONS[name], packages[name], tmp_path, checkpoint)
    assert printed == "21 43\n"
    assert_python_is_from(tmp_path, tmp_path / "maps", language.toolchain().program)


@pytest.mark.parametrize("name", INSTALLERS)
def test_another_library_brings_its_runtime(name, pantry, tmp_path):
    languages, files = pantry
    tour = (PANTRY / "programs" / f"tour{languages[name].suffix}").read_text(encoding="utf-8")
    printed = run_installed(languages[name], tour, files[name], tmp_path, "shelf.json")
    assert printed == (PANTRY / "expected.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("sdk", [OldestCSharp, CSharp])
def test_a_published_folder_runs_anywhere(sdk, packages, checkpoint, tmp_path):
    package = packages["csharp"]
    project, home, moved = tmp_path / "app", tmp_path / "home", tmp_path / "moved é" / "app"
    for folder in (project, home, moved.parent):
        folder.mkdir()
    identity = package.name.removesuffix(f".{mx.__version__}.nupkg")
    (project / "app.csproj").write_text(PROJECT.format(identity=identity))
    (project / "Program.cs").write_text(PROGRAM)
    toolchain = sdk().toolchain()

    def dotnet(*arguments, env):
        command = [toolchain.program, *arguments]
        done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    for_sdk = {**toolchain.env, "HOME": str(home), "PATH": "/nowhere"}
    dotnet(
        "publish", "--source", package.parent, "--disable-build-servers", "-o", "out", env=for_sdk
    )
    (built,) = project.glob("bin/*/*/app.dll")
    assert dotnet(built, checkpoint, env={}) == PRINTED

    (project / "out").rename(moved)
    for folder in (home, project / "bin"):
        shutil.rmtree(folder)
    for file in filter(os.path.isfile, moved.rglob("*")):
        file.chmod(0o444)
    assert dotnet(moved / "app.dll", checkpoint, env={}) == PRINTED

    assert_python_is_from(moved / "mxloom-runtime", project / "maps", toolchain.program)
