"""The table to which libraries add the checksums of their own pretrained models."""

from collections import UserDict

from mxloom._support.calls import call

__all__ = ["_model_sha1"]


class _Checksums(UserDict[str, str]):
    def __setitem__(self, name: str, checksum: str) -> None:
        call("gluon.model_zoo.model_store.add_checksums", {name: checksum})
        super().__setitem__(name, checksum)


_model_sha1 = _Checksums(call("gluon.model_zoo.model_store.checksums"))
