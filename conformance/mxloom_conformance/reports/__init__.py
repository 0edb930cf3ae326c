"""The results of a run, for people and for programs. Text from a driver stays text."""
