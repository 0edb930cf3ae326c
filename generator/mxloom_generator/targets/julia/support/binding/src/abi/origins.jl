
# Finds the file and line of the user's code on the stack.

struct Origin
    file::String
    line::Int
end

const SOURCE_FOLDER = dirname(@__DIR__) * "/"

# Looking up an address in the debug information is slow.
const ORIGINS = Base.Lockable(Dict{Ptr{Cvoid},Union{Nothing,Origin}}())

function user_origin()
    for address in backtrace()
        origin = if address isa Ptr
            @lock ORIGINS get!(() -> origin_at(address), ORIGINS[], address)
        else
            origin_at(address)
        end
        origin === nothing || return origin
    end
    return nothing
end

function origin_at(address)
    frames = StackTraces.lookup(address)
    # For interpreted code, Julia lists the outermost of a macro's frames first.
    for frame in (isempty(frames) || frames[1].inlined ? frames : reverse(frames))
        file = String(frame.file)
        is_users = !frame.from_c && frame.line > 0 && !is_library_file(file)
        is_users && return Origin(file, frame.line)
    end
    return nothing
end

# Base's own files have relative paths.
is_library_file(file::String) =
    startswith(file, SOURCE_FOLDER) ||
    occursin("/julia/stdlib/", file) ||
    (endswith(file, ".jl") && !isabspath(file))
