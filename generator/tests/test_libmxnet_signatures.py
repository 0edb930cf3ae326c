"""A mistake in a signature of libmxnet is reported with its line."""

import pytest

from mxloom_generator.problems import SpecError
from mxloom_mxnet.libmxnet.signatures import read_functions


@pytest.mark.parametrize(
    ("signature", "cause"),
    [
        ("wait", "write it as function"),
        ("wait(Arary array)", "unknown type 'Arary'"),
        ("wait(Array)", "cannot read the parameter"),
        ("wait(int a, int a)", "two parameters have one name"),
        ("wait(Array arrays[count])", "the length of 'arrays'"),
        ("wait(Array arrays[])", "the length of 'arrays'"),
    ],
)
def test_a_wrong_signature(signature, cause, tmp_path):
    path = tmp_path / "arrays.toml"
    path.write_text(f'[arrays]\nMXRight = "wait(Array array)"\nMXWrong = "{signature}"\n')
    with pytest.raises(SpecError) as raised:
        list(read_functions(path, ["Array"]))
    (problem,) = raised.value.problems
    assert problem.location.line == 3 and cause in problem.cause
