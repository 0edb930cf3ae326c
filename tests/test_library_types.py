"""Iterators, context managers and the other types of existing libraries, in five languages."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from new_projects import mxloom

from mxloom_generator.loader import load_library
from mxloom_toolchain.languages import languages_of

ALMANAC = Path(__file__).parents[1] / "examples" / "almanac"
COMBINED = Path(__file__).with_name("combined_library")
DAWN = {"time": 1_930_113_000_250_000}


def built_from(spec, folder):
    mxloom("build", "--spec", spec, "--out", folder, "--language", "python")
    return folder


@pytest.fixture(scope="module")
def almanac(tmp_path_factory):
    return built_from(ALMANAC / "spec", tmp_path_factory.mktemp("almanac"))


@pytest.fixture(scope="module")
def combined(tmp_path_factory):
    return built_from(COMBINED / "spec", tmp_path_factory.mktemp("combined"))


def finished(command, text=None):
    return subprocess.run(
        command.argv, env=command.env, input=text, capture_output=True, encoding="utf-8"
    )


def test_the_example_uses_every_feature():
    assert load_library(ALMANAC / "spec").features == {
        *("constants", "contexts", "deprecation", "error_fields", "iterators", "kept_axes"),
        *("timestamps", "tuples", "typed_arrays"),
    }


def test_the_tour_prints_the_same_in_every_language(language, almanac):
    own = languages_of(almanac)[language.name]
    done = finished(own.run_command(ALMANAC / "programs" / f"tour{language.suffix}"))
    assert done.stdout == (ALMANAC / "expected.txt").read_text(), done.stderr


def test_each_language_warns_of_what_is_deprecated(language, almanac, tmp_path):
    own, program = languages_of(almanac)[language.name], tmp_path / f"old{language.suffix}"
    program.write_text(
        {
            "python": "import almanac; almanac.to_kelvin(1)",
            "perl": "use Almanac qw(almanac); almanac->to_kelvin(1);"
            "{ no warnings 'deprecated'; almanac->to_kelvin(1) }",
            "csharp": 'foreach (var each in typeof(Almanac.Api).GetMethod("ToKelvin")!'
            ".GetCustomAttributes(false).OfType<ObsoleteAttribute>())"
            " Console.Error.WriteLine(each.Message);",
            "haskell": "import Almanac\nmain :: IO ()\nmain = print =<< toKelvin 1\n",
            "julia": "using Almanac; to_kelvin(1)",
        }[language.name]
    )
    command = own.ghc("-fno-code", program) if own.name == "haskell" else own.run_command(program)
    if own.name == "julia":
        command = replace(command, argv=(command.argv[0], "--depwarn=yes", *command.argv[1:]))
    assert finished(command).stderr.count("Add the freezing point instead") == 1


def test_c_takes_tuples_and_times(almanac, tmp_path):
    (tmp_path / "use.c").write_text(
        """#include <stdio.h>
#include <almanac.h>

