"""Packs the C# binding, alone or with the library and the Python that it needs."""

from __future__ import annotations

import platform
from pathlib import Path
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from mxloom_toolchain.languages.csharp import OldestCSharp, escaped
from mxloom_toolchain.project import Project

_LIBRARY_PATH = """\
<Project>
  <ItemGroup>
    <RuntimeHostConfigurationOption Include="{package}.Library" Value="{library}" />
  </ItemGroup>
</Project>
"""
_COPY_PYTHON = """\
<Project>
  <ItemGroup>
    <None Include="$(MSBuildThisFileDirectory)../{folder}/**" Visible="false" Pack="false"
          Link="{folder}/%(RecursiveDir)%(Filename)%(Extension)"
          CopyToOutputDirectory="PreserveNewest" CopyToPublishDirectory="PreserveNewest" />
  </ItemGroup>
</Project>
"""
_ARCHITECTURES = {"x86_64": "x64", "aarch64": "arm64"}


def pack(project: Project, sources: Path, library: str) -> Path:
    """Builds in `sources`. Programs try `library` first, unless it is empty."""
    package = project.packages["csharp"]
    props = library and _LIBRARY_PATH.format(package=package, library=escaped(Path(library)))
    return _pack(project, sources, package, props)


def pack_with_python(project: Project, sources: Path, prefix: Path) -> Path:
    """Building or publishing a program copies the Python to a folder beside it."""
    architecture = _ARCHITECTURES.get(platform.machine(), platform.machine())
    identity = f"{project.packages['csharp']}.linux-{architecture}"
    made = _pack(project, sources, identity, _COPY_PYTHON.format(folder=prefix.name))
    with ZipFile(made, "a", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(filter(Path.is_file, prefix.rglob("*"))):
            archive.write(file, quote(str(file.relative_to(prefix.parent))))
    return made


def _pack(project: Project, sources: Path, identity: str, props: str) -> Path:
    if props:
        (sources / f"{identity}.props").write_text(props, encoding="utf-8")
    options = (f"--output={sources.parent}", f"-p:PackageId={identity}")
    OldestCSharp(project).run_sdk(sources, "pack", *options)
    return sources.with_name(f"{identity}.{project.version}.nupkg")
