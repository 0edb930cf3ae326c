"""Recording, and gradients of what was recorded."""
