
# Calls into the runtime, under the scope of the calling task.

struct Caller
    scope::UInt64
    file::Ptr{UInt8}
    line::Int64
end

const SCOPE = ScopedValue{Union{Nothing,RuntimeObject}}(nothing)
const IN_CALLBACK = ScopedValue(false)

"The status of a call that must be retried, since a callback may need this thread."
struct Busy end

within_scope(body::Function, scope) = with(body, SCOPE => scope)

# Inlined, so that no tuple of the arguments is built.
@inline call_library(key::String, arguments...) = call_with(key, Any[arguments...])

@noinline function call_with(key::String, arguments::Vector{Any})
    ensure_started()
    return cross(key, arguments, nothing)
end

function call_located(key::String, arguments...)
    ensure_started()
    return cross(key, Any[arguments...], user_origin())
end

function cross(key::String, arguments::Vector{Any}, origin::Union{Nothing,Origin})
    relieve_pressure()
    collect_cycles_if_due()
    pause = 0.001
    while true
        # Ctrl-C waits for the call's end or for a callback, so that it cannot unwind through C.
        result = disable_sigint(() -> cross_uninterrupted(key, arguments, origin))
        result isa Busy || return result
        sleep(pause)
        pause = min(2 * pause, 0.05)
    end
end

const MOST_PLAIN_ARGUMENTS = 24

function cross_uninterrupted(key::String, arguments::Vector{Any}, origin::Union{Nothing,Origin})
    room = Ref{NTuple{MOST_PLAIN_ARGUMENTS,Value}}()
    GC.@preserve room arguments begin
        slots = Ptr{Value}(pointer_from_objref(room))
        if length(arguments) <= MOST_PLAIN_ARGUMENTS && store_plain!(slots, arguments)
            return send(key, slots, length(arguments), origin)
        end
    end
    encoder = Encoder()
    values = try
        encode_all(encoder, arguments)
    catch cause
        foreach(forget_host, encoder.contexts)
        cause isa MXLoomError ? throw(typeof(cause)("$key: $(cause.msg)")) : rethrow()
    end
    return GC.@preserve encoder values send(key, pointer(values), length(values), origin)
end

function send(key::String, values::Ptr{Value}, count::Int, origin::Union{Nothing,Origin})
    scope = plain_value(SCOPE[]).payload
    outcome = Ref(NO_OUTCOME)
    count_occupied(1)
    status = GC.@preserve origin begin
        file, line = origin === nothing ? (Ptr{UInt8}(0), 0) : (pointer(origin.file), origin.line)
        IN_CALLBACK[] || (line = ~line)  # Tells the runtime that this is a task of its own.
        # Other threads may collect garbage while this one computes, or waits for the runtime.
        @ccall gc_safe = true $(LIBRARY.call)(
            Caller(scope, file, line)::Ref{Caller},
            key::Cstring,
            values::Ptr{Value},
            count::Int64,
            outcome::Ref{Outcome},
        )::Int32
    end
    count_occupied(-1)
    only_reads_array(key) || note_runtime_turn()
    result = take_outcome(outcome[])
    status == OK && return result
    status == FAILED || throw(LibraryError("$key: the runtime gave no answer"))
    result[1] == "busy" && return Busy()
    result[4] isa Thrown && throw_again(result[4])
    throw(exception_from(result))
end

function exception_from(report::Vector{Any})
    kind, _, parts = report
    type = get(ERROR_TYPES, kind, ERROR_TYPES["error"])
    fields = Any[from_wire(each, report[5][i]) for (i, each) in enumerate(get(ERROR_FIELDS, kind, ()))]
    return type(join(String[in_julia_terms(part) for part in parts]), fields...)
end

in_julia_terms(text::String) = text
in_julia_terms(shape::Vector{Any}) = string(from_wire(SHAPE, shape))
in_julia_terms(axis::Int) = "dimension $(axis_from_wire(axis))"
