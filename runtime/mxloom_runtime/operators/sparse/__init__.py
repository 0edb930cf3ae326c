"""Operators on row_sparse and csr values, whose cost is proportional to the stored entries."""
