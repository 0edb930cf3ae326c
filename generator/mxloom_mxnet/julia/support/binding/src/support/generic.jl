
# Base's generic algorithms read and write one number at a time, which is slow and has no gradient.
# The common ones are replaced here, and the others may not fill an array while recording.

function refuse_while_recording(f)
    Autograd.is_recording() || return nothing
    throw(StateError(
        "`$f` has no gradient on an NDArray; use operators and `ifelse`, or call it in `Autograd.pause`",
    ))
end

"For each code address, the first frame outside this package."
const OUTER_FRAMES = Base.Lockable(Dict{Any,Union{Nothing,StackTraces.StackFrame}}())

function outer_frame(address)
    for frame in StackTraces.lookup(address)
        frame.from_c || startswith(String(frame.file), SOURCE_FOLDER) || return frame
    end
    return nothing
end

function refuse_generic_write()
    is_recording_now() || return nothing
    for address in backtrace()
        frame = address isa Ptr ?
            (@lock OUTER_FRAMES get!(() -> outer_frame(address), OUTER_FRAMES[], address)) :
            outer_frame(address)
        (frame === nothing || frame.func === :backtrace) && continue
        is_library_file(String(frame.file)) && refuse_while_recording(frame.func)
        break
    end
    return nothing
end

"Applies a function that only moves elements to their positions, and gathers those."
function rearranged(f, x::NDArray, arguments...; options...)
    return x[f(collect(LinearIndices(x)), arguments...; options...)]
end

Base.reverse(x::NDArray; options...) = rearranged(reverse, x; options...)
Base.repeat(x::NDArray, counts::Integer...; options...) = rearranged(repeat, x, counts...; options...)

for Shifts in (Real, Base.DimsInteger)
    @eval Base.circshift(x::NDArray, shifts::$Shifts) = rearranged(circshift, x, shifts)
end

for f in (:rotl90, :rotr90, :rot180)
    @eval Base.$f(x::NDArray{<:Any,2}) = rearranged($f, x)
end

Base.sortperm(x::NDArray; options...) = sortperm(Array(x); options...)

for X in (NDArray, NDArray{<:Any,1})
    @eval Base.sort(x::$X; options...) = x[sortperm(x; options...)]
    @eval Base.sort!(x::$X; options...) = copyto!(x, sort(x; options...))
end

function Base.map(f, x::NDArray, others::NDArray...)
    # Unlike dot syntax, it calls `f` for each element, unless a gradient is wanted.
    Autograd.is_recording() && all(other -> size(other) == size(x), others) &&
        return broadcast(f, x, others...)
    refuse_while_recording(map)
    result = map(f, Array(x), map(Array, others)...)
    return eltype(result) <: Real ? alongside(x, result) : result
end

function Base.mapreduce(f, operation, x::NDArray; dims=:, options...)
    result = mapreduce(f, operation, Array(x); dims, options...)
    dims isa Colon && return result
    refuse_while_recording(mapreduce)
    return eltype(result) <: Real ? alongside(x, result) : result
end
