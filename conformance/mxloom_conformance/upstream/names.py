"""Compares mxloom's public names with those of an installed MXNet 1.9.1."""

from __future__ import annotations

import importlib
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mxloom_toolchain import oracle


@dataclass(frozen=True)
class Name:
    module: str
    """Without `mxnet.`, and empty for the top one."""
    name: str
    """A function, class or constant; `Class.member`; or empty for the module itself."""
    present: bool

    @property
    def path(self) -> str:
        return ".".join(filter(None, (self.module, self.name)))


def compare() -> Iterator[Name]:
    """Each module, each of its names, and each member of a class where the class is first met."""
    script = Path(__file__).with_name("listing.py")
    listed = json.loads(oracle.ensure().command("-P", script).check().splitlines()[-1])
    classes = set()
    for path, names in listed.items():
        module = path.partition(".")[2]
        try:
            ours = importlib.import_module(path.replace("mxnet", "mxloom", 1))
        except ModuleNotFoundError:
            ours = None
        yield Name(module, "", ours is not None)
        for name, members in names.items():
            yield Name(module, name, hasattr(ours, name))
            if (name, *members) not in classes:
                classes.add((name, *members))
                cls = getattr(ours, name, None)
                yield from (Name(module, f"{name}.{m}", hasattr(cls, m)) for m in members)


def _print_missing(prefixes: tuple[str, ...]) -> None:
    absent: dict[str, list[str]] = {}
    for each in compare():
        if not each.present and each.module.startswith(prefixes):
            names = absent.setdefault(each.module, [])
            if each.name.partition(".")[0] not in names:
                names.append(each.name or "(the module)")
    for module, names in absent.items():
        print(f"{module or 'mxnet'}: {' '.join(names)}")


if __name__ == "__main__":
    _print_missing(tuple(sys.argv[1:]) or ("",))
