
# Gluon's blocks as layers of a Julia model: on Julia's arrays, and inside `lower`.

function (block::Block)(x::HostArray)
    parameters = values(collect_params(block))
    isempty(parameters) && return Array(block(NDArray(x; dtype=stored_type(eltype(x)))))
    parameter = first(parameters)
    return Array(block(NDArray(x; ctx=first(list_ctx(parameter)), dtype=parameter.dtype)))
end

function (block::Block)(x::SymbolicNode)
    TRACE[] === nothing || include_parameters!(TRACE[], block, x)
    return traced(block, x)
end

traced(block::HybridBlock, x::SymbolicNode) = trace(block, x)
traced(stack::Sequential, x::SymbolicNode) = foldl(|>, layers(stack); init=x)
traced(branches::Concurrent, x::SymbolicNode) =
    Sym.concat((branch(x) for branch in layers(branches))...; dim=branches.axis)
traced(block::Block, ::SymbolicNode) = throw(InvalidTypeError(
    "$(class_name(block)) `$(block.name)` is not a HybridBlock, so it cannot be part of a graph",
))

function include_parameters!(trace::Trace, block::Block, x::SymbolicNode)
    parameters = values(collect_params(block))
    deferred = filter(parameter -> 0 in something(parameter.shape, (0,)), parameters)
    if !isempty(deferred)
        # A block learns its sizes from its first input.
        input = ND.zeros(size(x); ctx=first(list_ctx(first(deferred))), trace.dtype)
        with(() -> Autograd.pause(() -> block(input)), TRACE => nothing)
    end
    for parameter in parameters
        trace.block_parameters[parameter.name] = parameter
    end
    return nothing
end
