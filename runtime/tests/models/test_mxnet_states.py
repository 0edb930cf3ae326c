"""Training resumes from the `.states` files of the real MXNet, with the steps that it makes."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx

SCRIPT = Path(__file__).with_name("resuming_programs.py")
PROGRAMS = runpy.run_path(str(SCRIPT))
OPTIMIZERS = list(PROGRAMS["OPTIMIZERS"])
# MXNet shares one sum of gradients between the contexts, and starts it as an alias of a gradient.
ON_SEVERAL = [name for name in OPTIMIZERS if name != "batches"]
CASES = [
    *(f"trainer-{name}{how}" for name in OPTIMIZERS for how in ("", "-half", "-two-store")),
    *(f"trainer-{name}-two" for name in ON_SEVERAL),
    *(f"module-{name}{how}" for name in ON_SEVERAL for how in ("", "-two", "-two-store")),
    *(f"kvstore-{name}{how}" for name in ON_SEVERAL for how in ("", "-half-alone")),
    *(f"trainer-adam-{name}" for name in PROGRAMS["SCHEDULERS"]),
    *(f"kvstore-{name}-sparse" for name in ("momentum", "adam", "adagrad", "ftrl", "groupadagrad")),
    *("trainer-momentum-rows", "trainer-adam-rows-two", "trainer-groupadagrad"),
    *("trainer-lars-late", "trainer-momentum-two-store-factor", "module-adam-begun-factor"),
    *("module-adam-fixed", "module-adam-fixed-two", "module-sgd-fixed-two"),
    *("module-adam-two-apart", "trainer-sgld"),
]
STORED = sorted(Path(__file__).with_name("stored").glob("*/*.states"))
"""Written by running `resuming_programs.py FOLDER CASE...` with the MXNet that names the folder."""


@pytest.fixture(scope="module")
def saved_by_mxnet(oracle_python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("states")
    oracle_python.command(SCRIPT, folder, *CASES).check(timeout=600)
    return folder


def check_resumes(folder, case, resumed_as=None):
    runs = np.load(folder / f"{case}.npz")
    ours = PROGRAMS["resume"](mx, resumed_as or case, str(folder / f"{case}.states"), runs["saved"])
    np.testing.assert_allclose(ours, runs["resumed"], atol=1e-3 if "half" in case else 2e-5, rtol=0)


@pytest.mark.parametrize("case", [case for case in CASES if "sgld" not in case])
def test_the_next_steps_are_mxnets(saved_by_mxnet, case):
    check_resumes(saved_by_mxnet, case)


@pytest.mark.parametrize(
    ("case", "resumed_as"),
    [
        ("trainer-adam-poly", "trainer-sgd"),
        ("trainer-adam-two", "trainer-adam-two-store"),
        ("trainer-adam-two-store", "trainer-adam-two"),
        ("module-adam", "module-adam-two"),
        ("module-adam", "module-adam-two-store"),
        ("module-adam-two", "module-adam"),
        ("module-adam-two-store", "module-adam"),
        ("module-adam-fixed-two", "module-adam-fixed"),
        ("module-adam-fixed", "module-adam-fixed-two"),
    ],
)
def test_a_run_resumes_in_another_setup(saved_by_mxnet, case, resumed_as):
    check_resumes(saved_by_mxnet, case, resumed_as)


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_stored_files_resume(file):
    check_resumes(file.parent, file.stem)


@pytest.mark.parametrize("case", ["trainer-adam-multi", "trainer-batches-half", "module-sgd-two"])
def test_loaded_states_are_saved_again_whole(saved_by_mxnet, case, tmp_path):
    runs = np.load(saved_by_mxnet / f"{case}.npz")
    run = PROGRAMS["start"](mx, case, runs["saved"])
    run.load(saved_by_mxnet / f"{case}.states")
    run.save(tmp_path / f"{case}.states")
    np.savez(tmp_path / f"{case}.npz", **runs)
    check_resumes(tmp_path, case)


def test_sgld_keeps_its_settings_and_count(saved_by_mxnet):
    trainer = PROGRAMS["start"](mx, "trainer-adam").trainer
    trainer.load_states(saved_by_mxnet / "trainer-sgld.states")
    optimizer = trainer.optimizer
    assert (type(optimizer), optimizer.wd, optimizer.num_update) == (mx.optimizer.SGLD, 0.01, 4)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_protocol_is_read(saved_by_mxnet, protocol, in_every_protocol):
    check_resumes(in_every_protocol / str(protocol), "trainer-adam-multi")


@pytest.fixture(scope="module")
def in_every_protocol(saved_by_mxnet, oracle_python):
    program = (
        "import os, pickle, shutil, sys\n"
        "os.chdir(sys.argv[1])\n"
        "content = pickle.load(open('trainer-adam-multi.states', 'rb'))\n"
        "for protocol in range(6):\n"
        "    os.mkdir(str(protocol))\n"
        "    shutil.copy('trainer-adam-multi.npz', str(protocol))\n"
        "    with open(f'{protocol}/trainer-adam-multi.states', 'wb') as file:\n"
        "        pickle.dump(content, file, protocol)\n"
    )
    oracle_python.command("-c", program, saved_by_mxnet).check(timeout=300)
    return saved_by_mxnet


@pytest.mark.parametrize(
    ("case", "loaded_as", "message"),
    [
        ("module-adam", "module-momentum", "is not one of SGD"),
        ("kvstore-adam-half-alone", "kvstore-adam", "saved with multi_precision"),
        ("kvstore-adam", "trainer-adam", "a state for 'a', which is no parameter here"),
    ],
)
def test_states_of_another_run_are_refused(saved_by_mxnet, case, loaded_as, message):
    with pytest.raises(mx.MXNetError, match=message):
        PROGRAMS["start"](mx, loaded_as).load(saved_by_mxnet / f"{case}.states")


def test_damaged_files_are_refused_or_usable(saved_by_mxnet):
    whole = (saved_by_mxnet / "trainer-adam-multi.states").read_bytes()
    updater, random = mx.optimizer.get_updater(mx.optimizer.SGD()), np.random.default_rng(0)
    for length in range(0, len(whole), 7):
        with pytest.raises(mx.MXNetError, match=r"^the states "):
            updater.set_states(whole[:length])
    refusals = []
    for position in random.integers(len(whole), size=600):
        try:
            updater.set_states(whole[:position] + random.bytes(1) + whole[position + 1 :])
        except mx.MXNetError as error:
            refusals.append(str(error))
    assert refusals
    assert [each for each in refusals if "the states" not in each] == []


def test_lars_corrects_its_momentum_after_loading_mxlooms_own_file(tmp_path):
    run = PROGRAMS["start"](mx, "trainer-lars-late")
    saved = PROGRAMS["train"](run, 0)
    run.save(tmp_path / "own.states")
    resumed = PROGRAMS["resume"](mx, "trainer-lars", tmp_path / "own.states", saved)
    np.testing.assert_array_equal(resumed, PROGRAMS["train"](run, PROGRAMS["STEPS"]))
