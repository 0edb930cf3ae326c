"""The implementation of the almanac."""
