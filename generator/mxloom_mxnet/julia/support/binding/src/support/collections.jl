
# Iterators and containers under Base's interfaces.

# Each loop is one epoch from the start.
Base.iterate(batches::DataIter) = iterate(reset!(batches), nothing)

function Base.iterate(batches::DataIter, ::Nothing)
    batch = next!(batches)
    return batch === nothing ? nothing : (batch, nothing)
end

Base.IteratorSize(::Type{<:DataIter}) = Base.SizeUnknown()
Base.eltype(::Type{<:DataIter}) = DataBatch

Base.getindex(parameters::ParameterDict, name::AbstractString) = lookup(parameters, name)
Base.haskey(parameters::ParameterDict, name::AbstractString) = name in keys(parameters)
Base.length(parameters::ParameterDict) = length(keys(parameters))
Base.eltype(::Type{ParameterDict}) = Pair{String,Parameter}

function Base.iterate(
    parameters::ParameterDict, rest=Iterators.Stateful(keys(parameters) .=> values(parameters))
)
    return isempty(rest) ? nothing : (popfirst!(rest), rest)
end

const Stack = Union{Sequential,HybridSequential}

Base.push!(stack::Stack, blocks::Block...) = add!(stack, blocks...)
Base.getindex(stack::Stack, position::Integer) = layers(stack)[position]
Base.length(stack::Stack) = length(layers(stack))
Base.lastindex(stack::Stack) = length(stack)
Base.iterate(stack::Stack, position::Int=1) = iterate(layers(stack), position)
