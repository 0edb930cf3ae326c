
# One-based indexing, as on Julia's own arrays.

const Subscript = Union{Integer,Colon,CartesianIndex,AbstractArray}

"Selected elements: `positions` along each dimension of `array`, which make a result of size `dims`."
struct Selection
    array::NDArray
    positions::Vector{Any}
    dims::Dims
end

# Unlike `reshape`, it treats a length of 0 literally.
resized(x::NDArray, dims::Dims) = size(x) == dims ? x : front_view(x, dims)

function Selection(x::NDArray, subscripts::Tuple)
    whole = LinearIndices(size(x))
    indices = to_indices(whole, map(s -> s isa NDArray ? Array(s) : s, subscripts))
    checkbounds(Bool, whole, indices...) || throw(BoundsError(x, subscripts))
    if is_per_axis(indices)
        lengths = length(indices) == 1 ? (length(whole),) : ntuple(d -> size(whole, d), length(indices))
        positions = Any[i isa Integer ? (i:i) : i isa AbstractRange ? i : collect(i) for i in indices]
        dims = Tuple(length(i) for i in indices if !(i isa Integer))
        return Selection(resized(x, lengths), positions, dims)
    end
    linear = whole[indices...]
    return Selection(resized(x, (length(whole),)), Any[vec(collect(linear))], size(linear))
end

"Whether the runtime reads them as Julia does. It would pair up the positions of two vectors."
function is_per_axis(indices::Tuple)
    !isempty(indices) && all(i -> i isa Union{Integer,AbstractVector{<:Integer}}, indices) &&
        count(i -> !(i isa Union{Integer,AbstractRange}), indices) <= 1
end

subscript_to_wire(positions::AbstractVector) = NDArray(positions .- 1; dtype=Int64)

function subscript_to_wire(positions::AbstractRange)
    isempty(positions) && return (0, 0, 1)
    start, by = Int(first(positions)) - 1, Int(step(positions))
    by == 0 && return subscript_to_wire(collect(positions))
    stop = Int(last(positions)) - 1 + sign(by)
    return (start, stop < 0 ? nothing : stop, by)
end

subscripts_to_wire(selection::Selection) =
    Any[subscript_to_wire(positions) for positions in reverse(selection.positions)]

function selected(selection::Selection)
    part = call_library("NDArray.get_at", selection.array, subscripts_to_wire(selection))::NDArray
    return resized(part, isempty(selection.dims) ? (1,) : selection.dims)
end

element_at_position(x::NDArray, position::Int) = only(selected(Selection(x, (position,))))

Base.getindex(x::NDArray, position::Int) = element_at_position(x, position)
Base.copy(part::Strided) = part.parent[part.indices...]

function Base.getindex(x::NDArray, subscripts::Subscript...)
    selection = Selection(x, subscripts)
    return isempty(selection.dims) ? only(selected(selection)) : copy(selected(selection))
end

"""
    view(x::NDArray, subscripts...)

Shares the memory of `x`. A contiguous part (colons, then one range, then integers) is an `NDArray`.
Any other is a `SubArray`, which cannot be made while recording.
"""
function Base.view(x::NDArray, subscripts::Subscript...)
    rest = collect(Iterators.dropwhile(s -> s isa Colon, subscripts))
    is_run = isempty(rest) || rest[1] isa Union{Integer,AbstractUnitRange}
    selection = Selection(x, subscripts)
    is_run && all(s -> s isa Integer, rest[2:end]) && x.stype === :default &&
        all(positions -> positions isa AbstractRange, selection.positions) &&
        return selected(selection)
    (x.stype !== :default || Autograd.is_recording()) && throw(InvalidIndexError(
        "a view needs a dense array, and while recording a contiguous part; indexing gives a copy",
    ))
    positions = map(s -> s isa NDArray ? Array(s) : s, subscripts)
    return invoke(view, Tuple{AbstractArray,Vararg{Any,length(positions)}}, x, positions...)
end

# What `@views` calls. Its fallback would copy, and so lose later writes.
Base.maybeview(x::NDArray, subscripts::Subscript...) =
    all(s -> s isa Union{Integer,CartesianIndex}, subscripts) ? x[subscripts...] : view(x, subscripts...)

function store!(selection::Selection, value::Union{Real,AbstractArray})
    source = storable(selection.array, value)
    if !(source isa Real)
        dims = Tuple(map(length, selection.positions))
        source = source isa NDArray ? resized(source, dims) : reshape(source, dims)
    end
    subscripts = subscripts_to_wire(selection)
    call_library("NDArray.set_at", selection.array, subscripts, to_wire(ASSIGNABLE, source))
    return nothing
end

function Base.setindex!(x::NDArray, value::Union{Real,AbstractArray}, subscripts::Subscript...)
    selection = Selection(x, subscripts)
    if value isa Real
        refuse_generic_write()
    else
        given, dims = size(value), selection.dims
        is_flat = length(given) == 1 || length(selection.positions) == 1
        is_flat && prod(given) == prod(dims) || filter(!=(1), given) == filter(!=(1), dims) ||
            throw(DimensionMismatch("cannot assign size $given to size $dims"))
    end
    store!(selection, value)
    return x
end

"The left side of `x[subscripts...] .= value`."
Base.dotview(x::NDArray, subscripts::Subscript...) = Selection(x, subscripts)

for Source in (Any, Broadcast.Broadcasted{<:Any})
    @eval function Base.materialize!(selection::Selection, source::$Source)
        part = similar(selection.array, isempty(selection.dims) ? (1,) : selection.dims)
        store!(selection, Base.materialize!(part, source))
        return part
    end
end

Base.materialize!(part::Strided, source::Broadcast.Broadcasted{<:Any}) =
    (Base.materialize!(Selection(part.parent, part.indices), source); part)

Base.getindex(node::SymbolicNode, which::Union{Integer,AbstractString}) = output(node, which)
