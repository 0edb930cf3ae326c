"""The one graph runner. Executors, Modules and hybridized blocks all run a `Plan`."""
