"""A training loop for Gluon, which handlers extend."""
