"""The ONNX forms that the spec names under an operator's `onnx`."""
