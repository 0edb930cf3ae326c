"""Turns a failure into a short sequence of calls that can be stored, replayed and run."""
