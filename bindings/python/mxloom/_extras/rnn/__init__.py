"""Recurrent cells that build graphs, with the names that saved MXNet models have."""
