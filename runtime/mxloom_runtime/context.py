"""Devices. There is one object for each, so identity is equality."""

from __future__ import annotations

from typing import ClassVar

from mxloom_runtime import scope
from mxloom_runtime.errors import MXNetError


class Context:
    _instances: ClassVar[dict[tuple[str, int], Context]] = {}
    device_type: str
    device_id: int

    def __new__(cls, device_type: str, device_id: int) -> Context:
        context = super().__new__(cls)
        context.device_type, context.device_id = device_type, device_id
        return cls._instances.setdefault((device_type, device_id), context)

    def __repr__(self) -> str:
        return f"{self.device_type}({self.device_id})"

    def as_default(self) -> scope.Scope:
        return scope.changed(context=self)

    def require_present(self) -> None:
        if self.device_type == "gpu":
            raise MXNetError(f"{self} is not available: this build of mxloom has no GPU back end")


HOST = Context("cpu", 0)


def cpu(device_id: int) -> Context:
    return Context("cpu", device_id)


def gpu(device_id: int) -> Context:
    return Context("gpu", device_id)


def current_context() -> Context:
    return scope.current().context or HOST


def num_gpus() -> int:
    return 0
