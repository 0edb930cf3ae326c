"""Python's own conveniences. Unlike the rest of the package, these are written by hand."""
