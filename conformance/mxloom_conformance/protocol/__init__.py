"""The suite's side of the driver protocol."""
