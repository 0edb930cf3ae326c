"""GPUs, through CuPy and kernels of our own. Nothing here is imported until one is asked for."""
