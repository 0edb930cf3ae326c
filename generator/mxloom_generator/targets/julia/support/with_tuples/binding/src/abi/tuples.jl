
# Tuples of a fixed length, whose items may differ in type.

struct TupleOf <: Crossing
    items::Vector{Any}
    TupleOf(items...) = new(Any[items...])
end

crossing_fits(kind::TupleOf, value) = value isa Union{Tuple,Pair,Vector{Any}} && length(value) == length(kind.items)
crossing_type(kind::TupleOf) = Tuple{Any[julia_type(item) for item in kind.items]...}
crossing_from_wire(kind::TupleOf, value) = (Any[from_wire(kind.items[i], value[i]) for i in eachindex(value)]...,)

function crossing_to_wire(kind::TupleOf, value)
    crossing_fits(kind, value) || return value
    return (Any[to_wire(kind.items[i], item) for (i, item) in enumerate(value)]...,)
end
