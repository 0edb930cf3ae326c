
# Dot syntax. Each `f` in an expression is called once, on a proxy for all the elements. The runtime
# then computes and records the whole expression in one call.

struct TensorStyle <: Broadcast.BroadcastStyle end

const Fused = Broadcast.Broadcasted{TensorStyle}

Broadcast.broadcastable(x::SymbolicNode) = x
Broadcast.broadcastable(part::Strided) = copy(part)
Broadcast.broadcastable(object::OrdinaryObject) =
    applicable(iterate, object) ? collect(object) : Ref(object)
Broadcast.BroadcastStyle(::Type{<:NDArray}) = TensorStyle()
Broadcast.BroadcastStyle(::Type{SymbolicNode}) = TensorStyle()
Broadcast.BroadcastStyle(style::TensorStyle, ::Broadcast.AbstractArrayStyle) = style
Broadcast.BroadcastStyle(style::TensorStyle, ::Broadcast.Style{Tuple}) = style

function Broadcast.broadcasted(style::TensorStyle, f, arguments...)
    any(argument -> argument isa SymbolicNode, arguments) ||
        return Broadcast.Broadcasted(style, f, arguments)
    operands = Any[argument isa Fused ? copy(argument) : argument for argument in arguments]
    return materialized(applied(f, operands))
end

Base.materialize(fused::Fused) = copy(fused)
Base.copy(fused::Fused) = materialized(expanded(fused))

function expanded(fused::Fused)
    arguments = Any[getfield(fused, :args)...]
    for position in eachindex(arguments)
        arguments[position] isa Fused && (arguments[position] = expanded(arguments[position]))
    end
    return applied(getfield(fused, :f), arguments)
end

# A function such as `identity` must still give a new array.
materialized(x::Element) = is_deferred(x) ? x.tensor : copy(x.tensor)
materialized(result) = result

function leading_tensor(operands::Vector{Any})
    for operand in operands
        # A call that is made for each element needs the size.
        operand isa Element && return any(calls_anew, operands) ? operand.tensor : first_tensor(operand)
        operand isa Tensor && return operand
    end
    return nothing
end

function applied(f, operands::Vector{Any})
    tensor = leading_tensor(operands)
    tensor === nothing && return broadcast(f, operands...)
    elements = Any[]
    for operand in operands
        # Dispatch on an array's type is slow.
        is_array = operand isa NDArray && tensor isa NDArray
        push!(elements, operand isa Element ? operand : is_array ? Element(operand) : element_of(tensor, operand))
    end
    if tensor isa SymbolicNode
        result = f(elements...)
        return result isa Element ? result.tensor : zero(tensor) .+ result
    end
    result = try
        f(elements...)
    catch refusal
        # A branch on the proxy, or a function that has no method for it.
        refusal isa Union{MethodError,TypeError} || rethrow()
        return applied_by_julia(f, tensor, elements)
    end
    result isa Element || return applied_by_julia(f, tensor, elements, result isa Real)
    f isa Builtin && return result
    # It may have ignored an argument, which still counts for the size.
    arrays = Any[x for x in elements if x isa Element]
    for x in (length(arrays) > 1 ? arrays : ())
        result = deferred(:stretch, result.type, result, x)
    end
    return result
end

"Calls `f` for each element of copies, which no gradient passes through."
function applied_by_julia(f, tensor::NDArray, elements::Vector{Any}, is_constant::Bool=false)
    result = broadcast(f, Any[x isa Element ? Array(x.tensor) : x isa Array ? x : Ref(x) for x in elements]...)
    result isa AbstractArray && any(x -> x isa Element && ndims(x.tensor) > 0, elements) ||
        (result = fill(result))
    eltype(result) <: Integer || is_constant || isempty(result) || refuse_while_recording(f)
    return eltype(result) <: Real || isempty(result) ? alongside(tensor, result) : result
end

"The commonest of the functions whose result has the size of all their arguments together."
const Builtin = Union{typeof(+),typeof(-),typeof(*),typeof(/)}

element_of(::Tensor, scalar) = scalar
element_of(other::Tensor, scalar::Union{Ref,AbstractArray{<:Any,0}}) =
    scalar[] isa RecordedNumber ? element_of(other, scalar[]) : scalar[]
element_of(other::Tensor, operand::NDArray) = Element(alongside(other, operand))
element_of(other::Tensor, operand::SymbolicNode) = Element(alongside(other, operand))
element_of(other::Tensor, operand::AbstractArray) = Element(alongside(other, operand))
element_of(other::Tensor, items::Tuple) = element_of(other, collect(promote(items...)))

function element_of(other::NDArray, lazy::Broadcast.Broadcasted)
    lazy isa Fused && return element_of(other, expanded(lazy))
    calls_anew(lazy) || return element_of(other, Base.materialize(lazy))
    return element_of(other, broadcast((value, _) -> value, lazy, CartesianIndices(size(other))))
end

"Whether it has a call without arguments, such as `rand.()`, which is made for each element."
calls_anew(lazy) =
    lazy isa Broadcast.Broadcasted && (isempty(lazy.args) || any(calls_anew, lazy.args))

# In a graph, the arrays inside stay parameters.
element_of(other::SymbolicNode, lazy::Broadcast.Broadcasted) =
    lazy.f(Any[element_of(other, argument) for argument in lazy.args]...)

function Base.materialize!(target::NDArray, source::Broadcast.Broadcasted{<:Any})
    value = source isa Fused ? expanded(source) : source
    value isa Element || (value = element_of(target, value))
    value isa Element || return assign!(target, storable(target, value))
    return assign_element!(target, converted(element_type(target), value))
end

function Base.materialize!(::TensorStyle, target, source::Broadcast.Broadcasted)
    result = Base.materialize(source)
    return target .= result isa NDArray ? Array(result) : result
end

"A value in the target's element type, or an `InexactError`."
storable(target::NDArray, number::Real) = cast(eltype(target), number)
storable(target::NDArray, array::AbstractArray) = convert(Array{eltype(target)}, array)
storable(target::NDArray, x::Element) = converted(eltype(target), x).tensor
storable(target::NDArray, x::NDArray) = storable(target, Element(x))
storable(target::NDArray, part::Strided) = storable(target, copy(part))
storable(target::NDArray, value::Union{Tuple,Ref,AbstractArray{<:Any,0}}) =
    storable(target, element_of(target, value))
