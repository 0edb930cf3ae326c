"""Keeps the runtime usable in a forked child, whatever the parent's other threads were doing."""

from __future__ import annotations

import os

from mxloom_runtime.abi import locks, native


def follow() -> None:
    os.register_at_fork(
        before=native.lib.mxl_close_gate_for_fork,
        after_in_parent=lambda: native.lib.mxl_open_gate(False),
        after_in_child=_start_child,
    )


def _start_child() -> None:
    native.lib.mxl_open_gate(True)
    locks.forget_other_threads()
