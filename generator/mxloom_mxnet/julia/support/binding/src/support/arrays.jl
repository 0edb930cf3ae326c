
# NDArray and SymbolicNode under Base's names for sizes and conversions.

"What the operators compute on."
const Tensor = Union{NDArray,SymbolicNode}

"A view that the runtime cannot hold, since it is not contiguous."
const Strided = SubArray{<:Any,<:Any,<:NDArray}

# Without specialization, `eltype` and `ndims` take a microsecond each.
element_type(x::NDArray) = typeof(x).parameters[1]::DataType
rank_of(x::NDArray) = typeof(x).parameters[2]::Int

operators(::NDArray) = ND
operators(::SymbolicNode) = Sym

"""
    NDArray(array::AbstractArray; ctx=nothing, dtype=eltype(array))

A copy of a Julia array with the same size. `Array(x)` copies it back.
"""
function NDArray(
    array::AbstractArray{<:Real}; ctx::Union{Nothing,Context}=nothing, dtype::DataType=eltype(array)
)
    # Converting a fraction to an integer throws, where the runtime would truncate it.
    return ND.array(dtype <: Integer ? convert(Array{dtype}, array) : array; ctx, dtype)
end

NDArray{T}(array::AbstractArray{<:Real}) where {T} = NDArray(array; dtype=T)
NDArray{T,N}(array::AbstractArray{<:Real,N}) where {T,N} = NDArray(array; dtype=T)
Base.convert(::Type{A}, array::Array{<:Real}) where {A<:NDArray} = A(array)
Base.only(x::NDArray) = only(Array(x))

Base.size(x::SymbolicNode, d::Integer) = d > 0 ? get(size(x), d, 1) : throw(BoundsError(size(x), d))
Base.ndims(x::SymbolicNode) = length(size(x))
Base.length(x::SymbolicNode) = prod(size(x))
Base.axes(x::SymbolicNode) = map(Base.OneTo, size(x))
Base.axes(x::SymbolicNode, d::Integer) = Base.OneTo(size(x, d))

"The size as far as the variables' own shapes decide it, with 0 for an unknown length."
known_size(x::NDArray) = size(x)
known_size(x::SymbolicNode) = only(infer_shape_partial(x).outputs)

function Base.size(x::SymbolicNode)
    found = known_size(x)
    isempty(found) || 0 in found || return found
    throw(StateError("the size of $(x.name) is unknown; give its variables a `shape`"))
end

function Base.similar(x::NDArray, type::Type, dims::Dims)
    type in ELEMENT_TYPES || return Array{type}(undef, dims)
    return isempty(dims) ? resized(similar(x, type, (1,)), ()) : ND.zeros(dims; ctx=x.context, dtype=type)
end

Base.zero(x::NDArray) = isempty(x) ? similar(x) : ND.zeros_like(x)
Base.zero(x::SymbolicNode) = Sym.zeros_like(x)
Base.fill!(x::NDArray, value::Real) = assign!(x, storable(x, value))

function Base.copyto!(target::NDArray, source::AbstractArray)
    size(target) == size(source) || return copyto!(target, 1, source, 1, length(source))
    return assign!(target, storable(target, source))
end

function Base.copyto!(target::NDArray, to::Integer, source::AbstractArray, from::Integer, count::Integer)
    count >= 0 || throw(ArgumentError("cannot copy $count elements"))
    count == 0 || (target[range(to; length=count)] = source[range(from; length=count)])
    return target
end

# Unlike the copy of an array that another object holds, this one is recorded.
Base.deepcopy_internal(x::NDArray, seen::IdDict) = get!(() -> copy(x), seen, x)
Base.deepcopy_internal(x::Union{SymbolicNode,Context}, ::IdDict) = x

for (A, B) in ((NDArray, NDArray), (NDArray, Array), (Array, NDArray))
    @eval Base.:(==)(a::$A, b::$B) = Array(a) == Array(b)
    @eval Base.isequal(a::$A, b::$B) = isequal(Array(a), Array(b))
end
for (A, B) in ((NDArray, NDArray), (NDArray, AbstractArray), (AbstractArray, NDArray))
    @eval Base.isapprox(a::$A, b::$B; options...) = isapprox(Array(a), Array(b); options...)
end
Base.hash(x::NDArray, seed::UInt) = hash(Array(x), seed)

Base.:(==)(a::Context, b::Context) = a.device_type == b.device_type && a.device_id == b.device_id
Base.hash(context::Context, seed::UInt) = hash((context.device_type, context.device_id), seed)

"A Julia array as an operand beside `other`."
alongside(::Tensor, operand) = operand
alongside(::NDArray, x::NDArray) = x
alongside(::NDArray, part::Strided) = copy(part)
alongside(::SymbolicNode, array::AbstractArray) = parameter_for(array)

function alongside(other::NDArray, array::AbstractArray)
    type = eltype(array)
    common = isconcretetype(type) ? type : mapreduce(typeof, promote_type, array; init=Bool)
    return NDArray(convert(Array{stored_type(common)}, array); ctx=other.context)
end
