"""Shapes, element types, contexts, errors and limits. Every other layer builds on these."""
