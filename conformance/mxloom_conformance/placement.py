"""Maps a sequence's device numbers to contexts."""

from __future__ import annotations

from dataclasses import dataclass

MOST_DEVICES = 4


@dataclass(frozen=True)
class Placement:
    """Device n is gpu(n) or cpu(n). No two share an id, so none share update counts (OPT-12)."""

    devices: int = MOST_DEVICES
    gpus: int = 0
    """How many of the devices are GPUs. They have the lowest numbers."""

    @property
    def mixed(self) -> bool:
        return 0 < self.gpus < self.devices

    def context(self, device: int | None) -> tuple[str, int]:
        """With no device, the context for inputs: a GPU only if every device is one."""
        if device is None:
            return ("gpu" if self.gpus == self.devices else "cpu"), 0
        return ("gpu" if device < self.gpus else "cpu"), device

    def name(self, device: int | None) -> str:
        return "{}({})".format(*self.context(device))


ON_CPUS = Placement()
