
# Turns a Julia function into a graph, and the Julia arrays that it uses into parameters.

"""
    Lowered

What [`lower`](@ref) returns. Calling it with an array for each input runs the graph with the
model's current values.

# Fields
- `symbol::SymbolicNode`: the graph, with an output for each result of the model.
- `inputs::Vector{String}`: the names of its inputs.
- `parameters::Dict{String,AbstractArray}`: the model's own arrays, by the name of their variable.
- `block_parameters::Dict{String,Parameter}`: those of the Gluon blocks that it uses.
- `dtype::DataType`: the element type that the graph computes in.
"""
struct Lowered
    symbol::SymbolicNode
    inputs::Vector{String}
    parameters::Dict{String,AbstractArray}
    block_parameters::Dict{String,Parameter}
    dtype::DataType
end

struct Trace
    variables::IdDict{AbstractArray,SymbolicNode}
    block_parameters::Dict{String,Parameter}
    dtype::DataType
end

const TRACE = ScopedValue{Union{Nothing,Trace}}(nothing)

"""
    lower(model, [dtype=Float32]; inputs...) -> Lowered

Calls `model` on one variable for each keyword, whose value is that input's size, as in
`lower(model; data=(784, 100))`. The model returns a node or a tuple of nodes.

Each Julia array that meets a node becomes a parameter. Those that are no `Array` of floats, such
as ranges and masks, are constants. A Gluon block brings its own parameters, and must have been
initialized. Sizes that do not fit are reported here.
"""
function lower(model, dtype::DataType=Float32; inputs...)
    isempty(inputs) && throw(InvalidValueError("lower needs an input, such as `data=(784, 100)`"))
    trace = Trace(IdDict(), Dict(), dtype)
    variables = [Sym.var(String(name); shape, dtype) for (name, shape) in inputs]
    result = with(() -> model(variables...), TRACE => trace)
    outputs = result isa Tuple ? result : (result,)
    all(output -> output isa SymbolicNode, outputs) || throw(InvalidTypeError(
        "the model must return a node or a tuple of nodes, but returned a $(typeof(result))",
    ))
    symbol = result isa Tuple ? Sym.group(outputs) : result
    infer_shape(symbol)
    used = Set([list_arguments(symbol); list_auxiliary_states(symbol)])
    parameters = Dict(node.name => array for (array, node) in trace.variables if node.name in used)
    of_blocks = filter(entry -> entry.first in used, trace.block_parameters)
    return Lowered(symbol, [variable.name for variable in variables], parameters, of_blocks, dtype)
end

is_trainable(array::AbstractArray) = array isa Array{<:AbstractFloat}

function parameter_for(array::AbstractArray, role::String=ndims(array) == 1 ? "bias" : "weight")
    trace = TRACE[]
    trace === nothing && throw(StateError("a Julia array can join a graph only inside `lower`"))
    array isa Union{Adjoint,Transpose} && return permutedims(parameter_for(parent(array), role))
    node = get!(trace.variables, array) do
        name = "param$(length(trace.variables) + 1)_$role"
        frozen = is_trainable(array) ? nothing : 0
        Sym.var(name; shape=size(array), trace.dtype, lr_mult=frozen, wd_mult=frozen)
    end
    return is_trainable(array) ? node : Sym.block_grad(node)
end

"""
    initial_params(lowered::Lowered; ctx=nothing) -> Dict{String,NDArray}

Copies of the model's arrays, for the `arg_params` of [`fit!`](@ref) or for [`bind`](@ref).
"""
function initial_params(lowered::Lowered; ctx::Union{Nothing,Context}=nothing)
    arrays = block_arrays(lowered, list_arguments(lowered.symbol), ctx)
    for (name, array) in lowered.parameters
        arrays[name] = NDArray(array; ctx, lowered.dtype)
    end
    return arrays
end

"""
    initial_aux_params(lowered::Lowered; ctx=nothing) -> Dict{String,NDArray}

Copies of the model's auxiliary states, such as the running mean of an `NN.BatchNorm`, for the
`aux_params` of [`fit!`](@ref).
"""
initial_aux_params(lowered::Lowered; ctx::Union{Nothing,Context}=nothing) =
    block_arrays(lowered, list_auxiliary_states(lowered.symbol), ctx)

function block_arrays(lowered::Lowered, names::Vector{String}, ctx::Union{Nothing,Context})
    arrays = Dict{String,NDArray}()
    for name in intersect(names, keys(lowered.block_parameters))
        array = first(list_data(lowered.block_parameters[name]))
        arrays[name] = copy_to!(array, something(ctx, current_context()))
    end
    return arrays
end

"""
    read_back!(lowered::Lowered, trained)

Overwrites the model's own arrays with the values in a module, an executor or a dictionary. If one
is missing or has another size, nothing is changed.
"""
function read_back!(lowered::Lowered, trained::AbstractDict)
    trainable = filter(entry -> is_trainable(entry.second), lowered.parameters)
    for (name, own) in Iterators.flatten((trainable, lowered.block_parameters))
        dims = own isa Parameter ? own.shape : size(own)
        haskey(trained, name) || throw(UnknownKeyError("there is no trained value for $name"))
        size(trained[name]) == dims ||
            throw(DimensionMismatch("$name has size $dims, not $(size(trained[name]))"))
    end
    for (name, parameter) in lowered.block_parameters
        set_data!(parameter, trained[name])
    end
    for (name, array) in trainable
        copyto!(array, trained[name])
    end
    return lowered
end

read_back!(lowered::Lowered, trained::BaseModule) =
    read_back!(lowered, merge(get_params(trained)...))
read_back!(lowered::Lowered, trained::Executor) =
    read_back!(lowered, merge(trained.arg_dict, trained.aux_dict))

function (lowered::Lowered)(inputs::AbstractArray...)
    length(inputs) == length(lowered.inputs) ||
        throw(InvalidValueError("expected an array for each of: $(join(lowered.inputs, ", "))"))
    arguments = initial_params(lowered)
    for (name, input) in zip(lowered.inputs, inputs)
        arguments[name] = NDArray(input; lowered.dtype)
    end
    aux_states = initial_aux_params(lowered)
    executor = bind(lowered.symbol, current_context(), arguments; grad_req=:null, aux_states)
    outputs = map(Array, forward!(executor))
    return length(outputs) == 1 ? only(outputs) : Tuple(outputs)
end
