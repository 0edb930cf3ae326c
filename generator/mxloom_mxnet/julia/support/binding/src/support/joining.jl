
# Concatenation. Base's own would write one part after another, which autograd cannot record.

function join_along(dimension::Dimension, parts...)
    tensors = promoted(as_tensors(parts...)...)
    rank = maximum(tensor -> length(known_size(tensor)), tensors)
    rank = dimension isa Integer ? max(rank, dimension) : rank
    if dimension isa Integer && any(x -> x isa NDArray && isempty(x), tensors)
        # Operators reject empty arrays, so Base checks the sizes.
        dims = size(cat((falses(size(x)) for x in tensors)...; dims=dimension))
        0 in dims && return similar(tensors[1], dims)
        filter!(!isempty, tensors)
    end
    return operators(tensors[1]).concat((with_rank(x, rank) for x in tensors)...; dim=dimension)
end

join_along(::Val{D}, parts...) where {D} = join_along(D, parts...)

function join_rows(rows::Dims, parts...)
    tensors = as_tensors(parts...)
    ranges = ((stop - count + 1):stop for (count, stop) in zip(rows, cumsum(rows)))
    return join_along(1, (join_along(2, tensors[range]...) for range in ranges)...)
end

const Part = Union{SymbolicNode,AbstractArray}

"Julia's usual arrays. Dispatch cannot ask for any array but an NDArray."
const HostArray = Union{
    Array,BitArray,AbstractRange,SubArray,Base.ReshapedArray,PermutedDimsArray,Adjoint,Transpose
}

# Nor can it ask for a tensor anywhere among the arguments, so it looks at the first four.
for position in 1:4
    names = [:a, :b, :c, :d][1:position]
    head(Last) = [:($name::$(name == last(names) ? Last : HostArray)) for name in names]
    @eval begin
        Base.vcat($(head(SymbolicNode)...), rest::Part...) = join_along(1, $(names...), rest...)
        Base.hcat($(head(SymbolicNode)...), rest::Part...) = join_along(2, $(names...), rest...)
        Base.cat($(head(Tensor)...), rest::Part...; dims::Union{Dimension,Val}) =
            join_along(dims, $(names...), rest...)
    end
    for X in (NDArray, SymbolicNode)
        @eval Base.hvcat(rows::Dims, $(head(X)...), rest::Part...) = join_rows(rows, $(names...), rest...)
    end
end

# Base sends vectors and matrices here. New methods of `vcat` itself would be ambiguous with Base's.
for (f, dimension, Kind) in (
    (:_typed_vcat, 1, AbstractVector),
    (:_typed_vcat, 1, AbstractVecOrMat),
    (:_typed_hcat, 2, AbstractVecOrMat),
)
    Own, Other = typeintersect(NDArray, Kind), typeintersect(HostArray, Kind)
    for Parts in (Vector{<:Own}, (Tuple{fill(Other, count)...,Own,Vararg{Kind}} for count in 0:3)...)
        @eval Base.$f(::Type{T}, parts::$Parts) where {T} =
            converted(stored_type(T), Element(join_along($dimension, parts...))).tensor
    end
end

function Base.stack(parts::Vector{<:NDArray}; dims::Union{Colon,Integer}=:)
    allequal(size, parts) || throw(DimensionMismatch("`stack` needs arrays of one size"))
    isempty(parts) && throw(ArgumentError("`stack` needs at least one array"))
    dimension = dims isa Colon ? ndims(parts[1]) + 1 : dims
    1 <= dimension <= ndims(parts[1]) + 1 || throw(ArgumentError("cannot stack along dimension $dims"))
    lengths = Tuple(insert!(collect(Int, size(parts[1])), dimension, 1))
    return join_along(dimension, (resized(part, lengths) for part in parts)...)
end
