"""Devices. Each has a single instance, so contexts can be compared by identity."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadValueError

if TYPE_CHECKING:
    from mxloom_runtime.core.devices import Device


class Context:
    _instances: ClassVar[dict[tuple[str, int], Context]] = {}
    device_type: str
    device_id: int
    is_gpu: bool

    def __new__(cls, device_type: str, device_id: int) -> Context:
        context = super().__new__(cls)
        context.device_type, context.device_id = device_type, device_id
        context.is_gpu = device_type == "gpu"
        return cls._instances.setdefault((device_type, device_id), context)

    def __getnewargs__(self) -> tuple[str, int]:
        return self.device_type, self.device_id

    def __repr__(self) -> str:
        return f"{self.device_type}({self.device_id})"

    def as_default(self) -> scope.Scope:
        return scope.changed(context=self)

    def empty_cache(self) -> None:
        if self.is_gpu:
            self._device().empty_cache()

    def memory_info(self) -> list[int]:
        return list(self._device().memory_info())

    def compute_capability(self) -> int:
        return self._device().compute_capability()

    def _device(self) -> Device:
        from mxloom_runtime.core.devices import device_of

        if not self.is_gpu:
            raise BadValueError(f"{self} is not a GPU")
        return device_of(self)


HOST = Context("cpu", 0)


def cpu(device_id: int) -> Context:
    return Context("cpu", device_id)


def gpu(device_id: int) -> Context:
    return Context("gpu", device_id)


def current_context() -> Context:
    return scope.current().context or HOST
