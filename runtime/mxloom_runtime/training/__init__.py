"""Module, Gluon, KVStore, optimizers, metrics and initializers."""
