import signal
import subprocess
import sys

import pytest

ECHO = {
    "echo.py": "import sys; print(*sys.argv[1:], input(), sep='|'); sys.exit(7)",
    "echo.c": r"""
        #include <stdio.h>
        int main(int argc, char **argv) {
            for (int i = 1; i < argc; i++) printf("%s|", argv[i]);
            for (int c; (c = getchar()) != EOF;) putchar(c);
            return 7;
        }""",
}


def run(*arguments, stdin=""):
    command = [sys.executable, "-m", "mxloom_cli", "run", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MXLOOM_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("name", ECHO)
def test_arguments_streams_and_status_pass_through(tmp_path, name):
    (tmp_path / name).write_text(ECHO[name])
    done = run(name, "--help", "two words", "--", "-x", stdin="typed\n")
    assert (done.stdout, done.returncode) == ("--help|two words|--|-x|typed\n", 7)


def test_death_by_a_signal_passes_through(tmp_path):
    (tmp_path / "die.py").write_text("import signal; signal.raise_signal(signal.SIGTERM)")
    assert run("die.py").returncode == -signal.SIGTERM


def test_a_changed_header_rebuilds_the_program(tmp_path):
    (tmp_path / "main.c").write_text('#include "status.h"\nint main(void) { return STATUS; }')
    for status in (3, 4):
        (tmp_path / "status.h").write_text(f"#define STATUS {status}")
        assert run("main.c").returncode == status


def test_a_compile_error_is_shown_without_a_traceback(tmp_path):
    (tmp_path / "bad.c").write_text("int main(void) { return nonesuch; }")
    done = run("bad.c")
    assert (done.returncode, done.stdout) == (1, "")
    assert "bad.c:1" in done.stderr
    assert "Traceback" not in done.stderr


def test_an_unknown_kind_of_file_lists_the_known(tmp_path):
    (tmp_path / "main.rb").touch()
    done = run("main.rb")
    assert done.returncode == 2
    assert ".py .pl .t .cs .hs .jl .c" in done.stderr


def test_a_missing_file_is_named():
    done = run("gone.py")
    assert done.returncode == 2
    assert "gone.py" in done.stderr
