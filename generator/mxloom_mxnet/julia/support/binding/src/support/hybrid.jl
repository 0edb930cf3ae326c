
# One `hybrid_forward` for arrays and for graphs. Until a block is hybridized the runtime passes it
# nodes that carry arrays, and the user's function gets the arrays themselves.

function adapt_override(::Union{Val{:hybrid_forward},Val{:hybrid_forward_many}}, body::Function)
    return function (block, inputs, params)
        arrays = carried_arrays(inputs), carried_arrays(params)
        # A parameter with a deferred shape has no array until an operator has used its node.
        given = any(has_node, arrays) ? (inputs, params) : arrays
        return carrying_nodes(with(() -> body(block, given...), MIRRORS_GRAPH => true))
    end
end

# The same for a `HybridLambda`'s function.
CALLBACK_ADAPTERS[GRAPH_FUNCTION] = body -> function (frontend, node)
    x = carried_arrays(node)
    return carrying_nodes(with(() -> body(has_node(x) ? frontend : :nd, x), MIRRORS_GRAPH => true))
end

carried_arrays(other) = other
carried_arrays(x::NDArray) = x
carried_arrays(items::Union{AbstractVector,Tuple}) = map(carried_arrays, items)
carried_arrays(named::AbstractDict) = Dict(name => carried_arrays(x) for (name, x) in named)

function carried_arrays(node::SymbolicNode)
    node.num_outputs == 1 && return something(node.value, node)
    return [carried_arrays(node[position]) for position in 1:node.num_outputs]
end

carrying_nodes(other) = other
carrying_nodes(x::NDArray) = Sym.from_array(x)
carrying_nodes(items::Union{AbstractVector,Tuple}) = map(carrying_nodes, items)
carrying_nodes(named::AbstractDict) = Dict(name => carrying_nodes(x) for (name, x) in named)

has_node(x) = x isa SymbolicNode
has_node(::NDArray) = false
has_node(items::Union{AbstractVector,Tuple,AbstractDict}) = any(has_node, values(items))

"Calls a function of nodes with arrays, inside a block that is not hybridized."
call_on_arrays(f, args...; options...) = carried_arrays(f(carrying_nodes(args)...; options...))

for namespace in (Sym, SymContrib, SymLinalg, SymRandom, SymSparse), name in names(namespace)
    f = getglobal(namespace, name)
    f isa Function && f !== Sym.from_array && f !== Sym.full || continue
    @eval $namespace.$name(x::NDArray, rest...; options...) =
        call_on_arrays($f, x, rest...; options...)
end

# A node without inputs, such as noise from `SymRandom`, may meet arrays.
alongside(::NDArray, node::SymbolicNode) = carried_arrays(node)
alongside(node::SymbolicNode, x::NDArray) = node.value === nothing ? x : Sym.from_array(x)

const Arrays = Union{AbstractVector{<:NDArray},Tuple{NDArray,Vararg{NDArray}}}

trace(block::HybridBlock, x::NDArray) = block(x)
trace_many(block::HybridBlock, inputs::Arrays) = call_many(block, inputs)

unroll_graph(cell::RecurrentCell, ::Integer, inputs::NDArray; options...) =
    unroll(cell, inputs; options...)

hybrid_forward(block::HybridBlock, x::NDArray, params::Mapping) =
    call_on_arrays(hybrid_forward, block, x, params)
hybrid_forward_many(block::HybridBlock, inputs::Arrays, params::Mapping) =
    call_on_arrays(hybrid_forward_many, block, inputs, params)
