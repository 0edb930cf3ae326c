"""Reports of a run, for people and for programs. Text from a driver is always escaped."""
