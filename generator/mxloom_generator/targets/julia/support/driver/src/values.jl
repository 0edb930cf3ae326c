
# The protocol's row-major, zero-based values to and from what a Julia user writes and reads.
#
# A type is a symbol, a vector of a symbol and the types inside it, or the name of such a vector.

const NAMED_TYPES = Dict{String,Vector{Any}}()
const DTYPES = Dict{String,DataType}(
    "float32" => Float32,
    "float64" => Float64,
    "float16" => Float16,
    "uint8" => UInt8,
    "int32" => Int32,
    "int8" => Int8,
    "int64" => Int64,
    "bool" => Bool,
)
const DTYPE_NAMES = Dict{DataType,String}(type => name for (name, type) in DTYPES)

const EPOCH = DateTime(1970)
const MOST_ITEMS = 64

const OBJECTS = Dict{Int,Any}()
const NUMBERS = IdDict{Any,Int}()
const LAST_NUMBER = Ref(0)

parts_of(type) = (type isa String ? NAMED_TYPES[type] : type isa Vector ? Any[type...] : Any[type])::Vector{Any}

has(wire, name::String) = wire isa Message && haskey(wire, name)

flipped!(per_axis::Vector{Any}) = KEEPS_AXES ? per_axis : reverse!(per_axis)

"Between an array whose bytes are in the protocol's order, and the one that a user sees."
function reordered(array::Array)
    KEEPS_AXES || return array
    seen = similar(array, reverse(size(array)))
    for place in CartesianIndices(array)
        seen[reverse(Tuple(place))...] = array[place]
    end
    return seen
end

function matches(type, wire)::Bool
    parts = parts_of(type)
    kind = parts[1]::Symbol
    if kind === :union
        return any(option -> matches(option, wire), parts[2:end])
    elseif kind in (:list, :many, :per_axis)
        wire isa Vector{Any} || return kind !== :list && matches(parts[2], wire)
        return all(item -> item === nothing || matches(parts[2], item), wire)
    end
    kind === :record && return wire isa Vector{Any}
    kind === :tuple && return wire isa Vector{Any} && length(wire) == length(parts) - 1 && all(matches.(parts[2:end], wire))
    kind in (:int, :axis, :index) && return wire isa Int
    kind in (:string, :path, :enum, :dtype) && return wire isa String
    kind === :bool && return wire isa Bool
    return kind === :any || has(wire, String(kind))
end

function to_julia(type, wire)
    parts = parts_of(type)
    kind = parts[1]::Symbol
    if kind === :union
        position = findfirst(option -> matches(option, wire), parts[2:end])
        return to_julia(position === nothing ? :any : parts[position + 1], wire)
    elseif wire isa Vector{Any}
        is_list = kind in (:list, :many, :per_axis)
        items = Any[]
        for (position, item) in enumerate(wire)
            inner = is_list ? parts[2] : kind in (:record, :tuple) ? get(parts, position + 1, :any) : :any
            push!(items, to_julia(inner, item))
        end
        return kind === :per_axis ? (flipped!(items)...,) : kind in (:record, :tuple) ? (items...,) : items
    elseif kind in (:many, :per_axis)
        return to_julia(parts[2], wire)
    elseif wire isa Message
        return tagged_to_julia(parts, wire)
    elseif wire isa Int && kind === :axis
        KEEPS_AXES && return wire < 0 ? MXLoom.LAST - (-wire - 1) : wire + 1
        return wire < 0 ? -wire : MXLoom.LAST - wire
    elseif wire isa Int && kind === :index
        return wire < 0 ? wire : wire + 1
    elseif wire isa String && kind in (:enum, :dtype)
        return kind === :dtype ? get(DTYPES, wire, wire) : Symbol(wire)
    end
    return wire
end

function tagged_to_julia(parts::Vector{Any}, wire::Message)
    has(wire, "object") && return OBJECTS[wire["object"]::Int]
    has(wire, "float") && return reinterpret(Float64, parse(UInt64, wire["float"]::String; base=16))
    has(wire, "bytes") && return hex2bytes(wire["bytes"]::String)
    has(wire, "time") && return EPOCH + Millisecond(fld(wire["time"]::Int, 1000))
    has(wire, "callback") && return closure(wire["callback"]::Int, parts, to_julia(:any, get(wire, "holds", nothing)))
    if has(wire, "array")
        array = Array{DTYPES[wire["array"]]}(undef, reverse(wire["shape"]::Vector{Any})...)
        return reordered(read!(IOBuffer(hex2bytes(wire["data"]::String)), array))
    end
    entries = Pair{Any,Any}[]
    for entry in wire["map"]::Vector{Any}
        value = to_julia(parts[1] === :map ? parts[2] : :any, entry[2])
        push!(entries, Pair{Any,Any}(entry[1], value))
    end
    return isempty(entries) ? Dict{Any,Any}() : entries
end

has_room(type, value) = !(parts_of(type)[1] in (:record, :tuple)) || length(parts_of(type)) == length(value) + 1

"The alternative of a union that a result belongs to, if its Julia type does not settle that."
function alternative_of(options::Vector{Any}, value)
    value isa Vector{UInt8} && :bytes in options && return :bytes
    value isa Array{<:Real} && :array in options && return :array
    kinds = value isa Vector ? (:list, :many) : value isa Tuple ? (:tuple,) : value isa MXLoom.Record ? (:record,) : value isa AbstractDict ? (:map,) : ()
    position = findfirst(option -> parts_of(option)[1] in kinds && has_room(option, value), options)
    return position !== nothing ? options[position] : :any
end

function to_protocol(type, value)
    parts = parts_of(something(type, :any))
    parts[1] === :union && return to_protocol(alternative_of(parts[2:end], value), value)
    if value isa Int && type === :index
        return value < 0 ? value : value - 1
    elseif value !== nothing && type === :axis
        KEEPS_AXES && return value isa Int ? value - 1 : -value.offset - 1
        return value isa Int ? -value : value.offset
    elseif value === nothing || value isa Union{Bool,Int,String}
        return value
    elseif value isa Float64
        return message("float", string(reinterpret(UInt64, value); base=16, pad=16))
    elseif value isa Symbol
        return String(value)
    elseif value isa DataType
        return DTYPE_NAMES[value]
    elseif value isa MXLoom.RuntimeObject
        number = get!(() -> LAST_NUMBER[] += 1, NUMBERS, value)
        OBJECTS[number] = value
        return message("object", number)
    elseif value isa DateTime
        return message("time", 1000 * (value - EPOCH).value)
    elseif parts[1] === :iterator
        return Any[to_protocol(parts[2], item) for item in collect(Iterators.take(value, MOST_ITEMS))]
    elseif type === :bytes || (type === :any && value isa Vector{UInt8})
        return message("bytes", bytes2hex(value::Vector{UInt8}))
    elseif type === :array || (type === :any && value isa Array{<:Real})
        data, value = IOBuffer(), reordered(value::Array)
        write(data, value)
        shape = reverse!(Any[size(value)...])
        name = DTYPE_NAMES[eltype(value)]
        return message("array", name, "shape", shape, "data", bytes2hex(take!(data)))
    end
    items, inner = Any[], parts[1] in (:list, :many, :map) ? parts[2] : :any
    for item in value
        parts[1] in (:record, :tuple) && (inner = parts[length(items) + 2])
        push!(items, value isa AbstractDict ? Any[item.first, to_protocol(inner, item.second)] : to_protocol(inner, item))
    end
    is_per_axis = value isa Tuple && parts[1] !== :tuple
    return value isa AbstractDict ? message("map", items) : is_per_axis ? flipped!(items) : items
end
