"""Times mxloom beside MXNet 1.9.1 and PyTorch."""
