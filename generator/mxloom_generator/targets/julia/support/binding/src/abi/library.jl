
# Finds the native library and starts it, at the first call.

const CHECKSUM = "@CHECKSUM@"
const LIBRARY_FILE = "libmxloom.so"
const LIBRARY_VARIABLE = "MXLOOM_LIBRARY"
# The library's path when this package was built, or its path in the package's artifact.
const PACKAGED_LIBRARY = ""
const OK = Int32(1)
const FAILED = Int32(2)

struct Value
    tag::Int32
    detail::Int32
    size::Int64
    payload::UInt64
end

struct Outcome
    value::Value
    storage::UInt64
end

const NO_OUTCOME = Outcome(Value(0, 0, 0, 0), 0)

mutable struct Library
    @atomic ready::Bool
    call::Ptr{Cvoid}
    release::Ptr{Cvoid}
    reply::Ptr{Cvoid}
    host::Int32
end

const LIBRARY = Library(false, C_NULL, C_NULL, C_NULL, 0)
const STARTING = ReentrantLock()

function ensure_started()
    (@atomic LIBRARY.ready) && return nothing
    @lock STARTING (@atomic LIBRARY.ready) || start_library()
    return nothing
end

function library_paths()
    chosen = get(ENV, LIBRARY_VARIABLE, "")
    isempty(chosen) || return [abspath(chosen)]
    paths = packaged_paths()
    for folder in split(get(ENV, "PATH", ""), ':')
        isabspath(folder) && append!(paths, python_libraries(joinpath(folder, "..", "lib")))
    end
    return push!(paths, LIBRARY_FILE)
end

function packaged_paths()
    isempty(PACKAGED_LIBRARY) && return String[]
    isabspath(PACKAGED_LIBRARY) && return [PACKAGED_LIBRARY]
    tree = Artifacts.artifact_hash("runtime", pkgdir(@__MODULE__, "Artifacts.toml"))
    return tree === nothing ? String[] : [joinpath(Artifacts.artifact_path(tree), PACKAGED_LIBRARY)]
end

function python_libraries(folder::String)
    pythons = try
        filter(startswith("python3"), readdir(folder))
    catch cause
        cause isa Base.IOError ? String[] : rethrow()
    end
    files = String[
        joinpath(folder, python, packages, "mxloom_native", LIBRARY_FILE) for
        python in pythons for packages in ("site-packages", "dist-packages")
    ]
    return filter(isfile, files)
end

"The first path that can be loaded, and the ABI's functions in it."
function entry_points()
    tried = ""
    for path in library_paths()
        try
            # Without Julia's usual RTLD_DEEPBIND, which would hide libpython from its extensions.
            file = Libdl.dlopen(path, Libdl.RTLD_LAZY)
            names = ("open", "call", "release", "reply", "register_host")
            return path, [Libdl.dlsym(file, "mxl_$name") for name in names]
        catch cause
            cause isa ErrorException || rethrow()
            tried *= "\nTried $path: $(cause.msg)"
        end
    end
    throw(LibraryError(
        "cannot load the native library; set $LIBRARY_VARIABLE to the path of $LIBRARY_FILE.$tried"
    ))
end

function start_library(checksum::String=CHECKSUM)
    path, functions = entry_points()
    open, LIBRARY.call, LIBRARY.release, LIBRARY.reply, register = functions
    outcome = Ref(NO_OUTCOME)
    status = @ccall $open(checksum::Cstring, outcome::Ref{Outcome})::Int32
    report = take_outcome(outcome[])
    if status != OK
        cause = status == FAILED ? report[2] : "it did not start"
        throw(LibraryError("cannot use $path: $cause"))
    end
    LIBRARY.host = register_host(register)
    LIBRARY.host > 0 || throw(LibraryError("$path refused to take callbacks"))
    cross("base.set_log_handler", Any[to_wire(LOG_HANDLER, log_line)], nothing)
    # Any callback delivers a pending Ctrl-C.
    cross("host:poll", Any[HostValue(Callback(Signature((), Nothing), Returns(nothing)))], nothing)
    cross("host:collect", Any[HostValue(CycleCollector())], nothing)
    @atomic LIBRARY.ready = true
    return nothing
end

function log_line(level::Symbol, message::String)
    level === :warning ? (@warn message _file = nothing _line = nothing) : (@info message)
    return nothing
end

release(handle::UInt64) = @ccall $(LIBRARY.release)(handle::UInt64)::Cvoid
