
# Drives the forms that only Julia has.

include("syntax.jl")

function idiomatic_target!(key, target, receiver, positional, keywords)
    if target === MXLoom.call_one && length(positional) == 2
        return MXLoom.Layers.Chain(popfirst!(positional))
    end
    return haskey(DOTTED, key) && isempty(keywords) && is_plain_float(receiver) ? DOTTED[key] : target
end

check_idioms(target, receiver, result) = target === MXLoom.to_array && check_array_interface(receiver, result)

"Methods that a Julia user writes with dots. Their operators are also driven as functions."
const DOTTED = Dict{String,Function}(
    "NDArray.abs" => x -> abs.(x),
    "NDArray.exp" => x -> exp.(x),
    "NDArray.relu" => x -> MXLoom.relu.(x),
    "NDArray.sigmoid" => x -> MXLoom.sigmoid.(x),
    "NDArray.square" => x -> abs2.(.-x),
    "NDArray.tanh" => x -> similar(x) .= tanh.(x .* 1),
)

is_plain_float(x) = eltype(x) <: AbstractFloat && x.stype === :default && ndims(x) > 0 && !isempty(x)

"Base's functions must see the same array as the suite, which checks `elements`."
function check_array_interface(x, elements)
    x isa AbstractArray{eltype(elements),ndims(elements)} && size(x) == size(elements) ||
        error("a $(typeof(x)) of size $(size(x)) holds a $(summary(elements))")
    isempty(elements) && return nothing
    isequal(iterate(x)[1], elements[1]) || error("iteration begins with another element")
    x.stype === :default && !isequal(x[length(x)], elements[end]) && error("`x[end]` is another element")
    is_plain_float(x) && !any(isnan, elements) || return nothing
    largest = MXLoom.disposing(() -> maximum(x))
    # Inside `hybrid_forward` it is an array of one element, as in a graph.
    kind = MXLoom.MIRRORS_GRAPH[] ? AbstractVector : Real
    largest isa kind && only(largest) == maximum(elements) || error("`maximum` gives $largest")
    return nothing
end

const REHEARSAL = """
{"type": "call", "function": "kvstore.create", "args": {"name": "local"}}
{"type": "call", "function": "nd.array", "args": {"source_array": {"array": "float32", "shape": [1, 1], "data": "0000803f"}}}
{"type": "call", "function": "KVStore.init", "receiver": {"object": 1}, "args": {"key": [3], "value": [{"object": 2}]}}
{"type": "call", "function": "KVStore.set_updater", "receiver": {"object": 1}, "args": {"updater": {"callback": 1}}}
{"type": "call", "function": "KVStore.push", "receiver": {"object": 1}, "args": {"key": 3, "value": {"object": 2}, "priority": 1}}
{"type": "call", "function": "NDArray.to_array", "receiver": {"object": 2}, "args": {}}
{"type": "throw", "token": 7}
{"type": "call", "function": "KVStore.push", "receiver": {"object": 1}, "args": {"key": 4, "value": {"object": 2}}}
{"type": "call", "function": "NDArray.shape", "receiver": {"object": 2}, "args": {}}
{"type": "call", "function": "optimizer.create", "args": {"name": "sgd", "settings": {"map": [["wd", {"float": "3fe0000000000000"}]]}}}
{"type": "call", "function": "autograd.record", "args": {}}
{"type": "return", "value": null}
{"type": "drop", "objects": [1, 2]}
{"type": "return", "value": null}
"""
