
"""
`Chain`, and layers that hold Julia arrays. They compute on any array, with the batch last, and
[`lower`](@ref MXLoom.lower) turns them into a graph.
"""
module Layers

using ..MXLoom: MXLoom, Block, InvalidTypeError, InvalidValueError, NDArray, SymbolicNode,
    Tensor, alongside, operators, register_child!

export Chain, Conv, Dense, MaxPool

"""
    Chain(layers...)

Applies layers, Gluon blocks or functions one after another. Indexing gives a layer.

`initialize!`, `hybridize!` and `cast!` apply to its Gluon blocks. If those hold all of its weights,
`collect_params`, `save_parameters` and `load_parameters!` work as on an `NN.Sequential`.
"""
struct Chain
    layers::Vector{Any}
    Chain(layers...) = new(Any[layers...])
end

function (chain::Chain)(x)
    for layer in chain.layers
        x = layer(x)
    end
    return x
end

Base.getindex(chain::Chain, position::Integer) = chain.layers[position]
Base.length(chain::Chain) = length(chain.layers)
Base.lastindex(chain::Chain) = length(chain)
Base.iterate(chain::Chain, position::Int=1) = iterate(chain.layers, position)
Base.show(io::IO, chain::Chain) = print(io, "Chain(", join(chain.layers, ", "), ")")

glorot(dims::Dims, fans::Integer) = (2 .* rand(Float32, dims) .- 1) .* sqrt(6f0 / fans)
activation_text(activation) = activation === identity ? "" : ", $activation"

"""
    Dense(in => out, activation=identity)
    Dense(weight::Matrix, bias::Vector, activation=identity)

`activation.(weight * x .+ bias)`, with a weight of size `(out, in)`.
"""
struct Dense{T<:AbstractFloat,F}
    weight::Matrix{T}
    bias::Vector{T}
    activation::F
end

Dense(weight::Matrix, bias::Vector) = Dense(weight, bias, identity)
Dense((in, out)::Pair{<:Integer,<:Integer}, activation=identity) =
    Dense(glorot((out, in), in + out), zeros(Float32, out), activation)

(layer::Dense)(x) = layer.activation.(layer.weight * x .+ layer.bias)

function Base.show(io::IO, layer::Dense)
    out, in = size(layer.weight)
    return print(io, "Dense(", in => out, activation_text(layer.activation), ")")
end

const Sizes = Union{Integer,Dims}

function per_dimension(name::String, sizes::Sizes, count::Int, least::Int)
    all = sizes isa Integer ? ntuple(_ -> Int(sizes), count) : sizes
    length(all) == count && minimum(all) >= least ||
        throw(InvalidValueError("$name needs $count numbers of at least $least, but got $sizes"))
    return all
end

"The windows over the leading dimensions of `x`, after padding those with `filler`."
function windows(x::AbstractArray, window::Dims{N}, stride::Dims{N}, pad::Dims{N}, filler) where {N}
    extent = ntuple(d -> size(x, d) + 2 * pad[d], N)
    ndims(x) == N + 2 && all(extent .>= window) || throw(DimensionMismatch(
        "a window of $window needs size (spatial..., channels, batch), but got $(size(x))",
    ))
    padded = fill(filler, extent..., size(x, N + 1), size(x, N + 2))
    padded[ntuple(d -> pad[d] .+ axes(x, d), N)..., :, :] = x
    starts = Iterators.product(ntuple(d -> 1:stride[d]:(extent[d] - window[d] + 1), N)...)
    return [view(padded, range.(start, start .+ window .- 1)..., :, :) for start in starts]
end

"""
    Conv(window, in => out, activation=identity; stride=1, pad=0)
    Conv(weight::Array, bias::Vector, activation=identity; stride=1, pad=0)

Slides filters, without flipping them, over data of size `(spatial..., in, batch)`. The weight has
size `(window..., in, out)`.
"""
struct Conv{N,T<:AbstractFloat,M,F}
    weight::Array{T,M}
    bias::Vector{T}
    activation::F
    stride::Dims{N}
    pad::Dims{N}
end

