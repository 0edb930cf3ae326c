"""Decoding and augmenting images, and the iterators over files of them."""
