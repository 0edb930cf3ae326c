
# The vectors and dictionaries that properties return. A change is written through, or throws.

struct ViewSource
    key::String
    # Nothing, if the property is read-only.
    owner::Union{Nothing,RuntimeObject}
    kind::Union{ListOf,MapOf}
end

"A property's items, as they were when it was read or last changed. `copy` gives a `Vector`."
struct ListView{T} <: AbstractVector{T}
    items::Vector{T}
    # Nothing, in a deep copy.
    source::Union{Nothing,ViewSource}
end

"A property's entries, as they were when it was read, with its own changes. `copy` gives a `Dict`."
struct MapView{K,V} <: AbstractDict{K,V}
    entries::Dict{K,V}
    # Nothing, in a deep copy.
    source::Union{Nothing,ViewSource}
end

function property_view(kind, key::String, owner::RuntimeObject, is_live::Bool)
    contents = from_wire(kind, call_library(key, owner))
    contents === nothing && return nothing
    source = ViewSource(key, is_live ? owner : nothing, kind)
    return kind isa ListOf ? ListView(contents, source) : MapView(contents, source)
end

function writable_owner(source::ViewSource)
    source.owner === nothing || return source.owner
    throw(InvalidTypeError("$(source.key) is read-only; `copy` gives one to change"))
end

function change_items!(edit::Function, list::ListView)
    list.source === nothing && return edited(edit, list, list.items)
    (; key, kind), owner = list.source, writable_owner(list.source)
    items = from_wire(kind, something(call_library(key, owner), Any[]))
    result = edited(edit, list, items)
    call_library("$key=", owner, to_wire(kind, items))
    copy!(list.items, items)
    return result
end

edited(edit::Function, list::ListView, items::Vector) = (result = edit(items)) === items ? list : result

Base.size(list::ListView) = size(list.items)
Base.IndexStyle(::Type{<:ListView}) = IndexLinear()
Base.getindex(list::ListView, position::Int) = list.items[position]
Base.setindex!(list::ListView, item, position::Int) =
    change_items!(items -> setindex!(items, item, position), list)
Base.push!(list::ListView, item) = change_items!(items -> push!(items, item), list)
Base.pushfirst!(list::ListView, item) = change_items!(items -> pushfirst!(items, item), list)
Base.append!(list::ListView, more) = change_items!(items -> append!(items, more), list)
Base.insert!(list::ListView, position::Integer, item) =
    change_items!(items -> insert!(items, position, item), list)
Base.deleteat!(list::ListView, positions) = change_items!(items -> deleteat!(items, positions), list)
Base.filter!(test, list::ListView) = change_items!(items -> filter!(test, items), list)
Base.pop!(list::ListView) = change_items!(pop!, list)
Base.popfirst!(list::ListView) = change_items!(popfirst!, list)
Base.empty!(list::ListView) = change_items!(empty!, list)
Base.prepend!(list::ListView, more) = change_items!(items -> prepend!(items, more), list)
Base.keepat!(list::ListView, positions) = change_items!(items -> keepat!(items, positions), list)
Base.splice!(list::ListView, positions, more=()) =
    change_items!(items -> splice!(items, positions, more), list)

# Base's own would lengthen the list before it has the items.
Base.copy!(list::ListView, source::AbstractVector) = change_items!(items -> copy!(items, source), list)

function Base.resize!(list::ListView, count::Integer)
    return change_items!(list) do items
        count <= length(items) || list.source === nothing || throw(InvalidValueError(
            "$(list.source.key) cannot hold undefined items; `append!` lengthens it",
        ))
        resize!(items, count)
    end
end

function change_entries!(table::MapView, operation::String, argument)
    table.source === nothing && return nothing
    return call_library(table.source.key * operation, writable_owner(table.source), argument)
end

Base.length(table::MapView) = length(table.entries)
Base.iterate(table::MapView, state...) = iterate(table.entries, state...)
Base.get(table::MapView, key, default) = get(table.entries, key, default)

function Base.setindex!(table::MapView, value, key)
    table.source === nothing && return (table.entries[key] = value; table)
    change_entries!(table, "+=", to_wire(table.source.kind, Pair{Any,Any}[key => value]))
    (; kind, owner) = table.source
    if key isa keytype(table) && value isa valtype(table)
        table.entries[key] = value
    else
        # The runtime accepts more forms of a key or a value than it returns.
        copy!(table.entries, from_wire(kind, call_library(table.source.key, owner)))
    end
    return table
end

function Base.delete!(table::MapView, key)
    change_entries!(table, "-=", key)
    delete!(table.entries, key)
    return table
end

function Base.pop!(table::MapView, key, default...)
    value = isempty(default) ? table[key] : get(table, key, only(default))
    delete!(table, key)
    return value
end

function Base.empty!(table::MapView)
    change_entries!(table, "=", NamedTuple())
    empty!(table.entries)
    return table
end
