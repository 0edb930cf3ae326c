"""Runs that MXNet stops and saves, and that it and mxloom then resume. Also runs in Python 2."""

# ruff: noqa: B905
import os
import sys
import warnings

import numpy as np

OPTIMIZERS = {
    "sgd": ("sgd", {}),
    "momentum": ("sgd", {"momentum": 0.8, "clip_gradient": 0.4}),
    "ccsgd": ("ccsgd", {"momentum": 0.8}),
    "nag": ("nag", {"momentum": 0.8}),
    "signum": ("signum", {"momentum": 0.7, "wd_lh": 0.01}),
    "adam": ("adam", {"beta1": 0.8, "epsilon": 1e-3}),
    "adagrad": ("adagrad", {"eps": 0.1}),
    "adadelta": ("adadelta", {"rho": 0.8, "epsilon": 1e-3}),
    "rmsprop": ("rmsprop", {"gamma1": 0.8}),
    "centered": ("rmsprop", {"centered": True, "gamma2": 0.7, "clip_weights": 0.9}),
    "ftrl": ("ftrl", {"lamda1": 0.02, "beta": 2}),
    "ftml": ("ftml", {"beta1": 0.5}),
    "adamax": ("adamax", {"beta2": 0.9}),
    "nadam": ("nadam", {"schedule_decay": 0.1}),
    "lamb": ("lamb", {"upper_bound": 1.5}),
    "lars": ("lars", {"momentum": 0.8, "eta": 0.5, "eps": 0.01}),
    "lbsgd": ("lbsgd", {"momentum": 0.8, "updates_per_epoch": 4, "begin_epoch": 1}),
    "batches": ("lbsgd", {"batch_scale": 3, "updates_per_epoch": 3, "begin_epoch": 1}),
    "dcasgd": ("dcasgd", {"lamda": 0.3}),  # With momentum, MXNet's own step raises an error.
    "test": ("test", {}),
}
SCHEDULERS = {
    "factor": ("FactorScheduler", {"step": 2, "factor": 0.7}),
    "floor": ("FactorScheduler", {"step": 1.0, "factor": 0.5, "stop_factor_lr": 0.03}),
    "late": ("FactorScheduler", {"step": 4, "factor": 0.5}),
    "multi": ("MultiFactorScheduler", {"step": [np.int64(1), 3, 5.5], "factor": np.float32(0.5)}),
    "warm": ("MultiFactorScheduler", {"step": [6], "factor": 0.5, "warmup_steps": 6}),
    "poly": ("PolyScheduler", {"max_update": 7, "pwr": 3, "final_lr": 0.01, "warmup_steps": 2}),
    "cosine": ("CosineScheduler", {"max_update": 9, "base_lr": 0.2}),
}
STEPS = 4
SHAPE = (6, 3)


def values(seed, shape=SHAPE):
    return np.random.RandomState(seed).uniform(-1, 1, shape).astype("float32")


class Run:
    """A case is a front end, an optimizer and options, joined by dashes."""

    def __init__(self, mx, case, weights=None):
        words = case.split("-")
        self.mx, self.options = mx, set(words[2:])
        self.name, own = OPTIMIZERS.get(words[1], (words[1], {}))
        self.settings = dict(own, learning_rate=0.1)
        self.is_sparse = "sparse" in self.options or "rows" in self.options
        # NAG's decay differs on purpose (OPT-17).
        if not (self.is_sparse or self.name in ("groupadagrad", "nag")):
            self.settings["wd"] = 0.01
        # A resumed Trainer must get its scheduler from the file.
        is_scheduled = weights is None or words[0] != "trainer"
        for name in self.options & set(SCHEDULERS if is_scheduled else ()):
            kind, settings = SCHEDULERS[name]
            self.settings["lr_scheduler"] = getattr(mx.lr_scheduler, kind)(**settings)
        if "begun" in self.options and weights is not None:
            self.settings["begin_num_update"] = STEPS
        self.dtype = "float16" if "half" in self.options else "float32"
        if "half" in self.options:
            self.settings["multi_precision"] = True
        self.contexts = [mx.cpu(0), mx.cpu(1)] if "two" in self.options else [mx.cpu(0)]
        self.on_store = "store" in self.options
        initial = [values(i) for i in range(3)] if weights is None else weights
        self.set_up([mx.nd.array(each, dtype=self.dtype) for each in initial])

    def gradient(self, step, index):
        gradient = values(100 + 10 * step + index)
        if self.is_sparse:
            gradient[step % 3 :: 3] = 0
        array = self.mx.nd.array(gradient, dtype=self.dtype)
        return array.tostype("row_sparse") if self.is_sparse else array


