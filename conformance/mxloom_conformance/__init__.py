"""Checks any binding against an independent model, through the driver protocol."""
