"""Mutation testing: runs the suite on temporary copies of the product, each with one fault."""
