"""Renders every target in memory, and only then brings the files on disk up to date."""

from __future__ import annotations

import importlib
import pkgutil
from dataclasses import replace
from pathlib import Path

from mxloom_generator import output, plugins, targets
from mxloom_generator.implementation import disagreements, find_implementation
from mxloom_generator.loader import read_library
from mxloom_generator.model import Library
from mxloom_generator.output import Changes
from mxloom_generator.problems import Problem, SpecError
from mxloom_generator.rendering import collecting_problems


def pending_changes(spec_dir: Path, out_dir: Path) -> Changes:
    return output.compare(render_spec(spec_dir), out_dir)


def generate(spec_dir: Path, out_dir: Path) -> Changes:
    return output.update(render_spec(spec_dir), out_dir)


def render_spec(spec_dir: Path) -> dict[str, str]:
    """Every file's text by its path. Raises `SpecError` with the mistakes of all stages."""
    library, problems = read_library(spec_dir)
    library = replace(library, implementation=find_implementation(spec_dir, library.runtime))
    files, later = _render_targets(library, is_sound=not problems)
    # One mistake would otherwise be reported again for each language.
    known = {problem.location for problem in problems}
    problems += (each for each in (*later, *disagreements(library)) if each.location not in known)
    if problems:
        raise SpecError(problems)
    return files


def _render_targets(library: Library, is_sound: bool) -> tuple[dict[str, str], list[Problem]]:
    files: dict[str, str] = {}
    with collecting_problems() as problems, plugins.applied_to(library) as plugin:
        names = (found.name for found in pkgutil.iter_modules(targets.__path__) if found.ispkg)
        own = [importlib.import_module(f"{targets.__name__}.{name}") for name in names]
        for target in (*own, *(p for p in plugin.parts().values() if hasattr(p, "render"))):
            try:
                files.update((file.path, file.text) for file in target.render(library))
            except SpecError as error:
                problems += error.problems
            except Exception:
                # An invalid library is rendered only to find more errors, so it may crash.
                if is_sound:
                    raise
    return files, problems
