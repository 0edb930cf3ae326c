
# Functions that mean the same on Julia arrays, NDArrays and graphs.

"""
    relu(x)

`max(x, 0)`. Apply it with a dot.
"""
relu(x::Real) = max(x, zero(x))
relu(x::Element) = mapped(:relu, x)

"""
    sigmoid(x)
    σ(x)

`1 / (1 + exp(-x))`. Apply it with a dot.
"""
sigmoid(x::Real) = inv(1 + exp(-float(x)))
sigmoid(x::Element) = mapped(:sigmoid, floated(x))
const σ = sigmoid

"""
    softmax(x; dims=1)

Exponentials that sum to 1 along a dimension, by default within each sample.
"""
softmax(x::AbstractArray; dims::Integer=1) = exp.(logsoftmax(x; dims))
softmax(x::Tensor; dims::Dimension=1) = operate(:softmax, floated(Element(x)); axis=dims).tensor

"""
    logsoftmax(x; dims=1)

The logarithm of [`softmax`](@ref), computed without underflow.
"""
function logsoftmax(x::AbstractArray; dims::Integer=1)
    shifted = float.(x) .- maximum(x; dims)
    return shifted .- log.(sum(exp, shifted; dims))
end
logsoftmax(x::Tensor; dims::Dimension=1) =
    operate(:log_softmax, floated(Element(x)); axis=dims).tensor

"""
    flatten(x)

A matrix with one column for each sample, which the last dimension counts.
"""
flatten(x::AbstractArray) = reshape(x, :, size(x, ndims(x)))
flatten(x::Tensor) = operators(x).flatten(x)
