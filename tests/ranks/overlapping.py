"""Every rank trains with and without overlap. Sums are of small integers, and so exact."""

import atexit

import numpy as np
import pytest

import mxloom as mx
from mxloom import autograd, gluon, nd
from mxloom_runtime.training.distributed.joining import join


@atexit.register
def require_finished_sums():
    """It is registered before the store's own handler, and so runs after it."""
    assert not RANKS._started


RANK, RANKS = mx.kv.create("dist_sync").rank, join()
WIDTH, STEPS = 300, 6


class Scales(gluon.HybridBlock):
    """The order of its names is not that in which its gradients are written."""

    def __init__(self):
        super().__init__(prefix="")
        for name in ("b", "d", "a", "c"):
            setattr(self, name, self.params.get(name, shape=(WIDTH, WIDTH), init="ones"))
        self.small = self.params.get("small", shape=(1, 1), init="ones")

    def hybrid_forward(self, functions, x, a, b, c, d, small):
        total = functions.broadcast_mul(x, small)
        for factor, weight in enumerate((b, d, a, c), 1):
            total = total + functions.dot(x * factor, weight)
        return total


class Run:
    """`log` has "start" for each sum that starts, and "step" before each step."""

    def __init__(self, log, contexts=1, **settings):
        self.log, self.contexts = log, [mx.cpu(n) for n in range(contexts)]
        self.net = Scales()
        self.net.initialize(ctx=self.contexts)
        self.net.hybridize()
        self.parameters = list(self.net.collect_params().values())
        rate = {"learning_rate": 1}
        self.trainer = gluon.Trainer(self.parameters, "sgd", rate, "dist_sync", **settings)

    def backward(self, value):
        with autograd.record():
            outputs = [self.net(nd.full((1, WIDTH), value + RANK, c)) for c in self.contexts]
        autograd.backward(outputs)

    def step(self):
        self.log.append("step")
        self.trainer.step(1)
        self.log.append("done")

    def weights(self):
        return [each.list_data()[-1].asnumpy() for each in self.parameters]


def compare(patch, program):
    """Returns how many sums started in the last backward pass, and how many in the last step."""
    log, start = [], RANKS.start_sum
    patch.setattr(RANKS, "start_sum", lambda *arrays: (log.append("start"), start(*arrays)))
    overlapped = program(log)
    before, during = (part.count("start") for part in " ".join(log).split("done")[-2].split("step"))
    patch.setattr(RANKS, "overlaps", False)
    for ours, plain in zip(overlapped, program([]), strict=True):
        assert np.array_equal(ours, plain) and (ours != 1).all()
    return before, during


def training(between=lambda run, step: None, **settings):
    def program(log):
        run = Run(log, **settings)
        for step in range(STEPS):
            run.backward(step + 1)
            between(run, step)
            run.step()
        return run.weights()

    return program


def check_all_sums_start_in_backward_and_gradients_stay_local(patch):
    def read(run, step):
        assert (run.net.b.list_grad()[0].asnumpy() == step + 1 + RANK).all()

    for settings in ({}, {"update_on_kvstore": False}, {"contexts": 1 + RANK % 2}):
        with patch.context() as inner:
            assert compare(inner, training(read, **settings)) == (5, 0)


def check_one_rank_changes_a_gradient(patch):
    def clip(run, step):
        if RANK == 1 and step == STEPS - 1:
            run.net.a.grad()[7] = -3

    assert compare(patch, training(clip, update_on_kvstore=False)) == (5, 1)


def check_a_program_that_always_clips_sums_once(patch):
    def clip(run, step):
        run.net.a.grad()[:] = nd.clip(run.net.a.grad(), 0, 4)

    assert compare(patch, training(clip)) == (0, 5)


def check_ranks_differ_in_their_backward_passes(patch):
    def again(run, step):
        if RANK == 2 and step == 4:
            run.backward(9)
        if RANK == 0 and step == 2:
            run.net.hybridize(False)

    compare(patch, training(again))


def check_two_trainers_take_turns(patch):
    def program(log):
        runs = [Run(log), Run(log, update_on_kvstore=False)]
        for turn in (0, 0, 0, 0, 1, 0, 1):
            for run in runs:
                run.backward(turn + 1)
            runs[turn].step()
        return runs[0].weights() + runs[1].weights()

    assert compare(patch, program) == (0, 5)


def check_a_module(patch):
    def program(log):
        model = mx.mod.Module(mx.sym.MakeLoss(Scales()(mx.sym.var("data"))), label_names=None)
        model.bind([("data", (1, WIDTH))])
        model.init_params(mx.init.One())
        model.init_optimizer("dist_sync", optimizer_params={"learning_rate": 1, "rescale_grad": 1})
        for step in range(STEPS):
            model.forward_backward(mx.io.DataBatch([nd.full((1, WIDTH), step + RANK)]))
            log.append("step")
            model.update()
            log.append("done")
        return [each.asnumpy() for each in model.get_params()[0].values()]

    assert compare(patch, program) == (5, 0)


def check_the_job_ends_with_sums_that_only_one_rank_started(patch):
    run = Run([])
    for step in range(STEPS):
        run.backward(step)
        run.step()
    if RANK == 1:
        run.backward(1)
        assert RANKS._started


checks = [check for name, check in list(globals().items()) if name.startswith("check_")]
for check in checks:
    with pytest.MonkeyPatch.context() as patch:
        check(patch)
print(f"{len(checks)} checks passed\n", end="")
