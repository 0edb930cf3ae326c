"""The implementation behind libmxloom. Programs reach it through a binding, never directly."""
