"""Operators that contain graphs: loops, conditions, and the fused nodes of saved models."""
