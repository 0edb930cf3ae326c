"""What runs the arithmetic: NumPy, compiled C on the CPU, and CUDA."""
