"""The compiled kernels, and their use in place of the NumPy ones that define them."""
