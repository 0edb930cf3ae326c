"""Runs the distributed machines on jobs of two and three ranks, in mixed languages."""

from __future__ import annotations

import dataclasses
import itertools
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir

from mxloom_conformance.checker import Checker, require_error
from mxloom_conformance.machines.distributed_store import DistributedStoreMachine
from mxloom_conformance.machines.distributed_training import DistributedTrainingMachine
from mxloom_conformance.machines.ranks import at_once
from mxloom_conformance.profiles import Profile
from mxloom_conformance.protocol import job
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.runner import Run
from mxloom_conformance.scenarios import Scenario
from mxloom_conformance.targets import Target
from mxloom_toolchain import mpi
from mxloom_toolchain.errors import UnavailableError

_SIZES = (2, 3)
_MACHINES = {
    "distributed store": DistributedStoreMachine,
    "distributed training": DistributedTrainingMachine,
}


def run_jobs(
    targets: Sequence[Target], profile: Profile, seed: int, result: Result, timeout: float
) -> None:
    """Assigns targets to ranks round-robin, from a seeded start, so that all five get a rank."""
    try:
        mpi.find()
    except UnavailableError:
        for name in _MACHINES:
            result.note(f"{name} machine", ["MPI (the extra `mpi`)"])
        return
    dealt = itertools.islice(itertools.cycle(targets), seed % len(targets), None)
    for size in _SIZES:
        ranks = list(itertools.islice(dealt, size))
        with (
            tempfile.TemporaryDirectory(prefix="mxloom-") as folder,
            job.started([each.command() for each in ranks], timeout) as drivers,
        ):
            _JobRun(drivers, ranks, Path(folder), result, timeout).run_job(profile, seed + size)
            result.calls += sum(session.calls for session in drivers.sessions)


class _JobRun(Run):
    machines = _MACHINES

    def __init__(
        self,
        drivers: job.Drivers,
        ranks: Sequence[Target],
        folder: Path,
        result: Result,
        timeout: float,
    ) -> None:
        super().__init__(drivers.sessions[0], ranks[0], folder, result, timeout)
        self._drivers = drivers
        self._names = [f"rank {rank} ({target.name})" for rank, target in enumerate(ranks)]

    def run_job(self, profile: Profile, seed: int) -> None:
        set_hypothesis_home_dir(self._hypothesis_home())
        try:
            for name in self.machines:
                if not self._given_up():
                    self._run_machine(name, profile, seed)
            if not self._given_up():
                self._end_in_turn()
        finally:
            set_hypothesis_home_dir(None)
            self._reproducer.close()

    def _end_in_turn(self) -> None:
        """No rank exits until all have finished, so each is waited for in its own thread."""
        *staying, leaving = sessions = self._drivers.sessions
        ending = []

        def last_rank_leaves(check: Checker) -> None:
            create = ("kvstore.create", None, {"name": "dist_sync"})
            stores = [each.handle() for each in at_once(check, [create] * len(sessions))]
            ending.append(pool.submit(leaving.process.finish))
            for outcome in at_once(check, [("KVStore.barrier", each, {}) for each in stores[:-1]]):
                require_error(outcome, "error", f"rank {len(staying)} has ended")

        with ThreadPoolExecutor(len(sessions)) as pool:
            self._run_scenario(Scenario("one rank ends early", ("DIST-8",), last_rank_leaves))
            if self._given_up() or not ending:
                self._drivers.job.stop()
                return
            ending += [pool.submit(session.process.finish) for session in staying]
        for each in ending:
            each.result()
        if failure := self._drivers.job.wait():
            cause = f"at the end of the job, rank {failure.rank} {failure.cause}"
            output = self._drivers.output()
            self._result.failures.append(Failure("the end", ("DIST-8",), cause, stderr=output))

    def _new_sequence(self) -> Checker:
        for session in self._drivers.sessions:
            session.reset()
        check = super()._new_sequence()
        check.languages = dict(zip(self._names, self._drivers.sessions, strict=True))
        return check

    def _describe(self, name: str, check: Checker, error: Exception) -> Failure:
        # A job cannot recover from a lost rank, so treat it like a hang.
        self._hung |= isinstance(error, DriverError)
        failure = super()._describe(name, check, error)
        return dataclasses.replace(failure, stderr=self._drivers.output())

    def _keep_shortest_failure(self) -> None:
        if self._found:
            shortest = min((found[0] for found in self._found), key=lambda each: len(each.calls))
            why = "its calls need a job of several ranks"
            self._result.failures.append(dataclasses.replace(shortest, unreproduced=why))
            self._found.clear()