int main(void)
{
    almanac_frame frame = {0};
    almanac_Diary diary = almanac_Diary_new(&frame);
    almanac_Diary_note(diary, "2031-03-01T08:30:00+02:00", 4.5, &frame);
    puts(almanac_Diary_extremes(diary, &frame).item1.taken);
    puts(almanac_Thermometer_label(diary.as_Thermometer, &frame));
    return almanac_failed(&frame);
}
"""
    )
    printed = mxloom("run", "--project", almanac, tmp_path / "use.c")
    assert printed == "2031-03-01T06:30:00.000000+00:00\ndiary"


@pytest.mark.parametrize(
    ("call", "refusal"),
    [
        ("count_wet_days([0, 300])", "elements that fit in uint8, but got 300"),
        ("count_wet_days([0.5])", "elements that fit in uint8, but got 0.5"),
        ("count_wet_days([float('nan')])", "elements that fit in uint8, but got nan"),
        ("totals([1, 2])", "an array with 2 axes, but got 1"),
        ("tally([('a', 1, 2)])", "a tuple of 2, but got a list of 3"),
        ("days_from(1930113000)", "a timestamp, but got 1930113000"),
        ("days_from('2031-03-01T06:30')", "a time with its offset from UTC"),
        ("days_from('0001-01-01T00:00+02:00')", "a time in the years 1 to 9999"),
        ("warmest([almanac.days_from('2031-03-01T06:30Z')._iterator])", "expected Thermometer"),
        ("in_capitals((lambda own: (own.append(('a', own)), own[0])[1])([]))", "contains itself"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(almanac, tmp_path, call, refusal):
    (tmp_path / "call.py").write_text(
        f"import almanac\ntry:\n    almanac.{call}\nexcept almanac.AlmanacError as e:\n    print(e)"
    )
    assert refusal in mxloom("run", "--project", almanac, tmp_path / "call.py")


def number(value):
    return {"float": np.array(value, ">f8").tobytes().hex()}


def array(rows, dtype):
    held = np.array(rows, dtype)
    return {"array": dtype, "shape": list(held.shape), "data": held.tobytes().hex()}


def call(function, receiver=None, **args):
    this = receiver and {"object": receiver}
    return {"type": "call", "function": function, "receiver": this, "args": args}


def comparable(value):
    """Evens out what the protocol lets a driver write in two ways."""
    match value:
        case {"float": bits}:
            return round(np.frombuffer(bytes.fromhex(bits), ">f8")[0], 6)
        case {"time": microseconds}:
            return microseconds / 1e6
        case {"map": pairs}:
            return comparable(pairs)
        case list():
            return list(map(comparable, value))
        case dict():
            kept = value.keys() - {"warnings", "message"}
            return {key: comparable(value[key]) for key in kept if value[key] is not None}
    return value


def converse(language, project, exchanges):
    command = languages_of(project)[language.name].driver_command()
    done = finished(command, "".join(json.dumps(sent) + "\n" for sent, _ in exchanges))
    answers = done.stdout.splitlines()[1:]
    for answer, (sent, expected) in zip(answers, exchanges, strict=False):
        assert comparable(json.loads(answer)) == comparable(expected), (sent, answer)
    assert len(answers) == len(exchanges), done.stderr


def result(value=None):
    return {"type": "result", "value": value}


@pytest.mark.exhaustive
def test_drivers_carry_the_types(language, almanac):
    reading, grid = [DAWN, number(4.5)], array([[1, 2, 3], [4, 5, 6]], "float64")
    days = [{"time": DAWN["time"] + day * 86_400 * 10**6} for day in range(64)]
    converse(
        language,
        almanac,
        [
            (call("SEASONS"), result(["spring", "summer", "autumn", "winter"])),
            (call("Diary.new"), result({"object": 1})),
            (call("Diary.note", 1, taken=DAWN, degrees=number(4.5)), result()),
            (call("Diary.draft", 1), {"type": "entered", "value": 1}),
            (call("Diary.note", 1, taken=DAWN, degrees=number(5)), result()),
            ({"type": "throw", "token": 7}, {"type": "thrown", "token": 7}),
            (call("Diary.opened", 1), {"type": "entered"}),
            (call("Diary.is_open", 1), result(True)),
            ({"type": "return", "value": None}, result()),
            (call("Diary.readings", 1), result([reading])),
            (call("Diary.extremes", 1), result([reading, reading])),
            (call("Thermometer.label", 1), result("diary")),
            (call("days_from", first=DAWN), result(days)),
            (call("tally", amounts=[["a", 1], ["a", 2]], bounds=[2, 9]), result([["a", 2, 1]])),
            (call("totals", grid=grid, along=-1), result(array([6, 15], "float64"))),
            (call("numbered", shape=[2, 3]), result(array([[0, 1, 2], [3, 4, 5]], "int32"))),
            (
                call("Diary.note", 1, taken=DAWN, degrees=number(99)),
                {"type": "error", "kind": "too_hot", "fields": [99, [-90, 60], [DAWN, 99]]},
            ),
            ({"type": "drop", "objects": [1]}, result()),
        ],
    )


@pytest.mark.exhaustive
def test_types_inside_types(language, combined):
    leaf, epoch = [None, None, {"map": []}, [4]], {"time": 0}
    chain = [leaf, [1, leaf], {"map": [["a", leaf]]}, [2, leaf]]
    sample = [
        [[number(1), True], [number(1), False]],
        array([-1], "int8"),
        [DAWN],
        [1, "é"],
        [3, 4],
    ]
    values = {
        "sample": sample,
        "chain": chain,
        "grids": {"map": [["a", [array([[1, 2]], "int64")]]]},
        "nested": [[1, None], [{"bytes": "00ff"}], {"time": -62_135_596_800 * 10**6}],
    }
    entries = [["a", "b"], ["a", array([[1, 2]], "float32")], ["c", [1, "d"]]]
    cells = array([[1, 1]], "float16")
    converse(
        language,
        combined,
        [
            *((call(f"mixed.echo_{name}", value=v), result(v)) for name, v in values.items()),
            (call("mixed.EPOCH"), result(epoch)),
            (call("mixed.origin"), result([0, None])),
            (call("mixed.entries", value=entries), result(entries)),
            (
                call("mixed.visit", visitor={"callback": 1}, sample=sample),
                {"type": "invoke", "callback": 1, "args": [[sample, epoch], cells]},
            ),
            ({"type": "return", "value": [5, DAWN]}, result([5, DAWN])),
            (call("Sack.new"), result({"object": 1})),
            (call("mixed.echo_sized", value={"object": 1}), result({"object": 1})),
            (call("Sized.size=", 1, value=7), result()),
            (call("Sized.size", 1), result(7)),
            (call("Sized.tags=", 1, value=["b"]), result()),
            (call("Sized.tags", 1), result(["b"])),
            (call("Counting.numbers", 1), result([1, None])),
            (call("Bag.stamp", 1, at=DAWN), result(DAWN)),
            (call("Bag.again", 1), {"type": "entered", "value": {"object": 1}}),
            ({"type": "throw", "token": 7}, {"type": "thrown", "token": 7}),
            (
                call("mixed.knot"),
                {
                    "type": "error",
                    "kind": "knotted",
                    "fields": [3, None, array([[1, 0]], "bool"), [["a", leaf]]],
                },
            ),
        ],
    )
