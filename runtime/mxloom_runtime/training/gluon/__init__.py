"""Parameters, blocks and their trainer."""
