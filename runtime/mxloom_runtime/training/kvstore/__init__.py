"""The key-value store that sums gradients and updates weights."""
