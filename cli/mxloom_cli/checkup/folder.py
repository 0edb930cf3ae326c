"""Sorts a folder's files by kind, checks each kind, and prints the result."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mxloom_cli.checkup import findings, model_checks, perl_scripts, python_scripts, python_sources
from mxloom_cli.checkup.findings import Finding, Place, UncheckedError
from mxloom_cli.checkup.python_scopes import Script
from mxloom_cli.terminal import as_text

_PYTHON, _PERL, _GRAPHS, _OTHER = "Python scripts", "Perl scripts", "Graphs", "Other programs"
_KINDS = {
    **dict.fromkeys((".py", ".ipynb"), _PYTHON),
    **dict.fromkeys((".pl", ".pm", ".t"), _PERL),
    ".params": "Parameters",
    ".states": "Optimizer states",
}
_LOADERS = {
    _GRAPHS: model_checks.check_graph,
    "Parameters": model_checks.check_arrays,
    "Optimizer states": model_checks.check_states,
}
_OTHER_LANGUAGES = {
    ".jl",
    ".cs",
    ".hs",
    ".r",
    ".scala",
    ".java",
    ".clj",
    ".c",
    ".cc",
    ".cpp",
    ".cu",
}
_NOT_THE_USERS = {"__pycache__", "node_modules", "site-packages"}


@dataclass
class Report:
    files: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))
    findings: set[Finding] = field(default_factory=set)
    imports_mxnet: bool = False
    uses_ai_mxnet: bool = False

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    def lines(self) -> Iterator[str]:
        severities: dict[Path, set[str]] = defaultdict(set)
        for finding in sorted(self.findings):
            severities[finding.place.file].add(finding.severity)
            yield as_text(f"{finding.place}: {finding.severity}: {finding.message}")
        if self.findings:
            yield ""
        for kind, files in sorted(self.files.items()):
            counts = Counter(_verdict(severities[file]) for file in files)
            yield f"{kind}: " + ", ".join(f"{n} {verdict}" for verdict, n in counts.most_common())
        if not self.files:
            yield "No scripts or models were found."
        if self.imports_mxnet:
            yield "Change `import mxnet` to `import mxloom`, or install the drop-in named mxnet."
        if self.uses_ai_mxnet:
            yield "Change `AI::MXNet` to `AI::MXLoom`."


def _verdict(severities: set[str]) -> str:
    verdicts = {"error": "with errors", "unchecked": "unchecked", "warning": "with warnings"}
    return next((text for each, text in verdicts.items() if each in severities), "ok")


def examine(path: Path) -> Report:
    report = Report()
    python: list[Script] = []
    perl: dict[Path, str] = {}
    for file in _files(path, report):
        try:
            if not (kind := _kind(file)):
                continue
            report.files[kind].append(file)
            if kind == _PYTHON:
                python.append(Script(python_sources.read(file)))
            elif kind == _PERL:
                # Only ASCII names are looked for, and Latin-1 decodes any bytes.
                text = findings.read_at_most(file, findings.MAX_SCRIPT_BYTES).decode("latin-1")
                perl[file] = text.replace("\r\n", "\n")
            elif kind == _OTHER:
                raise UncheckedError("it uses MXNet, but only Python and Perl are read")
            else:
                report.findings.update(_LOADERS[kind](file))
        except (UncheckedError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else None
            report.findings.add(Finding(Place(file), "unchecked", cause or str(error)))
    report.findings.update(python_scripts.check(python), perl_scripts.check(perl))
    report.imports_mxnet = any("mxnet" in script.imported_packages for script in python)
    report.uses_ai_mxnet = any("AI::MXNet" in text for text in perl.values())
    return report


def _files(path: Path, report: Report) -> Iterator[Path]:
    def note(error: OSError) -> None:
        report.findings.add(Finding(Place(Path(error.filename)), "unchecked", str(error.strerror)))

    if not path.is_dir():
        yield path
        return
    for folder, inner, names in os.walk(path, onerror=note):
        inner[:] = sorted(name for name in inner if name[0] != "." and name not in _NOT_THE_USERS)
        inner[:] = [name for name in inner if not os.access(Path(folder, name, "pyvenv.cfg"), 0)]
        yield from (Path(folder, name) for name in sorted(names) if name[0] != ".")


def _kind(file: Path) -> str | None:
    suffix = file.suffix.lower()
    if not file.is_file():  # Opening a pipe would wait for a writer.
        if suffix in _KINDS:
            raise UncheckedError("it is a broken link, or no regular file")
        return None
    if suffix == ".json":
        return _GRAPHS if model_checks.is_graph(file) else None
    if suffix in _KINDS or (suffix and suffix not in _OTHER_LANGUAGES):
        return _KINDS.get(suffix)
    with file.open("rb") as stream:
        start = stream.read(1 << 16)
    if suffix:
        uses_mxnet = re.search(rb"(?im)^ *(#include|using|import|library|require)\b.*mxnet", start)
        return _OTHER if uses_mxnet else None
    interpreter = re.match(rb"#!.*\b(python|perl)", start)
    return interpreter and (_PERL if interpreter[1] == b"perl" else _PYTHON)
