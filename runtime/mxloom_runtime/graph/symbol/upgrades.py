"""Converts graphs saved by other MXNet versions (FMT-7, FMT-8)."""

from __future__ import annotations

import re
from typing import Any

WITH_ALL_INPUTS, WITH_INPUT_INITIALIZERS, WITH_OPTIONAL_AXIS = 900, 904, 905
_UNVERSIONED = 800
BUILT_IN_CUSTOM = {
    f"{name}_fallback": f"_npi_{name}_fallback"
    for name in ("empty_like", "mvn", "resize", "unravel_index")
}
"""The operator for each `op_type` of `Custom` that MXNet's NumPy mode registers in Python."""
_BACK_END_SETTING = re.compile(
    r"(cudnn|cublas|cuda|mkl|mkldnn|dnnl|onednn|miopen)_\w+"
    r"|workspace|profiler_scope|max_cta_per_sm|cta_launch_margin"
)


def version_of(document: dict[str, Any]) -> int:
    match document:
        case {"attrs": {"mxnet_version": ["int", int(version)]}}:
            return version
    return _UNVERSIONED


def is_tuning_setting(setting: str) -> bool:
    """Whether the setting only tunes the implementation, and does not change the result."""
    return bool(_BACK_END_SETTING.fullmatch(setting))


def upgraded_settings(operator: str, written: dict[str, str], version: int) -> dict[str, str]:
    if version < WITH_OPTIONAL_AXIS and operator in ("argmax", "argmin"):
        # An axis of -1 meant no axis.
        return {key: text for key, text in written.items() if (key, text) != ("axis", "-1")}
    return written
