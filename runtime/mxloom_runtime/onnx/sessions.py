"""Opens a model in ONNX Runtime."""

from __future__ import annotations

import os
from typing import Any


def open_session(contents: bytes) -> Any:
    # Its builds send telemetry from the moment they are imported, unless this is set before.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(contents, options, ["CPUExecutionProvider"])
