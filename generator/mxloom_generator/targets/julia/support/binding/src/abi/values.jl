
# Julia values to and from the ABI's tagged values.

@enum Tag::Int32 begin
    DEFAULT_TAG
    NONE_TAG
    BOOL_TAG
    INT_TAG
    FLOAT_TAG
    STRING_TAG
    BYTES_TAG
    LIST_TAG
    MAP_TAG
    OBJECT_TAG
    ARRAY_TAG
    HOST_VALUE_TAG
end

const ELEMENT_TYPES = DataType[Float32, Float64, Float16, UInt8, Int32, Int8, Int64, Bool]
const ELEMENT_NAMES = [lowercase(string(type)) for type in ELEMENT_TYPES]

"The types that are accepted as a list."
const Items = Union{AbstractVector,Tuple}
"The types that are accepted as a map. A vector of pairs keeps its order."
const Mapping = Union{AbstractDict,NamedTuple,AbstractVector{<:Pair}}

"Data that must not be passed as a list of numbers."
struct Packed
    tag::Tag
    data::Array
end

"A Julia value that is opaque to the runtime."
struct HostValue
    value::Any
end

"Owns what encoded values point to."
struct Encoder
    kept::Vector{Any}
    contexts::Vector{Int64}
end

Encoder() = Encoder([], [])

tagged(tag::Tag, payload::UInt64=UInt64(0), size::Int=0, detail::Integer=0) =
    Value(Int32(tag), detail, size, payload)

function pointing(encoder::Encoder, tag::Tag, memory, size::Int, detail::Integer=0)
    push!(encoder.kept, memory)
    return tagged(tag, UInt64(pointer(memory))::UInt64, size, detail)
end

function encode_all(encoder::Encoder, items)
    listed = items isa Vector{Any} ? items : collect(Any, items)::Vector{Any}
    values = Vector{Value}(undef, length(listed))
    for position in eachindex(listed)
        values[position] = encode_value(encoder, listed[position])
    end
    return values
end

const NOT_PLAIN = Value(-1, 0, 0, 0)

"The commonest values, which need no memory but their own."
function plain_value(value)::Value
    value === nothing && return tagged(NONE_TAG)
    value isa Bool && return tagged(BOOL_TAG, UInt64(value))
    value isa Int64 && return tagged(INT_TAG, reinterpret(UInt64, value))
    value isa Float64 && return tagged(FLOAT_TAG, reinterpret(UInt64, value))
    if value isa Union{String,Symbol}
        return tagged(STRING_TAG, UInt64(Base.unsafe_convert(Ptr{UInt8}, value)), sizeof(value))
    end
    # Many times faster than `isa RuntimeObject`.
    handle = isdefined(value, 1) ? getfield(value, 1) : nothing
    id = handle isa Handle ? (@atomic handle.id) : UInt64(0)
    return id == 0 ? NOT_PLAIN : tagged(OBJECT_TAG, id)
end

"Whether they are all plain."
function store_plain!(slots::Ptr{Value}, items::Vector{Any})
    for position in eachindex(items)
        value = plain_value(items[position])
        value === NOT_PLAIN && return false
        unsafe_store!(slots, value, position)
    end
    return true
end

function encode_value(encoder::Encoder, value)::Value
    if value isa Vector{Any}
        return pointing(encoder, LIST_TAG, encode_all(encoder, value), length(value))
    elseif (plain = plain_value(value)) !== NOT_PLAIN
        push!(encoder.kept, value)
        return plain
    elseif value isa RuntimeObject
        throw(StateError("this $(class_name(value)) has been disposed of"))
    elseif value isa Integer
        typemin(Int64) <= value <= typemax(Int64) ||
            throw(InvalidValueError("$value does not fit in an Int64"))
        return plain_value(Int64(value)::Int64)
    elseif value isa Real
        return plain_value(Float64(value)::Float64)
    elseif value isa AbstractString
        return encode_value(encoder, String(value)::String)
    elseif value isa Type && value <: Number
        return encode_value(encoder, lowercase(string(value)))
    elseif value isa Packed
        return encode_packed(encoder, value)
    elseif value isa Mapping && !(value isa AbstractVector && isempty(value))
        entries = Value[]
        for (key, item) in entries_of(value)
            push!(entries, encode_value(encoder, key), encode_value(encoder, item))
        end
        return pointing(encoder, MAP_TAG, entries, length(entries) ÷ 2)
    elseif value isa Items
        items = encode_all(encoder, value)
        return pointing(encoder, LIST_TAG, items, length(items), value isa Tuple)
    elseif value isa AbstractArray{<:Real}
        return encode_packed(encoder, pack(value))
    end
    context = remember(value isa HostValue ? value.value : value)
    push!(encoder.contexts, context)
    return tagged(HOST_VALUE_TAG, UInt64(context), 0, LIBRARY.host)
end

entries_of(mapping) = mapping isa NamedTuple ? pairs(mapping) : mapping

stored_type(type::Type) = type in ELEMENT_TYPES ? type : type <: Integer ? Int64 : Float64

pack(array::AbstractArray) =
    Packed(ARRAY_TAG, to_row_major(convert(Array{stored_type(eltype(array))}, array)))

function encode_packed(encoder::Encoder, packed::Packed)
    data = packed.data
    bytes = pointing(encoder, BYTES_TAG, data, sizeof(data)::Int)
    packed.tag == BYTES_TAG && return bytes
    parts = [encode_value(encoder, reverse(size(data))), bytes]
    return pointing(encoder, ARRAY_TAG, parts, 2, findfirst(==(eltype(data)), ELEMENT_TYPES) - 1)
end

decode_all(items::Ptr{Value}, count::Int) =
    Any[decode_value(unsafe_load(items, i)) for i in 1:count]

function decode_value(value::Value)
    tag, payload = Tag(value.tag), value.payload
    tag == OBJECT_TAG && return adopt(payload, value.detail, value.size)
    tag == BOOL_TAG && return payload != 0
    tag == INT_TAG && return reinterpret(Int64, payload)
    tag == FLOAT_TAG && return reinterpret(Float64, payload)
    tag == STRING_TAG && return String(copy_bytes!(Vector{UInt8}(undef, value.size), value))
    tag == BYTES_TAG && return copy_bytes!(Vector{UInt8}(undef, value.size), value)
    tag == LIST_TAG && return decode_all(Ptr{Value}(payload), value.size)
    tag == HOST_VALUE_TAG && return recall(reinterpret(Int64, payload))
    if tag == MAP_TAG
        entries = decode_all(Ptr{Value}(payload), 2 * value.size)
        return Dict{Any,Any}(entries[i] => entries[i + 1] for i in 1:2:length(entries))
    elseif tag == ARRAY_TAG
        shape, bytes = unsafe_load(Ptr{Value}(payload), 1), unsafe_load(Ptr{Value}(payload), 2)
        lengths = reverse!(decode_value(shape))
        array = Array{ELEMENT_TYPES[value.detail + 1]}(undef, lengths...)
        return from_row_major(copy_bytes!(array, bytes))
    end
    return nothing
end

function copy_bytes!(array::Array, bytes::Value)
    GC.@preserve array begin
        target = Ptr{UInt8}(pointer(array))::Ptr{UInt8}
        unsafe_copyto!(target, Ptr{UInt8}(bytes.payload), bytes.size)
    end
    return array
end

function take_outcome(outcome::Outcome)
    outcome.storage == 0 && return decode_value(outcome.value)
    try
        return decode_value(outcome.value)
    finally
        release(outcome.storage)
    end
end
