"""Julia, with its standard library."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.errors import BuildError
from mxloom_toolchain.language import Language

_STRICT = ("--depwarn=error", "--warn-overwrite=yes")


def _code(sources: Path) -> list[Path]:
    return [part for part in (sources / "src", sources / "ext") if part.is_dir()]


def _copy_package(package: str, sources: Path, folder: Path) -> None:
    copy = folder / "packages" / package
    for part in _code(sources):
        shutil.copytree(part, copy / part.name, copy_function=shutil.copyfile, dirs_exist_ok=True)
    shutil.copyfile(sources / "Project.toml", copy / "Project.toml")


class Julia(Language):
    name = "julia"
    title = "Julia"
    suffix = ".jl"
    program = "julia"
    oldest_version = (1, 12)
    requirement = "Julia 1.12 or later"
    packages = Packages("julia", ("julia >=1.10,<2",))

    @property
    def _driver(self) -> str:
        return f"{self.project.packages[self.name]}Driver"

    @property
    def _serving(self) -> tuple[str, ...]:
        return "--threads=1", "-e", f"using {self._driver}; {self._driver}.main()"

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        return self._julia([self.build()], "--", file, *arguments, with_users_packages=True)

    def driver_command(self) -> Command:
        binding = self.build()
        driver = self._package("driver", self._driver, self.project.driver(self.name), binding)
        return self._precompiled_driver(driver, binding)

    def copy_driver_command(self, copy: Path, *, starts_often: bool = False) -> Command:
        binding, driver = copy / "built" / "binding", copy / "built" / "driver"
        packages = {
            binding: (self.project.packages[self.name], copy),
            driver: (self._driver, self.project.driver(self.name)),
        }
        for folder, (package, sources) in packages.items():
            _copy_package(package, sources, folder)
        if not starts_often:
            # Precompiling is not worth it for one run, but a full run is too long to interpret.
            return self._julia(
                [driver, binding], "--compiled-modules=existing", "-O0", *self._serving
            )
        self._precompile(packages[binding][0], binding)
        self._precompile(self._driver, driver, binding)
        return self._precompiled_driver(driver, binding)

    def _precompiled_driver(self, driver: Path, binding: Path) -> Command:
        # The driver makes most calls only a few times, so interpreting beats compiling.
        return self._julia([driver, binding], "--compile=min", *self._serving)

    def test_command(self, copy: Path | None = None) -> Command:
        tests = self.project.binding(self.name) / "test" / "runtests.jl"
        # Most of the tests' code runs once, so interpreting beats compiling.
        options = ("--depwarn=error", "--threads=2", "--compile=min", "-O0")
        return self._julia([copy / "built" / "binding" if copy else self.build()], *options, tests)

    def build(self) -> Path:
        return self._package(
            "binding", self.project.packages[self.name], self.project.binding(self.name)
        )

    def _package(self, what: str, package: str, sources: Path, *needed: Path) -> Path:
        """A folder with a copy of the package, and a depot in which that is precompiled."""

        def make(folder: Path) -> None:
            _copy_package(package, sources, folder)
            self._precompile(package, folder, *needed)

        inputs: list[Path | str] = [*_code(sources), sources / "Project.toml", *map(str, needed)]
        return self._build(what, inputs, make)

    def _precompile(self, package: str, *builds: Path) -> None:
        compile_it = f'Base.compilecache(Base.identify_package("{package}"))'
        done = self._julia(builds, *_STRICT, "-e", compile_it).capture()
        if done.returncode or "warning" in done.stderr.lower():
            raise BuildError(f"precompiling {package} failed:\n{done.stdout}{done.stderr}")

    def _julia(
        self, builds: Sequence[Path], *arguments: str | Path, with_users_packages: bool = False
    ) -> Command:
        # Julia writes to the first depot, and a dependency must come before its dependent.
        # An empty entry means Julia's defaults; in the depot path, without the user's depot.
        loaded = [str(build / "packages") for build in reversed(builds)]
        depots = [str(build / "depot") for build in builds]
        if with_users_packages:
            loaded.append(os.environ.get("JULIA_LOAD_PATH", ""))
            own = os.environ.get("JULIA_DEPOT_PATH", "").strip(os.pathsep)
            depots.insert(0, own or str(Path.home() / ".julia"))
        else:
            loaded.append("@stdlib")
        env = {
            "JULIA_LOAD_PATH": os.pathsep.join(loaded),
            "JULIA_DEPOT_PATH": os.pathsep.join([*depots, ""]),
        }
        toolchain = self.toolchain()
        return toolchain.command(toolchain.program, "--startup-file=no", *arguments, env=env)
