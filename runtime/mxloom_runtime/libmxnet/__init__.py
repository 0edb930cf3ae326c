"""MXNet's C API, for programs that were built against MXNet's own library."""
