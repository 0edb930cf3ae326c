"""Training of bound graphs."""
