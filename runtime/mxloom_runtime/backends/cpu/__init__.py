"""The compiled C kernels and their thread pool."""
