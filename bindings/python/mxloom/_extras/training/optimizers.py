"""A name that programs import along with the optimizers."""

from mxloom.nd import abs as NDabs  # noqa: N812

__all__ = ["NDabs"]
