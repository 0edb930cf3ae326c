"""The stores that are written in Python."""

from mxloom._extras.store_idioms import KVStoreBase, TestStore

__all__ = ["KVStoreBase", "TestStore"]
