"""The parts of `profiler`."""
