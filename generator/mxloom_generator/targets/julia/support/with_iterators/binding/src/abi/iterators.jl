
"""
    LibraryIterator{T}

Items that the library makes one at a time. Like those of `eachline`, each can be read once.
"""
struct LibraryIterator{T}
    source::RuntimeObject
    item::Any
end

Base.IteratorSize(::Type{<:LibraryIterator}) = Base.SizeUnknown()
Base.eltype(::Type{LibraryIterator{T}}) where {T} = T

function Base.iterate(items::LibraryIterator{T}, _=nothing) where {T}
    taken = call_library("host:next_item", items.source)
    return isempty(taken) ? nothing : (convert(T, from_wire(items.item, taken[1])), items)
end

reach!(found::Base.IdSet{Any}, items::LibraryIterator) = reach!(found, items.source)
