"""The NuGet package that brings its own Python, used far from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

import mxloom as mx
from mxloom_toolchain import cache, layout
from mxloom_toolchain.languages.csharp import CSharp, OldestCSharp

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


def package_command(*options):
    command = [sys.executable, "-m", "mxloom_cli", "package", "--self-contained", *options]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    done = package_command("--language=csharp", f"--out={folder}")
    assert done.returncode == 0, done.stderr
    return next(folder.glob("*.nupkg"))


@pytest.mark.exhaustive
@pytest.mark.parametrize("sdk", [OldestCSharp, CSharp])
def test_a_published_folder_runs_anywhere(sdk, package, tmp_path):
    project, home, moved = tmp_path / "app", tmp_path / "home", tmp_path / "moved é" / "app"
    for folder in (project, home, moved.parent):
        folder.mkdir()
    identity = package.name.removesuffix(f".{mx.__version__}.nupkg")
    (project / "app.csproj").write_text(PROJECT.format(identity=identity))
    (project / "Program.cs").write_text(PROGRAM)
    net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, no_bias=True, name="fc")
    mx.model.save_checkpoint(tmp_path / "model", 0, net, {"fc_weight": mx.nd.array([[1, 10]])}, {})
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
    assert dotnet(built, tmp_path / "model", env={}) == PRINTED

    (project / "out").rename(moved)
    for folder in (home, project / "bin"):
        shutil.rmtree(folder)
    for file in filter(os.path.isfile, moved.rglob("*")):
        file.chmod(0o444)
    assert dotnet(moved / "app.dll", tmp_path / "model", env={}) == PRINTED

    mapped = (project / "maps").read_text().replace(str(toolchain.program.parents[2]), "")
    assert f"{moved}/mxloom-runtime/lib/libpython" in mapped
    for elsewhere in (layout.sources(), cache.root(), sys.prefix, f"{sys.base_prefix}/lib/python"):
        assert str(elsewhere) not in mapped


def test_other_languages_are_refused(tmp_path):
    done = package_command("--language=julia", f"--out={tmp_path}")
    assert done.returncode and "C# package" in done.stderr and not [*tmp_path.iterdir()]
