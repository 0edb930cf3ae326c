"""Finds the drafted classes that have all the members of a protocol."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from mxloom_generator.drafting.document import Entry

_SECTIONS = ("properties", "methods")


def implement_interfaces(interfaces: Mapping[str, Entry], objects: Mapping[str, Entry]) -> None:
    """Such a class gets those members from the interface, in place of its own."""
    for name, interface in interfaces.items():
        wanted = _members(interface)
        for entry in objects.values():
            # Descendants have no entries for what they inherit, so they cannot match again.
            if wanted and wanted.items() <= _members(entry).items():
                entry.setdefault("implements", []).append(name)
                for section in _SECTIONS:
                    own = entry.get(section, {})
                    entry[section] = {
                        n: m for n, m in own.items() if _key(section, n, m) not in wanted
                    }
                    if not entry[section]:
                        del entry[section]


def _key(section: str, name: str, member: Entry) -> tuple[str, str]:
    return section, member.get("runtime", name)


def _members(entry: Entry) -> dict[tuple[str, str], Any]:
    """The names of each one's parameters, and whether it is static."""
    return {
        _key(section, name, member): (list(member.get("params", ())), member.get("static"))
        for section in _SECTIONS
        for name, member in entry.get(section, {}).items()
    }
