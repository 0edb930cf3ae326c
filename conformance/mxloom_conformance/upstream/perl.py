"""Runs AI::MXNet's tests and examples on AI::MXLoom, from a renamed temporary copy."""

from __future__ import annotations

import re
import resource
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mxloom_conformance.upstream.expectations import FOLDER, Expectations, read_reasons
from mxloom_conformance.upstream.running import Limits, Outcome
from mxloom_toolchain.languages import BINDINGS

LISTS = FOLDER / "perl_lists"
WHOLE_FILE = "(file)"
"""The name of an outcome that belongs to none of a file's tests."""

_CALL_OF_TEST = re.compile(rb"^(test_\w+)(?:\(.*\))?;[ \t]*$", re.MULTILINE)
# It goes on the same line, so that line numbers hold. A test that dies does not stop the next.
_GUARDED_CALL = (
    rb"Test::More::note('begin \1'); eval { \g<0> 1 } "
    rb"or Test::More::note('died ' . $@ =~ s/\\s+/ /gr); Test::More::note('end');"
)
_SEEDED = ("-e", "srand 1; $0 = shift; do $0; die $@ if $@", "--")


@dataclass(frozen=True)
class Program:
    path: Path
    name: str
    """A test file's stem, or an example's path from `examples` on."""

    def expectations(self, tests: Sequence[str]) -> Expectations:
        reasons = read_reasons(LISTS / "expected_failures.txt")
        prefix = f"{self.name}."
        own = {
            key.removeprefix(prefix): why for key, why in reasons.items() if key.startswith(prefix)
        }
        return Expectations(self.name, list(tests), [], own)


def programs_in(package: Path) -> dict[str, Program]:
    tests = [Program(path, path.stem) for path in sorted(package.glob("t/*.t"))]
    examples = [
        Program(path, path.relative_to(package).with_suffix("").as_posix())
        for path in sorted(package.glob("examples/**/*.pl"))
    ]
    return {program.name: program for program in (*tests, *examples)}


def skipped() -> dict[str, str]:
    """The programs that are not run, with the reason."""
    return read_reasons(LISTS / "skipped.txt")


def run(program: Program, limits: Limits, libraries: Sequence[Path] = ()) -> dict[str, Outcome]:
    source = program.path.read_bytes().replace(b"AI::MXNet", b"AI::MXLoom")
    memory = int(limits.gigabytes * 2**30)
    with tempfile.TemporaryDirectory(prefix="mxnet-tests-") as folder:
        copy = Path(folder, program.path.name)
        copy.write_bytes(_CALL_OF_TEST.sub(_GUARDED_CALL, source))
        command = BINDINGS["perl"].run_command(copy)
        *perl, _, file = command.argv
        settings = dict.fromkeys(
            ("MXLOOM_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"
        )
        try:
            done = subprocess.run(
                [*perl, *(f"-I{library.absolute()}" for library in libraries), *_SEEDED, file],
                env={**command.env, **settings},
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=limits.seconds,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)),
            )
        except subprocess.TimeoutExpired:
            return {WHOLE_FILE: Outcome("timed out", f"after {limits.seconds:g} seconds")}
    return outcomes_of(
        done.stdout.decode(errors="replace").replace(f"{folder}/", ""), done.returncode
    )


def outcomes_of(output: str, status: int) -> dict[str, Outcome]:
    """One for each of a file's `test_` subroutines, and one for the file unless they tell all."""
    complaints: dict[str, list[str]] = {}
    failed, test = set(), WHOLE_FILE
    for line in output.splitlines():
        if line.startswith("# begin "):
            complaints.setdefault(test := line.removeprefix("# begin "), [])
        elif line == "# end":
            test = WHOLE_FILE
        elif line.startswith(("not ok", "# died ")):
            failed.add(test)
        if line and not line.startswith(("ok ", "not ok", "# begin ", "# end")):
            complaints.setdefault(test, []).append(line)
    rest = complaints.pop(WHOLE_FILE, [])
    outcomes = {
        name: Outcome("failed", "\n".join(lines[-12:])) if name in failed else Outcome("passed")
        for name, lines in complaints.items()
    }
    # A failed test accounts for the exit status, unless the file stopped within a test.
    is_explained = bool(failed) and WHOLE_FILE not in failed and test == WHOLE_FILE and status > 0
    if status and not is_explained:
        outcomes[WHOLE_FILE] = Outcome("failed", "\n".join([*rest[-12:], f"exit status {status}"]))
    return outcomes or {WHOLE_FILE: Outcome("passed")}
