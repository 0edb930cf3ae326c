
# LinearAlgebra's products.

# The runtime sees both matrices transposed, and (AB)' = B'A'.
function product(a::Tensor, b::Tensor)
    dims = known_size(a)
    length(dims) <= 2 || throw(DimensionMismatch("an array of size $dims is no matrix"))
    a isa NDArray && (0 in dims || isempty(b)) && return alongside(a, Array(a) * Array(b))
    left, right = promoted(a, b; counting=true)
    return operators(a).dot(right, length(dims) == 1 ? reshape(left, :, 1) : left)
end

const NDVector = NDArray{<:Any,1}
const NDMatrix = NDArray{<:Any,2}

for (A, B) in (
    (SymbolicNode, SymbolicNode),
    (SymbolicNode, AbstractArray),
    (AbstractArray, SymbolicNode),
    (NDArray, NDArray),
    (NDArray, AbstractArray),
    (AbstractArray, NDArray),
    # The rest would be ambiguous with LinearAlgebra's own methods.
    (NDMatrix, NDMatrix),
    (NDMatrix, NDVector),
    (NDVector, NDMatrix),
    (NDMatrix, AbstractMatrix),
    (NDMatrix, AbstractVector),
    (NDVector, AbstractMatrix),
    (AbstractMatrix, NDMatrix),
    (AbstractMatrix, NDVector),
    (AbstractVector, NDMatrix),
    (LinearAlgebra.Diagonal, NDVector),
    (NDVector, LinearAlgebra.AdjOrTransAbsVec),
    (LinearAlgebra.AdjOrTransAbsVec, NDVector),
    (LinearAlgebra.AdjointAbsVec{<:Number}, NDArray{<:Number,1}),
    (LinearAlgebra.AdjointAbsVec, NDMatrix),
    (LinearAlgebra.TransposeAbsVec, NDMatrix),
)
    @eval Base.:*(a::$A, b::$B) = product(as_tensors(a, b)...)
end

Base.:*(a::LinearAlgebra.TransposeAbsVec{T}, b::NDArray{T,1}) where {T<:Real} =
    product(as_tensors(a, b)...)

for C in (NDVector, NDMatrix)
    @eval function LinearAlgebra.mul!(c::$C, a::NDMatrix, b::$C, α::Number, β::Number)
        result = a * b
        size(result) == size(c) ||
            throw(DimensionMismatch("cannot write a product of size $(size(result)) to size $(size(c))"))
        # A zero β also clears NaN.
        return iszero(β) ? c .= α .* result : c .= α .* result .+ β .* c
    end
end

function inner_product(a::NDArray, b::NDArray)
    length(a) == length(b) ||
        throw(DimensionMismatch("the lengths $(length(a)) and $(length(b)) differ"))
    return sum(vec(a) .* vec(b))
end

function kronecker_product(a::NDArray, b::NDArray)
    blocks = resized(a, (1, size(a, 1), 1, size(a, 2))) .* resized(b, (size(b, 1), 1, size(b, 2), 1))
    return resized(blocks, ntuple(d -> size(a, d) * size(b, d), max(ndims(a), ndims(b))))
end

for (A, B) in ((NDArray, NDArray), (NDArray, Array), (Array, NDArray))
    @eval LinearAlgebra.dot(a::$A, b::$B) = inner_product(as_tensors(a, b)...)
end

for M in 1:2, N in 1:2, (A, B) in ((NDArray, NDArray), (NDArray, Array), (Array, NDArray))
    @eval Base.kron(a::$A{<:Real,$M}, b::$B{<:Real,$N}) = kronecker_product(as_tensors(a, b)...)
end

LinearAlgebra.diag(x::NDMatrix, offset::Integer=0) = rearranged(LinearAlgebra.diag, x, offset)
LinearAlgebra.tr(x::NDMatrix) = (LinearAlgebra.checksquare(x); sum(LinearAlgebra.diag(x)))

LinearAlgebra.norm(x::NDArray, p::Real=2) = as_number(with(() -> norm_array(x, p), MIRRORS_GRAPH => true))

function norm_array(x::NDArray, p::Real)
    magnitudes = abs.(Float64.(x))
    result = if isempty(x) || p == 0
        sum(magnitudes .!= 0)
    elseif isinf(p)
        p > 0 ? maximum(magnitudes) : minimum(magnitudes)
    else
        # Scaling keeps the powers from overflowing. The result does not depend on it.
        extreme = only(p > 0 ? maximum(magnitudes) : minimum(magnitudes))
        scale = isfinite(extreme) && extreme > 0 ? extreme : 1.0
        scale .* sum((magnitudes ./ scale) .^ p) .^ inv(p)
    end
    return float_type(eltype(x)).(result)
end

LinearAlgebra.normalize(x::NDArray, p::Real=2) = x ./ LinearAlgebra.norm(x, p)
