"""Export to ONNX. Only an export imports it, and with it the `onnx` package."""
