"""The `mxloom` command."""
