"""`mxloom libmxnet`."""

from __future__ import annotations

import os
from typing import Annotated

import typer

from mxloom_cli import run


def libmxnet(
    command: Annotated[
        list[str] | None, typer.Argument(help="A program built against MXNet, and its arguments.")
    ] = None,
) -> None:
    """Print the path of mxloom's libmxnet.so, or run a command with it in place of MXNet's."""
    from mxloom_toolchain import libmxnet as library
    from mxloom_toolchain.command import Command

    if not command:
        print(library.path())
        return
    program = Command(tuple(command), library.in_place_of_mxnet(os.environ))
    run.replace_process(run.with_users_python_path(program))
