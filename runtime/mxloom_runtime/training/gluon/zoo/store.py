"""MXNet's files of pretrained weights, which are kept under the names that MXNet gives them."""

from __future__ import annotations

import hashlib
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from mxloom_runtime.abi import services
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.data import downloads
from mxloom_runtime.formats.saving import replacing

_MOST_BYTES = 8 << 30

CHECKSUMS = {
    "alexnet": "44335d1f0046b328243b32a26a4fbd62d9057b45",
    "densenet121": "f27dbf2dbd5ce9a80b102d89c7483342cd33cb31",
    "densenet161": "b6c8a95717e3e761bd88d145f4d0a214aaa515dc",
    "densenet169": "2603f878403c6aa5a71a124c4a3307143d6820e9",
    "densenet201": "1cdbc116bc3a1b65832b18cf53e1cb8e7da017eb",
    "inceptionv3": "ed47ec45a937b656fcc94dabde85495bbef5ba1f",
    "mobilenet0.25": "9f83e440996887baf91a6aff1cccc1c903a64274",
    "mobilenet0.5": "8e9d539cc66aa5efa71c4b6af983b936ab8701c3",
    "mobilenet0.75": "529b2c7f4934e6cb851155b22c96c9ab0a7c4dc2",
    "mobilenet1.0": "6b8c5106c730e8750bcd82ceb75220a3351157cd",
    "mobilenetv2_0.25": "ae8f9392789b04822cbb1d98c27283fc5f8aa0a7",
    "mobilenetv2_0.5": "aabd26cd335379fcb72ae6c8fac45a70eab11785",
    "mobilenetv2_0.75": "e2be7b72a79fe4a750d1dd415afedf01c3ea818d",
    "mobilenetv2_1.0": "36da4ff1867abccd32b29592d79fc753bca5a215",
    "resnet101_v1": "d988c13d6159779e907140a638c56f229634cb02",
    "resnet101_v2": "18e93e4f48947e002547f50eabbcc9c83e516aa6",
    "resnet152_v1": "671c637a14387ab9e2654eafd0d493d86b1c8579",
    "resnet152_v2": "f2695542de38cf7e71ed58f02893d82bb409415e",
    "resnet18_v1": "a0666292f0a30ff61f857b0b66efc0228eb6a54b",
    "resnet18_v2": "a81db45fd7b7a2d12ab97cd88ef0a5ac48b8f657",
    "resnet34_v1": "48216ba99a8b1005d75c0f3a0c422301a0473233",
    "resnet34_v2": "9d6b80bbc35169de6b6edecffdd6047c56fdd322",
    "resnet50_v1": "0aee57f96768c0a2d5b23a6ec91eb08dfb0a45ce",
    "resnet50_v2": "ecdde35339c1aadbec4f547857078e734a76fb49",
    "squeezenet1.0": "264ba4970a0cc87a4f15c96e25246a1307caf523",
    "squeezenet1.1": "33ba0f93753c83d86e1eb397f38a667eaf2e9376",
    "vgg11": "dd221b160977f36a53f464cb54648d227c707a05",
    "vgg11_bn": "ee79a8098a91fbe05b7a973fed2017a6117723a8",
    "vgg13": "6bc5de58a05a5e2e7f493e2d75a580d83efde38c",
    "vgg13_bn": "7d97a06c3c7a1aecc88b6e7385c2b373a249e95e",
    "vgg16": "e660d4569ccb679ec68f1fd3cce07a387252a90a",
    "vgg16_bn": "7f01cf050d357127a73826045c245041b0df7363",
    "vgg19": "ad2f660d101905472b83590b59708b71ea22b2e5",
    "vgg19_bn": "f360b758e856f1074a85abd5fd873ed1d98297c3",
}
"""The SHA-1 of each model's file."""
MODELS = tuple(CHECKSUMS)
"""The zoo's own. Libraries add the checksums of theirs."""


def checksums() -> dict[str, str]:
    return CHECKSUMS


def add_checksums(added: Mapping[str, str]) -> None:
    for name, checksum in added.items():
        if not {"/", "\0"}.isdisjoint(name + checksum):
            raise BadValueError(f"{name!r} with the checksum {checksum!r} cannot name a file")
    CHECKSUMS.update(added)


def short_hash(name: str) -> str:
    if name not in CHECKSUMS:
        raise BadValueError(f"there are no pretrained weights for '{name}'")
    return CHECKSUMS[name][:8]


def _file(name: str, root: str | None) -> Path:
    folder = Path(root or Path(services.getenv("MXNET_HOME") or "~/.mxnet", "models"))
    return folder.expanduser() / f"{name}-{short_hash(name)}.params"


def get_model_file(name: str, root: str | None) -> str:
    path = _file(name, root)
    if not path.exists():
        _download(path, CHECKSUMS[name])
    elif not downloads.check_sha1(str(path), CHECKSUMS[name]):
        raise MXNetError(f"{path} has the wrong checksum; move it away to download it again")
    return str(path)


def _download(path: Path, checksum: str) -> None:
    url = downloads.repository_file_url("gluon/models", f"{path.stem}.zip")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        try:
            _unpack(downloads.download(url, folder, True, None, 5, True), path, checksum)
        except (MXNetError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            cause = str(error).partition("; ")[0]  # Its advice is about the temporary file.
            raise MXNetError(f"{path} is missing, and downloading it failed: {cause}") from None


def _unpack(packed: str, path: Path, checksum: str) -> None:
    with zipfile.ZipFile(packed) as archive:
        if archive.getinfo(path.name).file_size > _MOST_BYTES:
            raise ValueError(f"the weights have more than {_MOST_BYTES} bytes")
        with archive.open(path.name) as member:
            if hashlib.file_digest(member, "sha1").hexdigest() != checksum:  # type: ignore[call-overload]
                raise ValueError("the weights have the wrong checksum")
        with archive.open(path.name) as member, replacing(str(path)) as file:
            shutil.copyfileobj(member, file)


def purge(root: str | None) -> None:
    """Leaves files that are not the zoo's, since they cannot be downloaded again."""
    for name in CHECKSUMS:
        _file(name, root).unlink(missing_ok=True)
