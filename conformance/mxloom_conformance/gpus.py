"""Runs the machines and the operator checks on GPU contexts."""

from __future__ import annotations

from collections.abc import Collection

from mxloom_conformance.api import Api
from mxloom_conformance.placement import MOST_DEVICES, Placement
from mxloom_conformance.profiles import Profile
from mxloom_conformance.protocol.session import MissingCapabilityError
from mxloom_conformance.runner import Run

_EMULATION = "MXLOOM_EMULATED_GPUS"


class GpuRun(Run):
    """Each machine runs on GPUs alone, and then on GPUs beside CPUs."""

    def run(self, profile: Profile, seed: int, parts: Collection[str]) -> None:
        try:
            self._gpus = min(self._session.call("num_gpus"), MOST_DEVICES)
            obstacle = None if self._gpus else self._why_there_is_no_gpu()
        except MissingCapabilityError as missing:
            obstacle = f"the driver does not serve {missing}"
        if obstacle:
            self._result.not_run = obstacle
            return
        self._result.emulated = bool(self._target.command().env.get(_EMULATION, "").strip("0 "))
        # The other parts name their own contexts, or were recorded on a CPU.
        super().run(
            profile, seed, [part for part in parts if part in ("operators", *self.machines)]
        )

    def _why_there_is_no_gpu(self) -> str:
        gpu = Api(self._session).make("gpu", device_id=0)
        outcome = self._session.attempt("nd.zeros", shape=[1], ctx=gpu)
        return outcome.message or "num_gpus() is 0"

    def _run_part(self, part: str, profile: Profile, seed: int) -> None:
        placements = [Placement(self._gpus, self._gpus)]
        if part in self.machines:
            placements.append(Placement(gpus=min(self._gpus, MOST_DEVICES // 2)))
        for self._placement in placements:
            if not self._given_up():
                super()._run_part(part, profile, seed)
