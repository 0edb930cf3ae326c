"""The errors of `mxnet.error`."""

from mxloom._api.errors import LibraryError as InternalError
from mxloom._api.errors import MXNetError

__all__ = ["InternalError", "MXNetError"]
