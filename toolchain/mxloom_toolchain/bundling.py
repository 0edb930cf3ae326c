"""Makes a staged Perl, Haskell or Julia package install a private Python with its own tools."""

from __future__ import annotations

import hashlib
import platform
import shutil
from pathlib import Path

from mxloom_toolchain.languages.haskell import Haskell
from mxloom_toolchain.languages.julia import Julia
from mxloom_toolchain.private_python import PrivatePython

_TARBALL = "runtime.tar.gz"
_UNPACK_FOR_PERL = f"""
# The library and its Python are installed beside the XS module.
sub MY::postamble {{
    return <<'RULES';
pure_all :: runtime.unpacked

runtime.unpacked : {_TARBALL}
\t$(RM_RF) $(INST_ARCHAUTODIR)/runtime
\t$(MKPATH) $(INST_ARCHAUTODIR)/runtime
\t$(TAR) -xzf {_TARBALL} -C $(INST_ARCHAUTODIR)/runtime
\t$(TOUCH) runtime.unpacked

clean ::
\t$(RM_F) runtime.unpacked
RULES
}}
"""
_PATHS_FOR_CABAL = """\
library
  cpp-options: -DOWN_RUNTIME
  autogen-modules: {module}
"""
_ARTIFACTS = """\
[[runtime]]
arch = "{machine}"
git-tree-sha1 = "{tree}"
libc = "glibc"
os = "linux"

    [[runtime.download]]
    sha256 = "{digest}"
    url = "{url}"
"""
_SELECT_ARTIFACTS = """\
# Pkg runs this to learn which artifacts to install. The runtime's tarball is inside the package.
using Artifacts, Base.BinaryPlatforms, TOML

package = dirname(@__DIR__)
platform = isempty(ARGS) ? HostPlatform() : parse(Platform, ARGS[1])
artifacts = select_downloadable_artifacts(joinpath(package, "Artifacts.toml"); platform)
for artifact in values(artifacts), source in artifact["download"]
    path = joinpath(package, source["url"])
    escaped = (c == 0x2f ? "/" : "%" * string(c; base=16, pad=2) for c in codeunits(path))
    source["url"] = "file://" * join(escaped)
end
TOML.print(artifacts)
"""
_TREE_HASH = "using Tar; print(Tar.tree_hash(`gzip -dc $(ARGS[1])`; skip_empty=true))"


def add_to_distribution(stage: Path, python: PrivatePython) -> None:
    shutil.copyfile(python.tarball, stage / _TARBALL)
    with (stage / "MANIFEST").open("a") as manifest, (stage / "Makefile.PL").open("a") as script:
        manifest.write(f"{_TARBALL}\n")
        script.write(_UNPACK_FOR_PERL)


def add_to_cabal_package(haskell: Haskell, stage: Path, python: PrivatePython) -> None:
    """The archive must hold the Python in `runtime/`."""
    files = sorted(file for file in python.prefix.rglob("*") if file.is_file())
    listed = "".join(f'  "{file.relative_to(python.prefix)}"\n' for file in files)
    module = f"Paths_{haskell.project.name}"
    data = f"data-dir: runtime\ndata-files:\n{listed}\n{_PATHS_FOR_CABAL.format(module=module)}"
    cabal = stage / f"{haskell.package}.cabal"
    text = cabal.read_text(encoding="utf-8").replace("\nlibrary\n", data, 1)
    text = text.replace("  other-modules:\n", f"  other-modules:\n    {module}\n", 1)
    cabal.write_text(text, encoding="utf-8")


def add_to_julia_package(julia: Julia, stage: Path, python: PrivatePython) -> None:
    shutil.copyfile(python.tarball, stage / _TARBALL)
    toolchain = julia.toolchain()
    hashing = ("--startup-file=no", "-e", _TREE_HASH, python.tarball)
    tree = toolchain.command(toolchain.program, *hashing).check()
    with python.tarball.open("rb") as tarball:
        digest = hashlib.file_digest(tarball, "sha256").hexdigest()
    artifacts = _ARTIFACTS.format(
        machine=platform.machine(), tree=tree, digest=digest, url=_TARBALL
    )
    (stage / "Artifacts.toml").write_text(artifacts)
    (stage / ".pkg").mkdir()
    (stage / ".pkg" / "select_artifacts.jl").write_text(_SELECT_ARTIFACTS)
