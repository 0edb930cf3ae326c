"""A library whose implementation does what ordinary Python code does."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SPEC = Path(__file__).with_name("ordinary_library") / "spec"
OUTCOMES = {
    "array_of('np.array([-300, 2], np.int16)')": "array([-300,    2], dtype=int32)",
    "array_of('np.array([65535], np.uint16)')": "array([65535], dtype=int32)",
    "array_of('np.array([2**32 - 1], np.uint32)').tolist()": str([2**32 - 1]),
    "array_of('np.array([2**62 + 1], np.uint64)').tolist()": str([2**62 + 1]),
    "array_of('np.array([2**63], np.uint64)')": f"InvalidValueError: the element {2**63} does",
    "array_of('np.array([1.5], \">f4\")')": "array([1.5], dtype=float32)",
    "array_of('np.array([1j])')": "LibraryError: array_of, its result: expected an array of real",
    "shown(np.array([2**62 + 1], np.uint64))": repr(str([2**62 + 1])),
    'words_of(\'np.array(["a", "é"])\')': "['a', 'é']",
    "value_of('np.array([[\"a\"]], object)')": "[['a']]",
    "value_of('[np.int16(3), np.float32(0.5), np.True_]')": "[3, 0.5, True]",
    "value_of('np.array([1j])')": "InvalidTypeError: an array of complex128 cannot",
    "value_of('{1}')": "InvalidTypeError: the spec has no type for a set",
    "value_of('fractions.Fraction(3, 4)').numerator": "3",
    "Model().predict()": "NotFittedError: call fit first",
    "Tuned().predict_twice()": "NotFittedError: call fit first",
    "value_of('json.loads(\"\")')": "InvalidValueError: JSONDecodeError: Expecting value",
    "value_of('{}[1]')": "UnknownKeyError: KeyError: 1",
    "value_of('1 / 0')": "PlainError: ZeroDivisionError: division by zero (raised at <string>:1)",
}
EVALUATING = """\
import sys
import numpy as np
import plain

for code in sys.argv[1:]:
    try:
        print(repr(eval(code, {**vars(plain), "np": np})))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
"""
# Each sends warnings to standard output, in the way of its language.
WORKING = {
    "python": "import plain, warnings; warnings.showwarning = print; plain.work('.')",
    "perl": "use Plain qw(plain); $SIG{__WARN__} = sub { print @_ }; plain->work('.');",
    "csharp": 'Console.SetError(Console.Out); Plain.Api.Work(".");',
    "haskell": 'import Plain\nmain = setLogHandler (Just (const putStrLn)) >> work "."\n',
    "julia": 'using Plain, Logging; global_logger(SimpleLogger(stdout)); work(".")',
}
LANGUAGES = [
    pytest.param(name, marks=() if name in ("python", "perl") else pytest.mark.exhaustive)
    for name in WORKING
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("plain")


def output_of(project, language, program, folder, *arguments):
    file = folder / f"program{language.suffix}"
    file.write_text(program)
    build = ("build", "--spec", SPEC, "--out", project, "--language", language.name)
    for words in (build, ("run", "--project", project, file, *arguments)):
        command = [sys.executable, "-m", "mxloom_cli", *words]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=folder)
        assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("language", ["python"], indirect=True)
def test_values_classes_and_exceptions_arrive(project, language, tmp_path):
    lines = output_of(project, language, EVALUATING, tmp_path, *OUTCOMES).splitlines()
    pairs = zip(OUTCOMES.items(), lines, strict=True)
    assert {code: line[: len(start)] for (code, start), line in pairs} == OUTCOMES


@pytest.mark.parametrize("language", LANGUAGES, indirect=True)
def test_warnings_reach_the_host_and_exit_handlers_run(project, language, tmp_path):
    assert "did not converge" in output_of(project, language, WORKING[language.name], tmp_path)
    assert (tmp_path / "at exit").read_text() == "ran"
    # Python's own shutdown closes the layers of a file in no fixed order.
    assert language.name == "python" or (tmp_path / "log").read_text() == "flushed"
