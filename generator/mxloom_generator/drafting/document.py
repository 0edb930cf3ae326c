"""The draft's entries and names, and their text."""

from __future__ import annotations

import importlib.metadata
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import yaml

from mxloom_generator.drafting import docstrings
from mxloom_generator.drafting.surface import Surface
from mxloom_generator.rendering import pascal_case, snake_case, without_accents

_SECTIONS = (
    "namespaces",
    "errors",
    "enums",
    "unions",
    "records",
    "callbacks",
    "constants",
    "functions",
    "interfaces",
    "objects",
)
_CLASHES = ("this is called", "already declared", "not a valid name")
_LIBRARY = "the library"


class InexpressibleError(Exception):
    """The message is the reason why something is left out."""


class Entry(dict[str, Any]):
    """A mapping of the spec that knows which Python name it was made from."""

    def __init__(self, origin: str, is_inline: bool = False, /, **keys: Any) -> None:
        super().__init__({key: value for key, value in keys.items() if value})
        self.origin, self.is_inline = origin, is_inline


class Shorthand(str):
    """A parameter that is only its type and its default."""

    origin: str


@dataclass
class Amendments:
    """What earlier attempts have shown, by origin."""

    renames: dict[str, int] = field(default_factory=dict)
    removed: dict[str, str] = field(default_factory=dict)
    objects: set[type] = field(default_factory=set)
    """The classes that have been drafted as objects, some only once a hint named them."""
    second_bases: set[type] = field(default_factory=set)
    """Those with a subclass that extends another, since a class of the spec has one parent."""

    def add(self, origin: str, cause: str) -> bool:
        """Whether that changes the next attempt."""
        is_clash = any(sign in cause for sign in _CLASHES)
        if is_clash and self.renames.get(origin, 0) < 2:
            self.renames[origin] = self.renames.get(origin, 0) + 1
        elif origin in self.removed or origin == _LIBRARY:
            return False
        else:
            self.removed[origin] = re.sub(r", like the declaration.*| at /.*|; .*", "", cause)
        return True


class Document:
    def __init__(self, surface: Surface, amendments: Amendments, name: str | None) -> None:
        self.surface, self.amendments = surface, amendments
        self.left_out = dict(surface.left_out)
        self.renamed: dict[str, str] = {}
        self.wraps = list(surface.packages)
        package = surface.packages[0]
        name = name or snake_case(package)
        usual = name.title().replace("_", "")
        self.title = usual + "Bindings" * bool(amendments.renames.get(_LIBRARY))
        header = Entry(
            _LIBRARY,
            name=name,
            title=self.title if self.title != usual else None,
            doc=docstrings.summary(surface.doc) or f"Bindings for Python's `{package}`.",
            version=_version(package),
            wraps=self.wraps,
        )
        self.sections: dict[str, Any] = {"library": header, **{each: {} for each in _SECTIONS}}
        self._type_names: set[str] = set()

    @contextmanager
    def leaving_out(self, origin: str) -> Iterator[None]:
        try:
            yield
        except InexpressibleError as error:
            self.left_out[origin] = str(error)
        except Exception as error:
            # Inspecting an object runs the package's own code, which may raise anything.
            self.left_out[origin] = f"inspecting it raises {type(error).__name__}: {error}"

    def keep_axis_order(self) -> None:
        """The package's own documents count axes as NumPy does."""
        self.sections["library"]["axis_order"] = "kept"

    def require(self, origin: str) -> None:
        if origin in self.amendments.removed:
            raise InexpressibleError(self.amendments.removed[origin])

    def member_name(self, origin: str, wanted: str, suffix: str, taken: Any = ()) -> str:
        """A name that a language refused gets a suffix."""
        self.require(origin)
        spelled = re.sub(r"[^\w]", "", without_accents(wanted), flags=re.ASCII) or suffix
        name = spelled + f"_{suffix}" * self.amendments.renames.get(origin, 0)
        while name in taken:
            name += f"_{suffix}"
        if name != wanted:
            self.renamed[origin] = name = re.sub("_+", "_", name)
        return name

    def type_name(self, origin: str, wanted: str, qualifier: str = "") -> str:
        """A new name for a class or a type. `qualifier` tells it from a namesake."""
        self.require(origin)
        stem = re.sub(r"^\d+", "", pascal_case(wanted)) or "Value"
        prefix = pascal_case(qualifier) or self.title
        other = (
            f"{stem}Object"
            if stem.lower() in (self.title.lower(), prefix.lower())
            else prefix + stem
        )
        name = [stem, other, f"{other}Type"][self.amendments.renames.get(origin, 0)]
        choices = [name, pascal_case(qualifier) + name, *(f"{name}{n}" for n in range(2, 999))]
        name = next(each for each in choices if each.lower() not in self._type_names)
        self._type_names.add(name.lower())
        if name != stem and origin.endswith(f".{wanted}"):
            self.renamed[origin] = name
        return name

    def namespace(self, path: str) -> str:
        """Declares it, and those around it."""
        if not path:
            return ""
        outer, _, last = path.rpartition(".")
        origin, outer = f"the module {path}", self.namespace(outer)
        taken = () if outer else ("base",)
        name = ".".join(
            filter(None, (outer, self.member_name(origin, snake_case(last), "api", taken)))
        )
        doc = docstrings.summary(getattr(self.surface.modules.get(path), "__doc__", None) or "")
        self.sections["namespaces"].setdefault(name, Entry(origin, True, doc=doc or f"`{path}`."))
        return name

    def counts(self) -> dict[str, int]:
        return {each: len(self.sections[each]) for each in _SECTIONS if self.sections[each]}

    def text(self) -> str:
        options: Any = {"sort_keys": False, "allow_unicode": True, "width": 1 << 20}
        sections = ({name: each} for name, each in self.sections.items() if each)
        return "\n".join(yaml.dump(each, Dumper=_Dumper, **options) for each in sections)


def _version(package: str) -> str:
    providers = importlib.metadata.packages_distributions().get(package)
    text = importlib.metadata.version(providers[0]) if providers else "0.1"
    return ".".join([*(str(int(each)) for each in re.findall(r"\d+", text)), "0", "0"][:3])


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    # PyYAML leaves 1e3 without quotes, which the spec's YAML 1.2 reads as a number.
    is_plain = re.match("[A-Za-z_]", text) and text.isprintable()
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), None if is_plain else '"')


def _mapping(dumper: _Dumper, entry: dict[str, Any]) -> yaml.Node:
    return dumper.represent_mapping(
        "tag:yaml.org,2002:map", entry, getattr(entry, "is_inline", False)
    )


_Dumper.add_multi_representer(str, _text)
_Dumper.add_representer(str, _text)
_Dumper.add_representer(Entry, _mapping)
_Dumper.add_representer(
    list, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, True)
)
