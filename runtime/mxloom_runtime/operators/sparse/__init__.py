"""Operators on row_sparse and csr values, at a cost that follows the stored entries."""
