"""The implementation of the pantry's spec."""
