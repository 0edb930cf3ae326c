"""The operators of NumPy mode: `_np_*`, `_npi_*` and `_npx_*`."""
