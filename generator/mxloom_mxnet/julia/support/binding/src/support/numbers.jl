
# The number that a reduction gives. While recording, it must also lead back to its arrays.

"""
    RecordedNumber <: Real

What `sum`, `mean`, `dot` and the like give inside `Autograd.record`. Arithmetic on it is recorded,
and `backward!` takes it. `only(x)` is the plain number, and `NDArray(x)` an array of one element.
"""
struct RecordedNumber <: Real
    # A plain number here has been promoted.
    term::Term

    RecordedNumber(term::Term) = new(term)
end

RecordedNumber(x::RecordedNumber) = x
Base.promote_rule(::Type{RecordedNumber}, ::Type{<:Real}) = RecordedNumber
Base.promote_rule(::Type{BigFloat}, ::Type{RecordedNumber}) = RecordedNumber

"A graph has no numbers, so code that also builds graphs gets arrays of one element."
const MIRRORS_GRAPH = ScopedValue(false)

is_recording_now() = SCOPE[] !== nothing && Autograd.is_recording()

as_number(other::Union{Real,SymbolicNode}) = other
as_number(x::Element) = as_number(x.tensor)

function as_number(x::NDArray)
    MIRRORS_GRAPH[] && return x
    return element_type(x) <: AbstractFloat && is_recording_now() ? RecordedNumber(Element(x)) : only(x)
end

Base.only(x::RecordedNumber) = x.term isa Element ? only(x.term.tensor) : x.term
NDArray(x::RecordedNumber) = x.term isa Element ? x.term.tensor : NDArray([x.term])

for type in (Float16, Float32, Float64)
    @eval function (::Type{$type})(x::RecordedNumber)
        x.term isa Element && is_recording_now() &&
            throw(StateError("a $($type) has no gradient; while recording, `only` gives the plain number"))
        return $type(only(x))
    end
end

"Outside a recording, arithmetic gives plain numbers."
term_of(x::RecordedNumber) = is_recording_now() ? x.term : only(x)

for f in (:+, :-, :*, :/, :^, :max, :min, :mod, :rem)
    @eval Base.$f(a::RecordedNumber, b::RecordedNumber) = as_number($f(term_of(a), term_of(b)))
end
Base.:^(x::RecordedNumber, exponent::Integer) = as_number(term_of(x)^exponent)

# A function that is applied with a dot may have captured one.
for f in (:+, :-, :*, :/, :^, :max, :min, :mod, :rem, :(==), :!=, :<, :<=, :>, :>=)
    @eval Base.$f(a::Element, b::RecordedNumber) = $f(a, term_of(b))
    @eval Base.$f(a::RecordedNumber, b::Element) = $f(term_of(a), b)
end

for f in (:-, :abs, :abs2, :inv, :sign, FLOAT_FUNCTIONS...)
    @eval Base.$f(x::RecordedNumber) = as_number($f(term_of(x)))
end

for f in (:(==), :<, :<=, :isless)
    @eval Base.$f(a::RecordedNumber, b::RecordedNumber) = $f(only(a), only(b))
end

for f in (:isnan, :isinf, :isfinite, :isinteger, :signbit, :zero, :one, :eps, :decompose)
    @eval Base.$f(x::RecordedNumber) = Base.$f(only(x))
end

for (A, B) in ((RecordedNumber, RecordedNumber), (RecordedNumber, Real), (Real, RecordedNumber))
    @eval Base.isapprox(a::$A, b::$B; options...) = isapprox(only(a), only(b); options...)
end

# These add nothing to the precision of what they are combined with.
Base.zero(::Type{RecordedNumber}) = convert(RecordedNumber, false)
Base.one(::Type{RecordedNumber}) = convert(RecordedNumber, true)
Base.float(x::RecordedNumber) = is_recording_now() ? x : float(only(x))
Base.round(x::RecordedNumber, mode::RoundingMode=RoundNearest; options...) = round(only(x), mode; options...)
Base.show(io::IO, x::RecordedNumber) = show(io, only(x))
Base.print(io::IO, x::RecordedNumber) = print(io, only(x))

element_of(::NDArray, x::RecordedNumber) = term_of(x)
storable(target::NDArray, x::RecordedNumber) = storable(target, term_of(x))
reach!(found::Base.IdSet{Any}, x::RecordedNumber) = x.term isa Element ? reach!(found, x.term.tensor) : nothing

const Heads = Union{RecordedNumber,AbstractVector{RecordedNumber},Tuple{RecordedNumber,Vararg{RecordedNumber}}}

head_arrays(head::RecordedNumber) = NDArray(head)
head_arrays(heads::Items) = NDArray[NDArray(head) for head in heads]

backward!(x::RecordedNumber, out_grad::Union{Nothing,NDArray}=nothing; options...) =
    backward!(NDArray(x), out_grad; options...)
Autograd.backward!(heads::Heads; options...) = Autograd.backward!(head_arrays(heads); options...)
Autograd.grad(heads::Heads, variables::Union{NDArray,Items}; options...) =
    Autograd.grad(head_arrays(heads), variables; options...)

"A block's output is an array, also if it is a sum."
as_output(::NDArray, result) = result
as_output(input::NDArray, number::Real) = alongside(input, [number])
as_output(::NDArray, x::RecordedNumber) = NDArray(x)

CALLBACK_ADAPTERS[ARRAY_FUNCTION] = body -> x -> as_output(x, body(x))

adapt_override(::Val{:forward}, body::Function) = function (self, arguments...)
    result = body(self, arguments...)
    return self isa Block ? as_output(only(arguments), result) : result
end

adapt_override(::Val{:forward_many}, body::Function) = function (self, inputs)
    results = body(self, inputs)
    (isempty(inputs) || !is_list_of_items(results)) && return results
    return map(result -> as_output(first(inputs), result), results)
end
