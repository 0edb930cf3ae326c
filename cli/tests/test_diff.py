import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mxloom_cli.main import app

PANTRY = Path(__file__).parents[2] / "examples" / "pantry" / "spec"
ALL = "Python, Perl, C#, Haskell, Julia"


@pytest.fixture
def spec(tmp_path):
    return shutil.copytree(PANTRY, tmp_path / "spec")


def edit(spec, old, new):
    (file,) = [each for each in spec.glob("*.yaml") if old in each.read_text("utf-8")]
    file.write_text(file.read_text("utf-8").replace(old, new, 1), "utf-8")


def diff(spec, ref=PANTRY):
    return CliRunner().invoke(app, ["diff", str(ref), "--spec", str(spec)])


def breaks(result):
    lines = [line for line in result.stdout.splitlines() if line.startswith("BREAKS")]
    assert result.exit_code == bool(lines), result.output
    return [line.split("): ")[0].removeprefix("BREAKS  ") + ")" for line in lines]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("  barcode:", "  scan:", [f"removed:barcode ({ALL})"]),
        ("  barcode:", "  scan:\n    aliases: [barcode]", ["removed:barcode (C#, Haskell, Julia)"]),
        ("{code: bytes}", "{data: bytes}", ["parameter-renamed:barcode:code (Python, Perl, C#)"]),
        ("{code: bytes}", "{code: bytes, n: int}", [f"parameter-added:barcode:n ({ALL})"]),
        ("{code: bytes}", "{code: bytes, n: int = 1}", ["parameter-added:barcode:n (Haskell)"]),
        ("{code: bytes}", "{}", [f"parameter-removed:barcode:code ({ALL})"]),
        ("{code: bytes}", "{code: string}", [f"parameter-type:barcode:code ({ALL})"]),
        ("along: axis", "along: int", ["parameter-type:baking.totals:along (Julia)"]),
        ("{grams: float}", "{grams: any}", []),
        (
            "{file: path}, returns",
            "{file: path}, mutates: true, returns",
            ["renamed:Shelf.load (Julia)"],
        ),
        (
            "default: 1, min: 1",
            "default: 2, min: 1",
            [f"parameter-default:Shelf.take:count ({ALL})"],
        ),
        ("default: 1, min: 1", "default: 1, min: 0", []),
        ("min: 1}", "min: 1, max: 9}", [f"parameter-range:Shelf.take:count ({ALL})"]),
        ("data: Unit = default}", "data: Unit = default, more: int = 0}", []),
        (
            'end: "bool?", data: Unit = default}',
            'data: Unit = default, end: "bool?"}',
            [f"parameter-moved:case:{name} (Python, Perl, C#)" for name in ("data", "end")],
        ),
        ('returns: "Item?"', "returns: Item", ["result-type:Shelf.get (C#, Haskell)"]),
        ("returns: Finding", 'returns: "Finding?"', [f"result-type:Shelf.find ({ALL})"]),
        ("settable: true, ", "", [f"removed:Shelf.label= ({ALL})"]),
        ("100 g, ", "", [f"value-removed:Unit:100_g ({ALL})"]),
        ("100 g, ", "100 g, pinch, ", []),
        (
            'end: "int?"}',
            'end: "int?", shop: "string?"}',
            ["field-added:Item:shop (Python, C#, Haskell, Julia)"],
        ),
        ("    returns: bool", "    returns: int", [f"callback:Filter ({ALL})"]),
        ("parent: shortage, ", "", [f"error-parent:empty ({ALL})"]),
        ("python_base: LookupError, ", "", ["error-base:shortage (Python)"]),
        (", call_operator: true", "", ["not-callable:Cook.serve (Python, Perl, Julia)"]),
        ("  license", "  packages: {julia: Larder}\n  license", ["package-renamed:julia (Julia)"]),
        ("doc: A cold shelf.", "doc: A chilly shelf.", []),
    ],
)
def test_a_change_breaks_just_these_languages(old, new, expected, spec):
    edit(spec, old, new)
    assert breaks(diff(spec)) == expected


def test_a_member_may_move_to_a_parent(spec):
    member = "      degrees: {type: float, settable: true, doc: Its temperature in °C.}\n"
    edit(spec, "    attributes: [degrees]\n", "")
    edit(spec, "    properties:\n", f"    properties:\n{member}")
    assert breaks(diff(spec)) == []


def test_a_waived_break_passes_and_an_idle_waiver_is_named(spec):
    edit(spec, "  barcode:", "  scan:")
    (spec / "waivers.txt").write_text(
        "# For 2.0\nremoved:barcode Nobody used it.\nremoved:x Old.\n"
    )
    result = diff(spec)
    assert result.exit_code == 0
    assert (
        result.stdout
        == f"safe    added:scan: scan is new\nwaived  removed:barcode ({ALL}): Nobody used it.\n"
    )
    assert "waives removed:x" in result.stderr

    (spec / "waivers.txt").write_text("removed:barcode\n")
    assert (diff(spec).exit_code, "waivers.txt:1: this is no waiver" in diff(spec).stderr) == (
        2,
        True,
    )


def test_against_a_git_revision(spec):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "First"]):
        subprocess.run(["git", *step], cwd=spec.parent, check=True, capture_output=True)
    assert diff(spec, "HEAD").stdout == "No call or type has changed.\n"
    edit(spec, "  barcode:", "  scan:")
    assert breaks(diff(spec, "HEAD")) == [f"removed:barcode ({ALL})"]
    unknown = diff(spec, "v9")
    assert unknown.exit_code == 2 and "v9 is no folder, and git says" in unknown.stderr
