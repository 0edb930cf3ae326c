
# Callbacks on the library's own threads, which Julia adopts. The thread that called the library
# waits inside it meanwhile, where it runs neither tasks nor the event loop.

"How many threads of the default pool are inside the runtime."
const OCCUPIED = Threads.Atomic{Int}(0)

function count_occupied(change::Int)
    Threads.threadpool() === :default && Threads.atomic_add!(OCCUPIED, change)
    return nothing
end

has_free_thread() = OCCUPIED[] < Threads.threadpoolsize(:default)

# Not `timedwait`: its timer needs the event loop, which may have no thread left to run it.
function wait_for_free_thread(seconds::Real)
    deadline = time_ns() + seconds * 1e9
    while !has_free_thread()
        time_ns() < deadline || return false
        Libc.systemsleep(0.001)
        GC.safepoint()
    end
    return true
end

function run_on_this_thread(callback, arguments::Vector{Any})
    Threads.threadpool() === :foreign || return reenable_sigint(() -> run_callback(callback, arguments))
    # Lets this thread run the event loop, which printing and sleeping wait for.
    @ccall jl_enter_threaded_region()::Cvoid
    try
        is_logging = callback isa Callback && callback.body === log_line
        is_logging || wait_for_free_thread(1) || throw(StateError(
            "a callback on one of the library's own threads needs a free Julia thread for the " *
            "tasks that it may start; start Julia with more `--threads`",
        ))
        return run_callback(callback, arguments)
    finally
        @ccall jl_exit_threaded_region()::Cvoid
        # This thread may have been running the event loop for others. An idle one takes over.
        Threads.@spawn nothing
    end
end
