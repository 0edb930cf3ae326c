"""Optimizers, their schedulers and their states."""
