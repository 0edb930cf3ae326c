"""The operators' arithmetic and inference rules, on plain NumPy arrays."""
