"""Stands between the suite and a real driver, and spoils one thing.

Usage: proxy_driver.py FAULT COMMAND...
"""

import itertools
import json
import os
import signal
import subprocess
import sys

RESULTS = itertools.count()


def without(function, argument):
    def spoil(message):
        if message.get("function") == function:
            message["args"].pop(argument, None)

    return spoil


def instead(function, harmless_getter):
    def spoil(message):
        if message.get("function") == function:
            message.update(function=harmless_getter, args={})

    return spoil


def push_loses_an_array(message):
    args = message.get("args", {})
    one_key = message.get("function") == "KVStore.push" and not isinstance(args["key"], list)
    if one_key and isinstance(args["value"], list):
        args["value"].pop()


def objects_leak(message):
    if message["type"] == "drop":
        message["objects"] = []


def errors_lose_their_kind(message):
    if message["type"] == "error":
        message["kind"] = "error"


def exceptions_are_wrapped(message):
    if message["type"] == "thrown":
        message.update(type="error", kind="error", message="a callback failed")


def warnings_are_lost(message):
    message.pop("warnings", None)


def declares_nothing(message):
    if message["type"] == "hello":
        message["capabilities"] = []


def crashes_in_push(message):
    if message.get("function") == "KVStore.push":
        print("[red]<b>about to crash\x1b[2J", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)


def gpus_are_cpus(message):
    """It claims a GPU, and quietly computes on the host."""
    if message.get("function") == "gpu":
        message["function"] = "cpu"
    if message["type"] == "result" and next(RESULTS) == 0:
        message["value"] = 1  # The suite's first call is num_gpus.


def settings_are_dropped(message):
    """Those that change the most common operators, in all their forms at once."""
    for name in (
        "axis",
        "keepdims",
        "transpose_b",
        "is_ascend",
        "mode",
        "num_group",
        "bidirectional",
    ):
        message.get("args", {}).pop(name, None)


def records_calls(message):
    if message["type"] == "call":
        with open(os.environ["RECORDED_CALLS"], "a") as file:  # noqa: PTH123
            print(json.dumps(message), file=file)


FAULTS = {
    "work_loads_are_dropped": without("Module.new", "work_load_list"),
    "ignore_stale_grad_is_dropped": without("Trainer.step", "ignore_stale_grad"),
    "module_states_are_not_loaded": without("Module.load", "load_optimizer_states"),
    "trainer_states_are_not_loaded": instead("Trainer.load_states", "Trainer.learning_rate"),
    "lr_mult_is_not_set": instead("Parameter.lr_mult=", "Parameter.name"),
}


def main(fault, *command):
    spoil = FAULTS.get(fault) or globals()[fault]
    driver = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def relay(source, destination):
        if line := source.readline():
            message = json.loads(line)
            spoil(message)
            destination.write(json.dumps(message).encode() + b"\n")
            destination.flush()
        return line

    while relay(driver.stdout, sys.stdout.buffer) and relay(sys.stdin.buffer, driver.stdin):
        pass
    driver.stdin.close()
    return driver.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
