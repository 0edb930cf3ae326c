"""Vocabularies and word embeddings."""
