"""Holds the mxloom C library and its headers."""

from pathlib import Path

LIBRARY = Path(__file__).with_name("libmxloom.so")
INCLUDE = Path(__file__).with_name("include")
