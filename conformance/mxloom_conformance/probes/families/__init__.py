"""The probes, by what they call."""
