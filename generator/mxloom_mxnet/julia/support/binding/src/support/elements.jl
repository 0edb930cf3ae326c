
# The proxy that dot syntax passes to a function, and its conversions between element types.

"An operation on the elements of arrays, which has yet to run."
mutable struct Step
    const name::Symbol
    const inputs::Vector{Any}
    const scope::Union{Nothing,RuntimeObject}
end

"Stands for each element of a tensor. A node's `type` is `nothing` if only binding decides it."
mutable struct Element
    source::Union{Tensor,Step}
    const type::Union{Nothing,DataType}
end

Element(x::NDArray) = Element(x, element_type(x))
Element(x::SymbolicNode) = Element(x, from_wire(ELEMENT_TYPE, call_library("Symbol.known_dtype", x)))

const Term = Union{Element,Real}

type_of(x::Element) = x.type
type_of(number::Real) = typeof(number)

is_integer(x::Term) = type_of(x) !== nothing && type_of(x) <: Integer
is_node(x::Term) = x isa Element && x.source isa SymbolicNode

"The type that operands are promoted to. A graph keeps its precision whatever the numbers are."
function common_type(terms::Term...)
    if any(is_node, terms)
        any(term -> type_of(term) === nothing, terms) && return nothing
        floats = Any[term for term in terms if is_node(term) && !is_integer(term)]
        isempty(floats) || return mapreduce(type_of, promote_type, floats)
    end
    return stored_type(promote_type(Any[type_of(term) for term in terms]...))
end

float_type(::Nothing) = nothing
float_type(type::DataType) = type <: Integer ? Float64 : type

"Applies an operator that keeps the type."
operate(operator::Symbol, x::Element; settings...) =
    Element(getglobal(operators(x.tensor), operator)(x.tensor; settings...), x.type)

"Applies an operator of one element that keeps the type."
mapped(operator::Symbol, x::Element) = is_node(x) ? operate(operator, x) : deferred(operator, x.type, x)

type_name(type::DataType) = ELEMENT_NAMES[findfirst(==(type), ELEMENT_TYPES)]

"Converts without a check, as the Cast operator does."
function cast(type::Union{Nothing,DataType}, x::Element)
    (type === nothing || type === x.type) && return x
    return is_node(x) ? Element(astype(x.tensor, type), type) : deferred(Symbol(type_name(type)), type, x)
end

function cast(type::Union{Nothing,DataType}, number::Real)
    held = type === nothing ? number : convert(type, number)
    # The runtime does not take a Bool for a number.
    return held isa Bool ? Int(held) : held
end

floated(x::Element) = cast(float_type(x.type), x)

"Whether the first type can represent every value of the second."
function includes(type::DataType, other::DataType)
    type <: Integer && other <: Integer || return type === other
    return typemin(type) <= typemin(other) && typemax(other) <= typemax(type)
end

"Converts as Base does, which throws an `InexactError` where an integer would lose anything."
function converted(type::DataType, x::Element)
    is_safe = is_node(x) || type <: AbstractFloat || includes(type, x.type)
    return is_safe ? cast(type, x) : on_host(type, x)
end

for type in ELEMENT_TYPES
    @eval (::Type{$type})(x::Element) = converted($type, x)
    @eval Base.convert(::Type{$type}, x::Element) = converted($type, x)
end

Base.float(x::Element) = floated(x)
Base.zero(x::Element) = zero(something(x.type, Int))
Base.one(x::Element) = one(something(x.type, Int))

"""
Broadcasts `f` over copies in Julia's memory. This is for results without a gradient, where no
operator has Base's meaning or its checks.
"""
function on_host(f, arguments...)
    any(argument -> argument isa Element && is_node(argument), arguments) &&
        throw(InvalidTypeError("no operator of a graph computes `$f` on these types"))
    x = arguments[findfirst(argument -> argument isa Element, arguments)].tensor
    copies = Any[a isa Element ? Array(a.tensor) : Ref(a) for a in arguments]
    return Element(alongside(x, broadcast(f, copies...)))
end

"The tensors in the type that holds them all, which with `counting` is `Int` for `Bool`."
function promoted(tensors...; counting::Bool=false)
    elements = Any[Element(tensor) for tensor in tensors]
    type = common_type(elements...)
    return Any[cast(counting && type === Bool ? Int : type, x).tensor for x in elements]
end
