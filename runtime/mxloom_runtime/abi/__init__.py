"""The Python side of the C ABI. It depends on the spec's types, and not on tensors."""
