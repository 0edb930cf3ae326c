"""mxloom under MXNet's name. `mxnet.NAME` is the very module `mxloom.NAME`."""

from mxloom_mxnet_guard import refuse_apache_mxnet

refuse_apache_mxnet()

import mxloom as _mxloom  # noqa: E402
from mxloom._support.namespaces import alias_package  # noqa: E402

__version__ = "1.9.1"
"""The version whose behaviour this has, which libraries check. mxloom's own is `mxloom`'s."""
__path__: list[str] = []
__all__ = list(_mxloom.__all__)

alias_package(__name__)
del alias_package, refuse_apache_mxnet


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'mxnet' (from mxloom) has no attribute '{name}'")
    value = globals()[name] = getattr(_mxloom, name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
