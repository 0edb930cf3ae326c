"""Devices. Each has a single instance, so contexts can be compared by identity."""

from __future__ import annotations

from typing import ClassVar

from mxloom_runtime.core import scope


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


HOST = Context("cpu", 0)


def cpu(device_id: int) -> Context:
    return Context("cpu", device_id)


def gpu(device_id: int) -> Context:
    return Context("gpu", device_id)


def current_context() -> Context:
    return scope.current().context or HOST
