"""What the engine runs when it starts."""

from _mxloom_engine import ffi, lib

from mxloom_runtime.abi import entry, forks, services

entry.attach(ffi, lib)
forks.follow()
services.accept_offers()
