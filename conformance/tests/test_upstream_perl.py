"""The runner of AI::MXNet's tests, on a small tree of its own."""

import pytest
from typer.testing import CliRunner

from mxloom_cli.main import app
from mxloom_conformance.upstream import perl
from mxloom_toolchain.languages import BINDINGS

PROGRAM = """use AI::MXNet qw(mx);
use Test::More tests => 4;
sub test_dies { die "no luck"; ok(1) }
sub test_wrong { ok(0) }
sub test_right { is(mx->nd->ones([2])->size, 2); isa_ok(mx->cpu, 'AI::MXNet::Context') }
test_dies();
test_wrong();
test_right;
"""


@pytest.mark.parametrize(
    ("output", "status", "failed"),
    [
        ("1..1\nok 1", 0, []),
        ("1..1\nnot ok 1", 1, ["(file)"]),
        ("# begin test_a\nok 1\n# end\n# Looks like you planned 2", 255, ["(file)"]),
        ("# begin test_a\nnot ok 1\n# end\n# begin test_b\nok 2\n# end", 1, ["test_a"]),
        ("# begin test_a\nnot ok 1\n# end\n# begin test_b", -9, ["test_a", "(file)"]),
    ],
)
def test_a_failure_is_put_down_to_its_test(output, status, failed):
    assert [
        n for n, found in perl.outcomes_of(output, status).items() if not found.passed
    ] == failed


@pytest.mark.slow
def test_only_the_listed_failures_are_allowed(tmp_path, monkeypatch, skipping_if_unavailable):
    with skipping_if_unavailable():
        BINDINGS["perl"].toolchain()
    (tests := tmp_path / "perl-package/AI-MXNet/t").mkdir(parents=True)
    (tests / "test_some.t").write_text(PROGRAM)
    (tmp_path / "expected_failures.txt").write_text("test_some.test_wrong test_some.test_right: x")
    monkeypatch.setattr(perl, "LISTS", tmp_path)
    done = CliRunner().invoke(app, ["mxnet-perl-tests", str(tmp_path)])
    assert done.exit_code == 1
    assert "no luck at test_some.t line 3" in done.stdout
    assert "test_some.test_right passed; remove it" in done.stdout
    assert "test_wrong" not in done.stdout
    assert "| test_some | 1 of 3 pass |" in done.stdout
