"""Downloads, and the folder in which data sets are kept."""

from __future__ import annotations

import hashlib
import re
import warnings
from pathlib import Path
from urllib.parse import urlsplit

from mxloom_runtime.abi import log, services
from mxloom_runtime.core.errors import MXNetError, PreconditionError, UsageWarningError
from mxloom_runtime.formats.saving import replacing

_REPOSITORY = "https://apache-mxnet.s3-accelerate.dualstack.amazonaws.com/"
_SECONDS_WITHOUT_DATA = 60
_CHUNK = 1 << 20


def repository_url() -> str:
    return (services.getenv("MXNET_GLUON_REPO") or _REPOSITORY).removesuffix("/") + "/"


def repository_file_url(namespace: str, filename: str) -> str:
    return f"{repository_url()}{namespace}/{filename}"


def dataset_folder(root: str | None, name: str) -> Path:
    home = services.getenv("MXNET_HOME") or "~/.mxnet"
    return (Path(home, "datasets", name) if root is None else Path(root)).expanduser()


def check_sha1(filename: str, sha1_hash: str) -> bool:
    with Path(filename).open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest() == sha1_hash.lower()


def replace_file(src: str, dst: str) -> None:
    Path(src).replace(dst)


def _destination(url: str, path: str | None) -> Path:
    if path is not None and not Path(path).expanduser().is_dir():
        return Path(path).expanduser()
    if (name := urlsplit(url).path.rpartition("/")[2]) in ("", ".", ".."):
        raise PreconditionError(f"{_shown(url)} does not end in a file's name, so give a path")
    return Path(path or "", name).expanduser()


def _shown(url: str) -> str:
    """Without a password or a signed query, since messages end up in logs."""
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", url)


def download(
    url: str,
    path: str | None,
    overwrite: bool,
    sha1_hash: str | None,
    retries: int,
    verify_ssl: bool,
) -> str:
    import requests

    target = _destination(url, path)
    if not verify_ssl:
        log.warn("Unverified HTTPS request: without verify_ssl, anyone could have sent the file")
    if not overwrite and target.exists() and (not sha1_hash or check_sha1(str(target), sha1_hash)):
        return str(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    log.info(f"Downloading {target} from {_shown(url)}")
    for _ in range(retries + 1):
        try:
            _fetch(url, target, sha1_hash, verify_ssl)
            return str(target)
        except requests.HTTPError as error:
            cause = f"the server answered with status {error.response.status_code}"
            if error.response.status_code < 500:
                break
        except requests.RequestException as error:
            cause = type(error).__name__
    raise MXNetError(f"cannot download {_shown(url)}: {cause}; you can put the file at {target}")


def _fetch(url: str, target: Path, sha1_hash: str | None, verify: bool) -> None:
    import requests

    digest = hashlib.sha1()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unverified HTTPS request")
        response = requests.get(url, stream=True, verify=verify, timeout=_SECONDS_WITHOUT_DATA)
    with response:
        response.raise_for_status()
        with replacing(str(target)) as file:
            for chunk in response.iter_content(_CHUNK):
                services.poll()
                digest.update(chunk)
                file.write(chunk)
            if sha1_hash and digest.hexdigest() != sha1_hash.lower():
                cause = f"has the SHA-1 {digest.hexdigest()}, not {sha1_hash}"
                raise UsageWarningError(f"the file at {_shown(url)} {cause}")
