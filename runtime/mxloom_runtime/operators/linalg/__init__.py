"""Matrix multiplication and factorizations."""
