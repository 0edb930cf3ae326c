"""The initial values of parameters."""
