"""The Python side of the C ABI. It knows the spec's types, and nothing of tensors."""
