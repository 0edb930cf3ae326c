"""The listings of the README and of the pages that no language's own tests cover."""

import functools
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def listings(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert found
    return found


def test_the_readme_shows_the_quickstart_and_it_learns(language, run_program):
    example = ROOT / "examples" / language.name / f"quickstart{language.suffix}"
    assert listings("README.md", language.name) == [example.read_text()]
    done = run_program(example)
    assert (done.returncode, done.stdout) == (0, "accuracy 1.00\n"), done.stderr


@pytest.mark.parametrize(
    ("page", "name", "suffix"),
    [
        ("python", "python", ".py"),
        ("from-mxnet", "python", ".py"),
        ("architecture", "python", ".py"),
        ("cuda", "python", ".py"),
        ("numpy", "python", ".py"),
        ("data", "python", ".py"),
        ("subgraphs", "python", ".py"),
        ("onnx", "python", ".py"),
        ("objects", "python", ".py"),
        ("threads", "python", ".py"),
        pytest.param("csharp", "csharp", ".cs", marks=pytest.mark.slow),
    ],
)
def test_a_guide_prints_what_its_comments_say(page, name, suffix, run_program, tmp_path):
    for number, listing in enumerate(listings(f"docs/{page}.md", name)):
        file = tmp_path / f"listing{number}{suffix}"
        file.write_text(listing)
        expected = re.findall(r"(?:print|WriteLine)\(.*(?:  #|; //) (.*)", listing)
        done = run_program(file)
        assert expected and done.stdout.splitlines() == expected, done.stderr


@functools.cache
def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            other = page.parent / target if target else page
            assert other.exists(), f"{page.name}: {target}"
            if anchor and page.parent.name != "reference":
                assert anchor in anchors(other), f"{page.name}: {target}#{anchor}"
