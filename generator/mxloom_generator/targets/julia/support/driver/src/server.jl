
# The protocol's messages.

mutable struct Token <: Exception
    const number::Int
end

const ERROR_KINDS = Pair{Type,String}[]
const ERROR_FIELDS = Dict{String,Vector{Any}}()
const THROWN = Base.IdSet{Token}()
const WARNINGS = Any[]
const INPUT = Ref{IO}(devnull)
const OUTPUT = Ref{IO}(devnull)

struct WarningCollector <: Logging.AbstractLogger end

Logging.min_enabled_level(::WarningCollector) = Logging.Warn
Logging.shouldlog(::WarningCollector, _...) = true
Logging.handle_message(::WarningCollector, level, text, place...; details...) =
    push!(WARNINGS, string(text))

function send(answer::Message)
    isempty(WARNINGS) || (answer["warnings"] = splice!(WARNINGS, eachindex(WARNINGS)))
    line = IOBuffer()
    write_json(line, answer)
    write(line, '\n')
    write(OUTPUT[], take!(line))
    flush(OUTPUT[])
    return nothing
end

"Answers messages until one ends the innermost callback or scope, and returns its value."
function serve()
    while true
        line = readline(INPUT[])::String
        isempty(line) && exit(0)
        request = parse_json(line)::Message
        request["type"] == "return" && return get(request, "value", nothing)
        if request["type"] == "throw"
            token = Token(request["token"])
            push!(THROWN, token)
            throw(token)
        end
        send(answer_to(request))
    end
end

"Whether the exception being handled, or the cause that Julia shows with it, begins in `serve`."
function is_traced_to_its_throw()
    for (exception, trace) in current_exceptions()
        trace = exception isa MXLoom.CallbackTrace ? exception.thrown.backtrace : trace
        stacktrace(trace)[1].func === :serve && return true
    end
    return false
end

function answer_to(request::Message)
    try
        return message("type", "result", "value", result_of(request))
    catch cause
        if cause isa Token && cause in THROWN && is_traced_to_its_throw()
            return message("type", "thrown", "token", cause.number)
        elseif cause isa Unrepresentable
            return message("type", "unrepresentable", "message", cause.message)
        end
        for (type, kind) in ERROR_KINDS
            cause isa type || continue
            answer = message("type", "error", "kind", kind, "message", cause.msg)
            for (name, field) in get(ERROR_FIELDS, kind, ())
                push!(get!(answer, "fields", Any[]), to_protocol(field, getfield(cause, name)))
            end
            return answer
        end
        report = invokelatest(sprint, showerror, cause, catch_backtrace())
        return message("type", "fault", "message", report)
    end
end

function result_of(request::Message)
    type = request["type"]::String
    type == "call" && return perform(request)
    if type == "drop"
        for number in request["objects"]::Vector{Any}
            delete!(NUMBERS, pop!(OBJECTS, number::Int))
        end
        return nothing
    end
    type == "collect" || error("unknown message $type")
    GC.gc()
    return MXLoom.live_handles()
end

function converse(input::IO, output::IO)
    INPUT[], OUTPUT[] = input, output
    capabilities = Any[
        "callbacks", "scopes", "warnings", "collect", "cycles", "subclasses", "static_members", "milliseconds"
    ]
    forms = Any[key for key in keys(MEMBERS) if startswith(key, "syntax.")]
    send(message("type", "hello", "protocol", 1, "language", "julia", "capabilities", capabilities, "forms", forms))
    return Logging.with_logger(serve, WarningCollector())
end

const F_GETFL, F_SETFL, O_NONBLOCK = Cint(3), Cint(4), Cint(0o4000)

# Plain file streams answer sooner than the event loop does. But on a descriptor that does not block,
# as Julia leaves these two, they sleep for 5 ms whenever it is not ready.
function blocking_stream(descriptor::Integer)
    flags = @ccall fcntl(descriptor::Cint, F_GETFL::Cint)::Cint
    @ccall fcntl(descriptor::Cint, F_SETFL::Cint; (flags & ~O_NONBLOCK)::Cint)::Cint
    return fdio(descriptor)
end

function main()
    # Whatever the library prints must not get in among the messages.
    output = @ccall dup(1::Cint)::Cint
    @ccall dup2(2::Cint, 1::Cint)::Cint
    return converse(blocking_stream(0), blocking_stream(output))
end

"A short conversation, whose code precompilation then keeps."
function rehearse()
    MXLoom.live_handles()
    converse(IOBuffer(REHEARSAL), devnull)
    foreach(empty!, (OBJECTS, NUMBERS, THROWN, WARNINGS))
    LAST_NUMBER[] = 0
    return nothing
end

precompile(main, ())
precompile(readline, (IOStream,))
precompile(write, (IOStream, Vector{UInt8}))
