"""The GPU back end, on CuPy and custom kernels. It is imported only when a GPU is requested."""
