"""The parts of `test_utils`."""
