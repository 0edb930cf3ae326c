"""Tests the suite itself, on temporary copies of the product that each have one fault."""
