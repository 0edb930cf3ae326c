"""Batches and iterators."""
