
# Functions of one element.

const FLOAT_FUNCTIONS =
    (:sqrt, :cbrt, :exp, :expm1, :log, :log1p, :log2, :log10, :sin, :cos, :tan, :sinh, :cosh, :tanh)

for f in FLOAT_FUNCTIONS
    @eval Base.$f(x::Element) = mapped($(QuoteNode(f)), floated(x))
end

Base.inv(x::Element) = mapped(:reciprocal, floated(x))
Base.abs(x::Element) = mapped(:abs, x)
Base.abs2(x::Element) = mapped(:square, x)
Base.:+(x::Element) = x.type === Bool ? cast(Int, x) : x
Base.:-(x::Element) = mapped(:negative, +x)
Base.:!(x::Element) = is_mask(x) ? mapped(:logical_not, x) : on_host(!, x)
Base.:~(x::Element) = is_mask(x) ? !x : on_host(~, x)
Base.isnan(x::Element) = x != x
Base.isinf(x::Element) = abs(x) == Inf
Base.isfinite(x::Element) = abs(x) < Inf

function Base.sign(x::Element)
    signs = mapped(:sign, x)
    # The operator gives 0 for NaN.
    return is_node(x) || is_integer(x) ? signs : ifelse(isnan(x), x, signs)
end

for f in (:floor, :ceil, :trunc)
    @eval Base.$f(x::Element) = is_integer(x) ? x : mapped($(QuoteNode(f)), x)
end

# No operator rounds a tie to the even neighbour.
Base.round(x::Element) = is_integer(x) ? x : on_host(round, x)

for f in (:floor, :ceil, :trunc, :round)
    @eval Base.$f(::Type{T}, x::Element) where {T<:Real} = converted(T, $f(x))
end

Base.rem(x::Element, type::Type{<:Integer}) = on_host(rem, x, type)
Base.iseven(x::Element) = on_host(iseven, x)
Base.isodd(x::Element) = on_host(isodd, x)
