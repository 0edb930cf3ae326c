
# Base's arithmetic and rearrangements, with the meaning that they have on Julia arrays.

# For an NDArray beside a number or another kind of array, Base's own methods broadcast.
for (A, B) in ((SymbolicNode, SymbolicNode), (SymbolicNode, AbstractArray), (AbstractArray, SymbolicNode))
    @eval Base.:+(a::$A, b::$B) = same_size(+, :elemwise_add, as_tensors(a, b)...)
    @eval Base.:-(a::$A, b::$B) = same_size(-, :elemwise_sub, as_tensors(a, b)...)
end

Base.:+(a::NDArray, b::NDArray) = same_size(+, :elemwise_add, a, b)
Base.:-(a::NDArray, b::NDArray) = same_size(-, :elemwise_sub, a, b)
Base.:-(x::SymbolicNode) = .-x
Base.:*(x::SymbolicNode, factor::Real) = x .* factor
Base.:*(factor::Real, x::SymbolicNode) = factor .* x
Base.:/(x::SymbolicNode, divisor::Real) = x ./ divisor

function as_tensors(operands...)
    tensor = operands[findfirst(operand -> operand isa Tensor, operands)]
    return Any[alongside(tensor, operand) for operand in operands]
end

same_size(_, operator::Symbol, a::Tensor, b::Tensor) =
    getglobal(operators(a), operator)(promoted(a, b; counting=true)...)

function same_size(f, ::Symbol, a::NDArray, b::NDArray)
    # Sizes are checked only if the operator fails, which keeps the common case fast.
    if element_type(a) === element_type(b) !== Bool && rank_of(a) == rank_of(b) > 0
        try
            return f === (+) ? ND.elemwise_add(a, b) : ND.elemwise_sub(a, b)
        catch refusal
            refusal isa MXNetError && isempty(a) || rethrow()
        end
    end
    promote_shape(size(a), size(b))
    return f.(a, b)
end

# The commonest case is specialized, since its tests of types would cost as much as the sum.
@specialize
for (f, operator) in (:+ => :elemwise_add, :- => :elemwise_sub)
    @eval function Base.$f(a::A, b::A) where {A<:DenseNDArray{Float32}}
        ndims(A) == 0 && return same_size($f, $(QuoteNode(operator)), a, b)
        try
            return call_library($("nd.$operator"), a, b)::A
        catch refusal
            refusal isa MXNetError || rethrow()
        end
        return same_size($f, $(QuoteNode(operator)), a, b)::A
    end
end
@nospecialize

const Length = Union{Integer,Colon}

size_codes(dims::Tuple) = Int[length isa Colon ? -1 : length for length in dims]

function reshaped(x::NDArray, dims::Tuple)
    # To the runtime, a length of 0 copies the array's own.
    (isempty(x) || isempty(dims)) && return resized(x, size(reshape(falses(size(x)), dims)))
    return reshape(x, size_codes(dims))
end

for Lengths in (Dims, Tuple{}, Tuple{Vararg{Length}}, Tuple{Integer,Vararg{Integer}}, Tuple{Int,Vararg{Int}})
    @eval Base.reshape(x::NDArray, dims::$Lengths) = reshaped(x, dims)
end
Base.reshape(x::NDArray{<:Any,1}, ::Tuple{Colon}) = x
Base.reshape(x::NDArray, length::Int) = reshaped(x, (length,))
Base.reshape(x::NDArray, length::Integer) = reshaped(x, (length,))
Base.reshape(x::NDArray, axis::Union{Int,AbstractUnitRange}) = reshaped(x, (length(axis),))
Base.reshape(x::NDArray, dims::Tuple{Union{Integer,Base.OneTo},Vararg{Union{Integer,Base.OneTo}}}) =
    reshaped(x, Base.to_shape(dims))

Base.reshape(x::SymbolicNode, dims::Length...) = reshape(x, dims)
Base.reshape(x::SymbolicNode, dims::Tuple{Vararg{Length}}) = Sym.reshape(x; shape=size_codes(dims))
Base.vec(x::SymbolicNode) = reshape(x, (:,))

for X in (NDArray, SymbolicNode)
    @eval begin
        Base.dropdims(x::$X; dims::Union{Dimension,Items}) = operators(x).squeeze(x; axis=dims)
        Base.permutedims(x::$X, order::Items) = permuted(x, order)
        Base.permutedims(x::$X) = permutedims(with_rank(x, 2), (2, 1))
        Base.transpose(x::$X) = permutedims(x)
        Base.adjoint(x::$X) = permutedims(x)
    end
end

permuted(x::SymbolicNode, order::Items) = Sym.transpose(x; axes=order)
permuted(x::NDArray, order::Items) =
    isempty(x) ? rearranged(permutedims, x, order) : ND.transpose(x; axes=order)

"With trailing dimensions of length 1. A node whose rank is unknown is left as it is."
function with_rank(x::Tensor, rank::Integer)
    own = length(known_size(x))
    for _ in (own == 0 ? rank : own):(rank - 1)
        x = operators(x).expand_dims(x; axis=LAST)
    end
    return x
end
