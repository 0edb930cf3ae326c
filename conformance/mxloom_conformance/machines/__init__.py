"""State machines that make generated calls on a driver and on the model."""

from __future__ import annotations

from collections.abc import Mapping

from mxloom_conformance.machines.base import Machine
from mxloom_conformance.machines.bucketing import BucketingMachine
from mxloom_conformance.machines.kvstore import KVStoreMachine
from mxloom_conformance.machines.module import ModuleMachine
from mxloom_conformance.machines.trainer import TrainerMachine

MACHINES: Mapping[str, type[Machine]] = {
    "kvstore": KVStoreMachine,
    "trainer": TrainerMachine,
    "module": ModuleMachine,
    "bucketing": BucketingMachine,
}
