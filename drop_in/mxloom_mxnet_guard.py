"""Refuses `import mxnet` where it could mean either mxloom or Apache MXNet.

Python prefers Apache MXNet's folder to our `mxnet.py`, so a `.pth` file installs this check. It
runs at every start of Python, and so imports only what is loaded already.
"""

import os
import sys


def refuse_apache_mxnet() -> None:
    for folder in sys.path:
        other = os.path.join(folder, "mxnet")  # noqa: PTH118
        if os.path.isfile(os.path.join(other, "libinfo.py")):  # noqa: PTH113, PTH118
            raise ImportError(
                f"both mxloom-mxnet and Apache MXNet (in {other}) provide `mxnet`. Uninstall one "
                "of them; `import mxloom` works beside Apache MXNet",
                name="mxnet",
            )


class _Guard:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "mxnet":
            refuse_apache_mxnet()


def install() -> None:
    sys.meta_path.insert(0, _Guard())
