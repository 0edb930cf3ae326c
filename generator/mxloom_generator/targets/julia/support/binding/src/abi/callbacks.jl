
# Calls from the runtime into Julia: closures, and the overrides of a subclass.

struct Callback
    signature::Signature
    body::Function
end

struct Overridable
    member::String
    signature::Signature
end

struct Overrides
    callbacks::Dict{String,Callback}
end

"Carries an exception through the runtime."
struct Thrown
    exception::Any
    backtrace::Any
end

"Shows where a callback threw, as the cause of that same exception when it is thrown again."
struct CallbackTrace <: Exception
    thrown::Thrown
end

Base.showerror(io::IO, ::CallbackTrace) = print(io, "the same exception, thrown in a callback")

function Base.showerror(io::IO, trace::CallbackTrace, ::Any; backtrace::Bool=true)
    showerror(io, trace)
    backtrace && Base.show_backtrace(io, trace.thrown.backtrace)
    return nothing
end

"The exception that is being handled, with the backtrace of its first throw."
function caught_in_callback(exception)
    stack = current_exceptions()
    earlier = length(stack) > 1 ? stack[end - 1].exception : nothing
    earlier isa CallbackTrace && earlier.thrown.exception === exception && return earlier.thrown
    return Thrown(exception, stack[end].backtrace)
end

# Julia cannot throw with a given backtrace, but it shows that of the exception being handled.
function throw_again(thrown::Thrown)
    try
        throw(CallbackTrace(thrown))
    catch
        throw(thrown.exception)
    end
end

mutable struct HostTable
    const values::Dict{Int64,Any}
    # The ticket and the thread of each callback that is running.
    const running::Vector{Tuple{UInt64,Int}}
    const lock::Threads.SpinLock
    last::Int64
end

const HOST = HostTable(Dict(), [], Threads.SpinLock(), 0)

function remember(value)
    @lock HOST.lock begin
        HOST.values[HOST.last += 1] = value
        return HOST.last
    end
end

recall(context::Int64) = @lock HOST.lock get(HOST.values, context, nothing)

function forget_host(context::Int64)
    @lock HOST.lock delete!(HOST.values, context)
    return nothing
end

"Lets the support code convert the arguments and the result of one kind of override."
adapt_override(::Val, body::Function) = body

"What the constructor of an extensible class takes as its receiver."
function subclass(methods::Dict{Symbol,Overridable}, name::AbstractString, overrides)
    callbacks = Dict{String,Callback}()
    for (keyword, body) in pairs(overrides)
        haskey(methods, keyword) || throw(InvalidTypeError(
            "$name has no keyword `$keyword`; the methods that can be overridden are " *
            join(sort!(collect(keys(methods))), ", "),
        ))
        body === nothing && continue
        body isa Function || throw(InvalidTypeError("$name: `$keyword` must be a function"))
        adapted = adapt_override(Val(keyword), body)
        callbacks[methods[keyword].member] = Callback(methods[keyword].signature, adapted)
    end
    isempty(callbacks) && return nothing
    return Any[name, collect(keys(callbacks)), HostValue(Overrides(callbacks)), false]
end

"The keywords that override one of `methods`, and the others."
function split_overrides(methods::Dict{Symbol,Overridable}, keywords)
    overrides, others = Dict{Symbol,Any}(), Dict{Symbol,Any}()
    for (keyword, value) in keywords
        (haskey(methods, keyword) && value isa Function ? overrides : others)[keyword] = value
    end
    return overrides, others
end

function run_callback(callback::Callback, arguments::Vector{Any}, leading...)
    (; params, returns) = callback.signature
    converted = Any[from_wire(params[i], arguments[i]) for i in eachindex(arguments)]
    result = invokelatest(callback.body, leading..., converted...)
    return returns === Nothing ? nothing : to_wire(returns, result)
end

run_callback(overrides::Overrides, arguments::Vector{Any}) =
    run_callback(overrides.callbacks[arguments[1]], arguments[3:end], arguments[2])

function invoke_host(
    context::Int64, scope::Ptr{Value}, arguments::Ptr{Value}, count::Int64, ticket::UInt64
)
    # A callback that yields must resume on the thread whose stack has the runtime's frames.
    task, entry = current_task(), (ticket, Threads.threadid())
    was_sticky, task.sticky = task.sticky, true
    count_occupied(-1)
    note_runtime_turn()
    @lock HOST.lock push!(HOST.running, entry)
    encoder = Encoder()
    status, reply = try
        current = decode_value(unsafe_load(scope))
        result = with(SCOPE => current, IN_CALLBACK => true, ALLOCATED_ARRAY => nothing) do
            run_on_this_thread(recall(context), decode_all(arguments, count))
        end
        OK, encode_value(encoder, result)
    catch exception
        foreach(forget_host, encoder.contexts)
        cause = HostValue(caught_in_callback(exception))
        FAILED, encode_value(encoder, Any["a Julia callback threw", cause])
    end
    leave_in_order(entry)
    count_occupied(1)
    GC.@preserve encoder begin
        @ccall gc_safe = true $(LIBRARY.reply)(
            ticket::UInt64, status::Int32, reply::Ref{Value}
        )::Cvoid
    end
    task.sticky = was_sticky
    return nothing
end

# The tasks of one thread share the runtime's stack, so their callbacks must end in reverse order.
function leave_in_order(entry::Tuple{UInt64,Int})
    while true
        @lock HOST.lock begin
            innermost = findlast(other -> other[2] == entry[2], HOST.running)::Int
            if HOST.running[innermost] == entry
                deleteat!(HOST.running, innermost)
                return nothing
            end
        end
        try
            sleep(0.001)
        catch interruption
            # Nothing may unwind through the runtime.
            @warn "Ignored while another task's callback is running" exception = interruption
        end
    end
end

function register_host(register::Ptr{Cvoid})
    invoker = @cfunction(invoke_host, Cvoid, (Int64, Ptr{Value}, Ptr{Value}, Int64, UInt64))
    forgetter = @cfunction(forget_host, Cvoid, (Int64,))
    return @ccall $register(invoker::Ptr{Cvoid}, forgetter::Ptr{Cvoid})::Int32
end
