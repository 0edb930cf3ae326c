
# Base's reductions.

const Region = Union{Colon,Dimension,Items}

"Each dimension once. As in Base, those beyond an array's last have length 1."
function reduced_dimensions(x::Tensor, dims::Union{Dimension,Items})
    rank = length(known_size(x))
    listed = unique(dims isa Items ? dims : (dims,))
    return Any[d for d in listed if d isa FromLast || rank == 0 || d <= rank]
end

function reduction(f, operator::Symbol, x::Element, dims::Region)
    tensor = x.tensor
    if tensor isa NDArray && isempty(tensor)
        result = f(Array(tensor); dims)
        return dims isa Colon ? as_number(alongside(tensor, [result])) : alongside(tensor, result)
    end
    dims isa Colon && return as_number(operate(operator, x))
    axis = reduced_dimensions(tensor, dims)
    return isempty(axis) ? operate(:identity, x).tensor : operate(operator, x; axis, keepdims=true).tensor
end

"Integers are summed and multiplied as `Int64`."
accumulating(x::Element) = is_integer(x) ? cast(Int64, x) : x

Base.sum(x::Tensor; dims::Region=:) = reduction(sum, :sum, accumulating(Element(x)), dims)
Base.maximum(x::Tensor; dims::Region=:) = reduction(maximum, :max, Element(x), dims)
Base.minimum(x::Tensor; dims::Region=:) = reduction(minimum, :min, Element(x), dims)

function Base.prod(x::Tensor; dims::Region=:)
    factors = Element(x)
    return reduction(prod, :prod, factors.type === Bool ? factors : accumulating(factors), dims)
end

for f in (:sum, :prod, :maximum, :minimum), X in (NDArray, SymbolicNode)
    @eval Base.$f(f::Base.Callable, x::$X; options...) = $f(f.(x); options...)
end

function Base.cumsum(x::NDArray; dims::Dimension=only(eachindex(size(x))))
    terms = accumulating(Element(x)).tensor
    is_trivial = isempty(x) || isempty(reduced_dimensions(x, dims))
    return is_trivial ? copy(terms) : ND.cumsum(terms; axis=dims)
end

# These have no gradient.
for f in (:any, :all, :count)
    @eval function Base.$f(x::NDArray; dims::Union{Colon,Integer,Items}=:)
        result = $f(Array(x); dims)
        return dims isa Colon ? result : alongside(x, result)
    end
    @eval Base.$f(f::Function, x::NDArray; options...) = $f(f.(x); options...)
end

for f in (:argmax, :argmin, :findmax, :findmin, :findall, :extrema)
    @eval Base.$f(x::NDArray; options...) = $f(Array(x); options...)
end
