"""Every function of the C API, given what no caller should give it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from mxloom_toolchain import layout
from mxloom_toolchain.languages.c import C

HERE = Path(__file__).parent
HEADERS = layout.binding("c") / "include" / "mxloom"
TYPES = (HEADERS / "types.h").read_text()
OBJECTS = set(re.findall(r"mxl_handle handle;[^}]*} (\w+);", TYPES))
ENUMS = set(re.findall(r"typedef enum {[^}]*} (\w+);", TYPES))
CALLBACKS = set(re.findall(r"struct (\w+) {[^}]*\(\*destroy\)", TYPES))
PROTOTYPE = re.compile(r"MXL_API [^(;]*?(\w+)\(([^;]*?)mxl_frame \*frame\);")

PROGRAM = """\
#include "check.h"

static mxl_frame frame, *f = &frame;
static float number;
static mxl_handle live, released, scope;

static void expect(const char *call, const char *words)
{
    if (!mxl_failed(f) || !strstr(f->error.message, words))
        printf("%s: %s\\n", call, mxl_failed(f) ? f->error.message : "no error");
    mxl_clear(f);
}

int main(void)
{
    mxl_frame lasting = {0};
    live = scalar(1, &lasting).handle;
    scope = mxl_autograd_record(NULL, &lasting).handle;
    released = scalar(1, f).handle;
    mxl_clear(f);
    mxl_release(released);
    CALLS
}
"""


def choices(kind):
    """A value that the C layer accepts, and bad ones with what their errors must say."""
    if kind in OBJECTS:
        handles = {"0": "null handle", "released": "stale", "-1": "stale", "scope": "expected"}
        return f"({kind}){{live}}", {f"({kind}){{{h}}}": words for h, words in handles.items()}
    if kind in ENUMS:
        return "1", dict.fromkeys(("-1", "999"), "none of its constants")
    if kind.startswith(("mxl_list_of_", "mxl_map_of_", "mxl_bytes")):
        bad = {f"({kind}){{(void *)f, -1}}": "negative", f"({kind}){{NULL, 1}}": "null"}
        return f"({kind}){{0}}", bad
    if kind in CALLBACKS:
        return f"({kind}){{(void *)abort}}", {f"({kind}){{0}}": "null function"}
    if kind == "mxl_value":
        bad = {"(mxl_value){.tag = 99}": "malformed", "mxl_object_value(released)": "stale"}
        return "mxl_none()", bad | {"mxl_list_value(NULL, -1)": "negative"}
    if kind == "mxl_array":
        return "(mxl_array){.data = &number}", {"(mxl_array){0}": "null data"}
    if kind == "const char *":
        return '"a"', {'"\\xff"': "UTF-8"}
    return "0" if kind.endswith("*") else f"({kind}){{0}}", {}


def bad_calls():
    for header in sorted(HEADERS.glob("api/*.h")):
        for name, parameters in PROTOTYPE.findall(header.read_text()):
            kinds = [re.sub(r"\w+$", "", each).strip() for each in parameters.split(",")[:-1]]
            good = [choices(kind)[0] for kind in kinds]
            for at, kind in enumerate(kinds):
                for bad, words in choices(kind)[1].items():
                    if at and name.endswith("_set") and words == "null handle":
                        continue  # An optional property takes it for none.
                    yield f"{name}({', '.join([*good[:at], bad, *good[at + 1 :], 'f'])})", words


def test_every_typed_function_refuses_each_bad_argument(tmp_path):
    calls = list(bad_calls())
    lines = [f'{call}; expect("{n}", "{words}");' for n, (call, words) in enumerate(calls)]
    (tmp_path / "calls.c").write_text(PROGRAM.replace("CALLS", "\n".join(lines)))
    C().link(tmp_path / "calls.c", tmp_path / "calls", ["-O0", f"-I{HERE}"])
    printed = C().toolchain().command(tmp_path / "calls").check(timeout=300)
    print(len(calls), "calls")
    answers = (line.split(": ", 1) for line in printed.splitlines())
    wrong = [f"{calls[int(n)]}: {answer}" for n, answer in answers]
    assert len(calls) > 4000 and not wrong, "\n".join(wrong)


@pytest.mark.parametrize("count", [5000, pytest.param(200_000, marks=pytest.mark.exhaustive)])
def test_generated_calls_get_results_or_clear_errors(count):
    command = [sys.executable, HERE / "generated_calls.py", "1", str(count)]
    done = subprocess.run(command, capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0, done.stderr
