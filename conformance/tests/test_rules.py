import re
from pathlib import Path

import pytest

import mxloom_conformance
from mxloom_conformance.rules import RuleFileError, load_rules
from mxloom_conformance.scenarios import SCENARIOS

HEAD = "title: Stores\nposition: 1\nrules:\n"


def test_the_suite_cites_only_rules_that_exist(rules):
    # The suite for other libraries has rules of its own.
    files = Path(mxloom_conformance.__file__).parent.rglob("*.py")
    sources = (path for path in files if "libraries" not in path.parts)
    cited = {id_ for path in sources for id_ in re.findall(r'"([A-Z]+-\d+)"', path.read_text())}
    assert cited == rules.keys()


def test_every_difference_has_an_example(rules):
    shown = {scenario.rules[0] for scenario in SCENARIOS if scenario.shows_difference}
    assert shown == {rule.id for rule in rules.values() if rule.difference}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("rules: {}", "kv.yaml:1: a file of rules needs a title"),
        (HEAD + "  kv1: {title: A, text: B}", "kv.yaml:4: 'kv1' is not an id"),
        (HEAD + "  KV-1: {title: A, txet: B}", "kv.yaml:4: a rule has a title, a text"),
        (HEAD + "  KV-1: [", "kv.yaml"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, text, complaint):
    (tmp_path / "kv.yaml").write_text(text)
    with pytest.raises(RuleFileError, match=complaint):
        load_rules(tmp_path)
