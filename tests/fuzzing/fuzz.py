"""Feeds one reader damaged inputs. Each must load or be refused clearly, within time and memory.

With `--inputs N` the inputs follow from `--seed` alone. With `--seconds N`, atheris guides them by
coverage. An input for each distinct fault is kept in the folder, and the status is then 1.
"""

import argparse
import contextlib
import logging
import os
import random
import resource
import signal
import tempfile
import time
import traceback
import tracemalloc
import warnings
from collections import Counter
from pathlib import Path

import mutation

CPU_SECONDS = 2
ADDRESS_SPACE = 4 << 30
SPARE_BYTES = 8 << 20
BYTES_PER_BYTE = 200
_REFUSED = object()


class OverrunError(BaseException):
    pass


def _out_of_time(*_):
    raise OverrunError(f"more than {CPU_SECONDS} seconds")


class Judge:
    def __init__(self, reader, folder):
        self.reader, self.folder = reader, folder
        self.outcomes, self.faults = Counter(), set()
        signal.signal(signal.SIGPROF, _out_of_time)
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))

    def _read(self, data):
        tracemalloc.start()
        try:
            loaded = self.reader.read(data)
        except self.reader.refusals as error:
            if "internal error" in str(error) or self.reader.place not in str(error):
                raise
            loaded = _REFUSED
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        if peak > SPARE_BYTES + BYTES_PER_BYTE * len(data):
            raise OverrunError(f"{peak} bytes were allocated")
        return loaded

    def _outcome(self, data):
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            if (loaded := self._read(data)) is _REFUSED:
                return "refused"
            self.reader.use(loaded)
            return "loaded"
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def try_input(self, data):
        # A first use imports modules, which is not the input's doing.
        with contextlib.suppress(Exception, OverrunError):
            self.outcomes[self._outcome(data)] += 1
            return
        try:
            self.outcomes[self._outcome(data)] += 1
        except (Exception, OverrunError):
            self.outcomes["faults"] += 1
            self._keep(data, traceback.format_exc())

    def _keep(self, data, report):
        place = [line for line in report.splitlines() if line.startswith("  File ")][-1]
        if place not in self.faults:
            self.faults.add(place)
            file = self.folder / f"fault-{len(self.faults)}"
            file.write_bytes(data)
            print(f"{file}:\n{report[-1500:]}", flush=True)

    def conclude(self):
        counts = (f"{self.outcomes[name]} {name}" for name in ("loaded", "refused", "faults"))
        print(f"{', '.join(counts)}, in {time.process_time():.0f} CPU seconds", flush=True)
        # libFuzzer's loop has no other way out.
        os._exit(bool(self.faults))


def _seeded(judge, seeds, count, seed):
    source = random.Random(seed)
    for _ in range(count):
        judge.try_input(mutation.mutated(source.choice(seeds), source, seeds, judge.reader.changes))


def _guided(atheris, judge, seeds, seconds, seed):
    corpus, deadline = Path(tempfile.mkdtemp(dir=judge.folder)), time.monotonic() + seconds
    for number, data in enumerate(seeds):
        (corpus / str(number)).write_bytes(data)

    def mutate(data, longest, draw):
        if draw % 4 == 0:
            return atheris.Mutate(data, longest)
        if draw % 4 == 1:  # The corpus fills with inputs that fail an early check.
            data = seeds[draw // 4 % len(seeds)]
        return mutation.mutated(data, random.Random(draw), seeds, judge.reader.changes)

    def try_input(data):
        judge.try_input(data)
        if time.monotonic() > deadline:
            judge.conclude()

    flags = [f"-seed={seed}", f"-max_len={mutation.LONGEST}", "-timeout=120", "-verbosity=0"]
    flags.append(f"-artifact_prefix={judge.folder}/")
    atheris.Setup(["fuzz", str(corpus), *flags], try_input, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--inputs", type=int)
    length.add_argument("--seconds", type=int)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    with contextlib.ExitStack() as stack:
        if options.seconds:
            import atheris

            ours = ["mxloom_runtime", "mxloom_generator", "mxloom_conformance"]
            stack.enter_context(atheris.instrument_imports(include=ours))
        from readers import READERS

        options.folder.mkdir(parents=True, exist_ok=True)
        reader = READERS[options.reader](Path(tempfile.mkdtemp(dir=options.folder)))
        seeds = reader.seeds()
        for data in dict.fromkeys(seeds):
            with contextlib.suppress(*reader.refusals):
                reader.use(reader.read(data))
    judge = Judge(reader, options.folder)
    if options.seconds:
        _guided(atheris, judge, seeds, options.seconds, options.seed)
    _seeded(judge, seeds, options.inputs, options.seed)
    judge.conclude()


if __name__ == "__main__":
    main()
