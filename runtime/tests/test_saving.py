"""A save that is killed, or fails, at any of its system calls leaves the old files or the new."""

import contextlib
import errno
import itertools
import os
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import mxloom as mx
from mxloom_runtime.formats import saving


def network(version):
    return mx.sym.MakeLoss(mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=version, name="f"))


def stepped(module):
    module.bind([("data", (1, 2))], None)
    module.init_params()
    module.init_optimizer(optimizer="adam")
    module.forward_backward(mx.io.DataBatch([mx.nd.ones((1, 2))]))
    module.update()
    return module


def module(version):
    made = stepped(mx.mod.Module(network(version), label_names=None))
    return lambda prefix: made.save_checkpoint(prefix, 0, save_optimizer_states=True)


def buckets(version):
    made = stepped(mx.mod.BucketingModule(lambda _: (network(version), ["data"], None), version))
    return lambda prefix: made.save_checkpoint(prefix, 0)


def block(version):
    made = mx.gluon.nn.Dense(version)
    made.initialize()
    made.hybridize()
    made(mx.nd.ones((1, 2)))
    return made.export


def arrays(version):
    return lambda prefix: mx.nd.save(prefix, [mx.nd.ones(version)])


def as_loads_see_it(folder):
    found = {}
    for name in {file.name for file in folder.rglob("m*")}:
        with contextlib.suppress(FileNotFoundError), saving.open_saved(f"{folder}/{name}") as file:
            found[name] = file.read()
    return found


def as_others_see_it(folder):
    return {file.name: file.read_bytes() for file in folder.glob("m*")}


def disturb_at(moment, disturb, save):
    """Returns whether the save has that many system calls."""
    calls = itertools.count()

    def watch(frame, event, function):
        if event == "c_call" and is_system_call(function) and next(calls) == moment:
            disturb()

    sys.setprofile(watch)
    try:
        with contextlib.suppress(OSError):
            save()
    finally:
        sys.setprofile(None)
    return next(calls) > moment


def is_system_call(function):
    names = "open write flush fsync fchmod mkdir rmdir link unlink rename replace"
    of_text = isinstance(function.__self__, str)
    return function.__name__ in names.split() and not of_text


def killed_at(moment, save):
    if not (child := os.fork()):
        try:
            disturb_at(moment, lambda: os.kill(os.getpid(), signal.SIGKILL), save)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def disk_full_at(moment, save):
    def fail():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return disturb_at(moment, fail, save)


@pytest.mark.parametrize("mishap", [killed_at, disk_full_at])
@pytest.mark.parametrize("kind", [module, buckets, block, arrays])
def test_every_moment_of_a_save(kind, mishap, tmp_path):
    save_old, save_new = kind(1), kind(2)
    save_old(tmp_path / "m")
    old = as_others_see_it(tmp_path)
    save_new(tmp_path / "m")
    new, outcomes = as_others_see_it(tmp_path), []
    for moment in itertools.count():
        (folder := tmp_path / str(moment)).mkdir()
        for name, content in old.items():
            (folder / name).write_bytes(content)
        if not mishap(moment, lambda folder=folder: save_new(folder / "m")):
            break
        outcomes.append([old, new].index(seen := as_loads_see_it(folder)))
        for name, content in as_others_see_it(folder).items():
            assert content in (old.get(name), new[name])
        mx.nd.save(folder / "other", [])
        assert as_others_see_it(folder) == seen
        assert not list(folder.glob(".*"))
    assert set(outcomes) == {0, 1}


def test_a_checkpoint_that_was_killed_between_its_renames_loads(tmp_path):
    module(1)(tmp_path / "m")
    before, save = as_others_see_it(tmp_path), module(2)
    for moment in itertools.count():
        assert killed_at(moment, lambda: save(tmp_path / "m"))
        if as_loads_see_it(tmp_path) != before:
            break
    assert as_others_see_it(tmp_path) == before
    loaded = mx.mod.Module.load(tmp_path / "m", 0, load_optimizer_states=True, label_names=None)
    loaded.bind([("data", (1, 2))], None)
    loaded.init_optimizer(optimizer="adam")
    assert loaded.get_params()[0]["f_bias"].shape == (2,)


def test_saves_at_the_same_time_do_not_mix(tmp_path):
    def save(version):
        for _ in range(10):
            with saving.together():
                for name in ("m1", "m2", "m3"):
                    with saving.replacing(f"{tmp_path}/{name}") as file:
                        file.write(bytes([version]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(4)))
    assert sorted(file.name for file in tmp_path.iterdir()) == ["m1", "m2", "m3"]
    assert len(set(as_others_see_it(tmp_path).values())) == 1


@pytest.mark.parametrize("has_anonymous_files", [True, False])
def test_links_and_permissions_stay(has_anonymous_files, tmp_path, monkeypatch):
    if not has_anonymous_files:
        monkeypatch.delattr(os, "O_TMPFILE")
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    mx.nd.save(link, [mx.nd.ones(2)])
    assert link.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert mx.nd.load(target)[0].shape == (2,)
    assert sorted(tmp_path.iterdir()) == [link, target]


def test_a_bucket_key_that_no_file_can_be_named_after_is_refused(tmp_path):
    net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1)
    model = mx.mod.BucketingModule(lambda _: (net, ["data"], None), "a\0")
    model.bind([("data", (1, 1))])
    model.init_params()
    with pytest.raises(OSError, match="zero byte"):
        model.save_checkpoint(tmp_path / "model", 0)
    assert not list(tmp_path.iterdir())


def test_new_parameters_and_the_removal_of_old_states_happen_together(tmp_path):
    with_states, new = module(1), stepped(mx.mod.Module(network(2), label_names=None))
    outcomes = set()
    for moment in itertools.count():
        with_states(tmp_path / "m")
        old = as_others_see_it(tmp_path)
        killed = killed_at(moment, lambda: new.save_checkpoint(tmp_path / "m", 0))
        seen = as_loads_see_it(tmp_path)
        assert seen == old or "m-0000.states" not in seen
        outcomes.add(seen["m-0000.params"] == old["m-0000.params"])
        assert ("m-0000.states" in seen) == (seen["m-0000.params"] == old["m-0000.params"])
        if not killed:
            break
    assert outcomes == {True, False}
    assert sorted(os.listdir(tmp_path)) == ["m-0000.params", "m-symbol.json"]  # noqa: PTH208


def test_states_stay_as_long_as_they_fit_the_parameters(tmp_path):
    made, states = stepped(mx.mod.Module(network(1), label_names=None)), tmp_path / "m-0000.states"
    made.save_checkpoint(tmp_path / "m", 0, save_optimizer_states=True)
    mx.model.save_checkpoint(tmp_path / "m", 0, made.symbol, *made.get_params())
    assert states.exists()
    made.update()
    made.save_optimizer_states(states)
    made.save_checkpoint(tmp_path / "m", 0)
    assert states.exists()
    made.update()
    mx.model.save_checkpoint(tmp_path / "m", 0, made.symbol, *made.get_params())
    assert not states.exists()
