"""What Python adds to datasets and loaders."""
