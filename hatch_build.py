"""The build hook: compiles the committed C sources into `mxloom_native`, and adds the command."""

from __future__ import annotations

import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig

_PACKAGE = "mxloom_native"


class NativeLibraryHook(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(self.root, "toolchain")))
        from mxloom_toolchain import kernels, libmxnet, native

        self._scratch = tempfile.TemporaryDirectory()
        package = Path(self._scratch.name, _PACKAGE)
        native.build(Path(self.root, "bindings", "c"), package, "mxloom")
        kernels.build(Path(self.root, "runtime", "native"), package)
        libmxnet.build(Path(self.root, "bindings"), package)
        # An editable install gets a real copy too: the library finds its Python from its own path.
        table = "force_include_editable" if version == "editable" else "force_include"
        build_data[table][str(package)] = _PACKAGE
        if version != "editable":
            # The toolchain reads these beside the bindings, and `sources` moves only folders.
            for name in ("LICENSE", "bindings/library.json"):
                build_data[table][str(Path(self.root, name))] = f"mxloom_toolchain/share/{name}"
        build_data["shared_scripts"][str(self._command())] = "mxloom"
        build_data.update(pure_python=False, infer_tag=True)

    def _command(self) -> Path:
        script = Path(self.root, "cli", "mxloom.sh").read_text("utf-8")
        command = Path(self._scratch.name, "mxloom")
        command.write_text(script.replace("@PYTHON@", f"python{sysconfig.get_python_version()}"))
        command.chmod(0o755)
        return command

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
