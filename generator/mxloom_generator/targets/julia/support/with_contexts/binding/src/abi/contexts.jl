
"""
    Managed{T}

Something that the library sets up before a block of code, and ends after it. See [`within`](@ref).
"""
struct Managed{T}
    source::RuntimeObject
    given::Any
end

"""
    within(body, managed)

Runs `body(value)`, or `body()` if there is no value, and returns its result. If it throws, the
library is told, and the same exception comes out.
"""
function within(body::Function, managed::Managed{T}) where {T}
    given, failure = call_library("host:enter", managed.source), nothing
    try
        return T === Nothing ? body() : body(convert(T, from_wire(managed.given, given)))
    catch cause
        failure = string(typeof(cause))
        rethrow()
    finally
        call_library("host:leave", managed.source, failure)
    end
end
