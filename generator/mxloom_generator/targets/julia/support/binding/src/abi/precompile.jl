
# The workload needs the library. Nothing of its session may stay in the compiled package.
if Base.generating_output()
    try
        Base.CoreLogging.with_logger(workload, Base.CoreLogging.NullLogger())
    catch cause
        cause isa LibraryError || rethrow()
    end
    GC.gc()
    for reference in values(REGISTRY.wrappers)
        object = reference.value
        object === nothing || dispose!(object)
    end
    foreach(empty!, (REGISTRY.wrappers, HOST.values, ORIGINS.value))
    @atomic LIBRARY.ready = false
end
