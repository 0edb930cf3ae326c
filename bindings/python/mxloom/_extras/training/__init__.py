"""What Python adds to optimizers, metrics and modules."""