class TrainerRun(Run):
    def set_up(self, initial):
        gluon, self.params = self.mx.gluon, []
        for i, value in enumerate(initial):
            storage = {"grad_stype": "row_sparse"} if "rows" in self.options else {}
            weight = gluon.Parameter(
                "w" + str(i), shape=SHAPE, dtype=self.dtype, lr_mult=1 - 0.25 * i, **storage
            )
            weight.initialize(ctx=self.contexts)
            weight.set_data(value)
            self.params.append(weight)
        store = {"kvstore": self.mx.kv.create("local")} if self.on_store else {}
        if self.on_store or len(self.contexts) > 1:
            store["update_on_kvstore"] = self.on_store
        self.trainer = gluon.Trainer(self.params, self.name, self.settings, **store)
        self.save, self.load = self.trainer.save_states, self.trainer.load_states

    def step(self, step):
        for i, weight in enumerate(self.params):
            for data, gradient in zip(weight.list_data(), weight.list_grad()):
                self.gradient(step, i).copyto(gradient)
                data._fresh_grad = True
        self.trainer.step(2)

    def weights(self):
        return [weight.list_data()[-1] for weight in self.params]


class ModuleRun(Run):
    def set_up(self, initial):
        mx, self.names = self.mx, ["a_weight", "b_weight", "c_bias"]
        data = mx.sym.Variable("data")
        for i, name in enumerate(self.names):
            weight = mx.sym.Variable(name, shape=SHAPE, lr_mult=1 - 0.25 * i)
            data = mx.sym.tanh(mx.sym.dot(data, weight, transpose_b=i == 1))
        fixed = ["b_weight"] if "fixed" in self.options else None
        self.module = module = mx.mod.Module(
            mx.sym.MakeLoss(data), label_names=None, context=self.contexts, fixed_param_names=fixed
        )
        module.bind([("data", (4, 6))])
        module.set_params(dict(zip(self.names, initial)), {})
        os.environ["MXNET_UPDATE_ON_KVSTORE"] = str(int(self.on_store))
        module.init_optimizer(
            None if "apart" in self.options else "local", self.name, self.settings
        )
        del os.environ["MXNET_UPDATE_ON_KVSTORE"]
        self.save, self.load = module.save_optimizer_states, module.load_optimizer_states

    def step(self, step):
        self.module.forward_backward(self.mx.io.DataBatch([self.mx.nd.array(values(step, (4, 6)))]))
        self.module.update()

    def weights(self):
        return [self.module.get_params()[0][name] for name in self.names]


class StoreRun(Run):
    def set_up(self, initial):
        self.store, self.keys = self.mx.kv.create("local"), ["a", "b", "c"]
        self.stype = "row_sparse" if "sparse" in self.options else "default"
        self.store.init(self.keys, [each.tostype(self.stype) for each in initial])
        optimizer = self.mx.optimizer.create(self.name, **self.settings)
        optimizer.set_lr_mult({"b": 0.5})
        self.store.set_optimizer(optimizer)
        self.load = self.store.load_optimizer_states

    def save(self, path):
        self.store.save_optimizer_states(path, dump_optimizer="alone" not in self.options)

    def step(self, step):
        for i, key in enumerate(self.keys):
            self.store.push(key, self.gradient(step, i))

    def weights(self):
        weights = [self.mx.nd.zeros(SHAPE, dtype=self.dtype, stype=self.stype) for _ in self.keys]
        for key, weight in zip(self.keys, weights):
            if self.stype == "default":
                self.store.pull(key, weight)
            else:
                self.store.row_sparse_pull(key, weight, row_ids=self.mx.nd.arange(SHAPE[0]))
        return weights


def start(mx, case, weights=None):
    kinds = {"trainer": TrainerRun, "module": ModuleRun, "kvstore": StoreRun}
    return kinds[case.split("-")[0]](mx, case, weights)


def train(run, first_step):
    for step in range(first_step, first_step + STEPS):
        run.step(step)
    return np.array([each.asnumpy() for each in run.weights()])


def resume(mx, case, states, weights):
    run = start(mx, case, weights)
    run.load(states)
    return train(run, STEPS)


def save_and_resume(mx, folder, case):
    run, path = start(mx, case), folder + "/" + case
    saved = train(run, 0)
    run.save(path + ".states")
    np.savez(path + ".npz", saved=saved, resumed=resume(mx, case, path + ".states", saved))


if __name__ == "__main__":
    import mxnet

    warnings.simplefilter("ignore")
    for each in sys.argv[2:]:
        save_and_resume(mxnet, sys.argv[1], each)