function Conv(weight::Array, bias::Vector, activation=identity; stride::Sizes=1, pad::Sizes=0)
    count = ndims(weight) - 2
    count in 1:3 || throw(InvalidValueError("a filter spans 1 to 3 dimensions, but got $count"))
    stride, pad = per_dimension("stride", stride, count, 1), per_dimension("pad", pad, count, 0)
    return Conv(weight, bias, activation, stride, pad)
end

function Conv(window::Dims, (in, out)::Pair{<:Integer,<:Integer}, activation=identity; options...)
    weight = glorot((window..., in, out), prod(window) * (in + out))
    return Conv(weight, zeros(Float32, out), activation; options...)
end

window(layer::Conv) = size(layer.weight)[1:(end - 2)]

function (layer::Conv)(x::AbstractArray)
    filters = reshape(layer.weight, :, length(layer.bias))
    patches = windows(x, window(layer), layer.stride, layer.pad, zero(eltype(x)))
    responses = [filters' * reshape(collect(p), :, size(x)[end]) .+ layer.bias for p in patches]
    return layer.activation.(spatial_first(responses))
end

"Joins a grid of `(channels, batch)` matrices."
function spatial_first(grid::Array{<:Any,N}) where {N}
    return permutedims(stack(grid), (ntuple(d -> d + 2, N)..., 1, 2))
end

(layer::Conv)(x::NDArray) = convolved(layer, x)
(layer::Conv)(x::SymbolicNode) = convolved(layer, x)

function convolved(layer::Conv, x::Tensor)
    weight, bias = alongside(x, layer.weight), alongside(x, layer.bias)
    kernel, num_filter = window(layer), length(layer.bias)
    filtered = operators(x).convolution(x, weight, bias; kernel, num_filter, layer.stride, layer.pad)
    return layer.activation.(filtered)
end

function Base.show(io::IO, layer::Conv)
    channels = Pair(size(layer.weight)[(end - 1):end]...)
    return print(io, "Conv(", window(layer), ", ", channels, activation_text(layer.activation), ")")
end

"""
    MaxPool(window; stride=window, pad=0)

The largest element of each window, in data of size `(spatial..., channels, batch)`.
"""
struct MaxPool{N}
    window::Dims{N}
    stride::Dims{N}
    pad::Dims{N}
end

function MaxPool(window::Dims{N}; stride::Sizes=window, pad::Sizes=0) where {N}
    return MaxPool(
        per_dimension("window", window, N, 1),
        per_dimension("stride", stride, N, 1),
        per_dimension("pad", pad, N, 0),
    )
end

function (layer::MaxPool{N})(x::AbstractArray) where {N}
    patches = windows(x, layer.window, layer.stride, layer.pad, typemin(eltype(x)))
    dims = ntuple(identity, N)
    return spatial_first([dropdims(maximum(patch; dims); dims) for patch in patches])
end

(layer::MaxPool{N})(x::NDArray) where {N} = pooled(layer, x)
(layer::MaxPool)(x::SymbolicNode) = pooled(layer, x)

pooled(layer::MaxPool, x::Tensor) =
    operators(x).pooling(x; kernel=layer.window, layer.stride, layer.pad)

Base.show(io::IO, layer::MaxPool) = print(io, "MaxPool(", layer.window, ")")

"A block whose children are the chain's Gluon blocks, named by position as in `NN.Sequential`."
function as_block(chain::Chain; whole::Bool)
    parent = Block(; prefix="")
    for (position, layer) in enumerate(chain)
        whole && layer isa Union{Dense,Conv} && throw(InvalidTypeError(
            "$layer holds Julia arrays, which are not Gluon's parameters; " *
            "use a layer of `NN` instead, or train the chain through `lower`",
        ))
        child = layer isa Chain ? as_block(layer; whole) : layer
        child isa Block && register_child!(parent, child, string(position - 1))
    end
    return parent
end

for f in (:initialize!, :hybridize!, :cast!, :load_parameters!)
    @eval function MXLoom.$f(chain::Chain, arguments...; options...)
        MXLoom.$f(as_block(chain; whole=$(f === :load_parameters!)), arguments...; options...)
        return chain
    end
end

for f in (:collect_params, :save_parameters)
    @eval MXLoom.$f(chain::Chain, arguments...) =
        MXLoom.$f(as_block(chain; whole=true), arguments...)
end

end
