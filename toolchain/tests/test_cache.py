import signal
import subprocess
import sys
import time

import pytest

from mxloom_toolchain import cache
from mxloom_toolchain.errors import UnavailableError


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MXLOOM_CACHE", str(tmp_path / "cache"))


def ensure_in_a_process(body):
    script = f"""
import os, time
from mxloom_toolchain.command import Command
from mxloom_toolchain import cache
def make(folder):
    {body}
cache.ensure("builds/entry", "Building", make)
"""
    return subprocess.Popen([sys.executable, "-c", script])


def test_an_entry_is_made_once(tmp_path):
    made = []
    folders = [cache.ensure("builds/entry", "Building", made.append) for _ in range(2)]
    assert made == [tmp_path / "cache/builds/entry"]
    assert folders == made * 2


def test_processes_that_race_make_it_once(tmp_path):
    log = tmp_path / "log"
    body = f"open({str(log)!r}, 'a').write('made'); time.sleep(0.3)"
    racers = [ensure_in_a_process(body) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert log.read_text() == "made"


def test_a_killed_build_heals():
    assert ensure_in_a_process("(folder / 'half').touch(); os._exit(9)").wait() == 9
    assert cache.finished("builds/entry") is None
    folder = cache.ensure("builds/entry", "Building", lambda folder: (folder / "whole").touch())
    assert [file.name for file in folder.iterdir()] == ["whole"]


def test_a_compiler_that_outlives_its_command_cannot_spoil_the_next_build():
    late = 'kill -KILL $PPID; sleep 0.5; touch "$0/late"'
    body = f"Command(('/bin/sh', '-c', {late!r}, str(folder)), os.environ).check()"
    assert ensure_in_a_process(body).wait() == -signal.SIGKILL
    folder = cache.ensure("builds/entry", "Building", lambda folder: time.sleep(1))
    assert list(folder.iterdir()) == []


def test_a_deleted_entry_is_made_again():
    made = []
    cache.ensure("entry", "Building", made.append).rmdir()
    cache.ensure("entry", "Building", made.append)
    assert len(made) == 2


def test_an_unusable_cache_says_how_to_move_it(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(UnavailableError, match="Set MXLOOM_CACHE"):
        cache.ensure("builds/entry", "Building", print)


def test_keys_follow_names_and_contents_but_not_places(tmp_path):
    def key(folder, name, text):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(text)
        return cache.content_key(tmp_path / folder)

    first = key("a", "x", "1")
    assert key("b", "x", "1") == first
    assert first not in (key("c", "y", "1"), key("d", "x", "2"))
    assert cache.content_key("ab", "c") != cache.content_key("a", "bc")
