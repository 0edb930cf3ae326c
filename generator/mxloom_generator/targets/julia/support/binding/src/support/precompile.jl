
# Runs a call while the package is precompiled, so that a session's first ones are quick.
workload() = call_library("base.live_handles")
