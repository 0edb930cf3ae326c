
# Converts between Julia's column-major, one-based conventions and the runtime's.
#
# A crossing describes one type of the spec; a Julia type stands for values that need no change.
# `to_wire` passes unrecognized values on, so that the runtime reports the error.

struct FromLast
    offset::Int
end

"""
    LAST

The last dimension of an array of any rank. `LAST - 1` is the one before it.
"""
const LAST = FromLast(0)
const Dimension = Union{Integer,FromLast}

function Base.:-(dimension::FromLast, steps::Integer)
    steps >= -dimension.offset || throw(InvalidValueError("no dimension follows LAST"))
    return FromLast(dimension.offset + steps)
end

Base.show(io::IO, dimension::FromLast) =
    print(io, "LAST", dimension.offset == 0 ? "" : " - $(dimension.offset)")

"A few named values, which can also be destructured in order."
abstract type Record end

"The types that are accepted as a record."
const Fields = Union{Tuple,NamedTuple,Pair}

Base.convert(::Type{R}, fields::Union{Tuple,Pair}) where {R<:Record} = R(fields...)
Base.convert(::Type{R}, fields::NamedTuple) where {R<:Record} = R(; fields...)
Base.length(record::Record) = nfields(record)
Base.iterate(record::Record, field::Int=1) =
    field > nfields(record) ? nothing : (getfield(record, field), field + 1)
Base.:(==)(a::Record, b::Record) = typeof(a) == typeof(b) && collect(a) == collect(b)
Base.hash(record::Record, seed::UInt) = hash(collect(record), seed)

@enum Scalar AXIS INDEX ARRAY BYTES CHOICE ELEMENT_TYPE

const SCALAR_TYPES = Dict{Scalar,Type}(
    AXIS => Dimension,
    INDEX => Int,
    ARRAY => Array,
    BYTES => Vector{UInt8},
    CHOICE => Symbol,
    ELEMENT_TYPE => DataType,
)

"A type that not every library has. It has methods of the four `crossing_` functions."
abstract type Crossing end

struct Maybe
    item::Any
end

struct ListOf
    item::Any
    takes_lone_item::Bool
end

ListOf(item) = ListOf(item, false)
Many(item) = ListOf(item, true)

struct PerAxis
    item::Any
end

const SHAPE = PerAxis(Int)

struct MapOf
    key::Any
    value::Any
end

struct OneOf
    options::Vector{Any}
    OneOf(options...) = new(Any[options...])
end

struct RecordOf
    type::DataType
    fields::Vector{Any}
    RecordOf(type::DataType, fields...) = new(type, Any[fields...])
end

struct Signature
    params::Tuple
    returns::Any
end

"Lets the support code wrap every function of one callback type."
const CALLBACK_ADAPTERS = IdDict{Signature,Function}()

is_list_of_items(value) = value isa Items && !(value isa RuntimeObject)

function to_wire(kind, value)
    if value === nothing
        return nothing
    elseif kind isa Maybe
        return to_wire(kind.item, value)
    elseif kind isa Scalar
        return scalar_to_wire(kind, value)
    elseif kind isa Crossing
        return crossing_to_wire(kind, value)
    elseif kind isa Union{ListOf,PerAxis}
        is_list_of_items(value) || return to_wire(kind.item, value)
        items = Any[]
        for item in value
            push!(items, to_wire(kind.item, item))
        end
        return kind isa PerAxis ? in_other_order!(items) : items
    elseif kind isa MapOf && value isa Mapping
        entries = Pair{Any,Any}[]
        for (key, item) in entries_of(value)
            push!(entries, Pair{Any,Any}(key, to_wire(kind.value, item)))
        end
        return isempty(entries) ? NamedTuple() : entries
    elseif kind isa OneOf
        return to_wire(chosen(kind, value), value)
    elseif kind isa RecordOf && fits(kind, value)
        value isa NamedTuple && return record_by_name(kind, value)
        return Tuple(Any[to_wire(kind.fields[i], item) for (i, item) in enumerate(value)])
    elseif kind isa Signature && value isa Function
        return HostValue(Callback(kind, get(CALLBACK_ADAPTERS, kind, identity)(value)))
    end
    return value
end

function record_by_name(kind::RecordOf, value::NamedTuple)
    crossings = Dict{Symbol,Any}(zip(fieldnames(kind.type), kind.fields))
    return Pair[
        spec_name(kind.type, Val(name)) => to_wire(get(crossings, name, Any), item) for
        (name, item) in pairs(value)
    ]
end

"A field's name in the runtime. It differs where Julia has reserved that."
spec_name(::Type, ::Val{name}) where {name} = String(name)

function scalar_to_wire(kind::Scalar, value)
    if kind == AXIS && value isa FromLast
        return axis_to_wire(value)
    elseif kind == AXIS && value isa Integer
        value > 0 || throw(InvalidValueError("dimensions count from 1, but got $value"))
        return axis_to_wire(signed(value))
    elseif kind == INDEX && value isa Integer
        value != 0 || throw(InvalidIndexError("positions count from 1, but got 0"))
        return value > 0 ? value - 1 : value
    elseif kind == ARRAY && value isa AbstractArray{<:Real}
        return pack(value)
    elseif kind == ARRAY && value isa AbstractArray
        throw(InvalidTypeError("expected an array of real numbers, but got a $(summary(value))"))
    elseif kind == BYTES && value isa AbstractVector{UInt8}
        return Packed(BYTES_TAG, convert(Vector{UInt8}, value))
    end
    return value
end

function from_wire(kind, value)
    if value === nothing
        return nothing
    elseif kind isa Maybe
        return from_wire(kind.item, value)
    elseif kind isa Crossing
        return crossing_from_wire(kind, value)
    elseif kind isa Scalar
        kind == AXIS && return axis_from_wire(value)
        kind == INDEX && return value < 0 ? value : value + 1
        kind == CHOICE && return Symbol(value)
        kind == ELEMENT_TYPE && return ELEMENT_TYPES[findfirst(==(value), ELEMENT_NAMES)]
    elseif kind isa Union{ListOf,PerAxis}
        items = Any[]
        for item in (is_list_of_items(value) ? value : (value,))
            push!(items, from_wire(kind.item, item))
        end
        return kind isa PerAxis ? (in_other_order!(items)...,) : convert(julia_type(kind), items)
    elseif kind isa MapOf
        entries = julia_type(kind)()
        for (key, item) in value
            entries[from_wire(kind.key, key)] = from_wire(kind.value, item)
        end
        return entries
    elseif kind isa OneOf
        return from_wire(chosen(kind, value), value)
    elseif kind isa RecordOf
        fields = Any[from_wire(kind.fields[i], value[i]) for i in eachindex(kind.fields)]
        return kind.type(fields...)
    end
    return value
end

function chosen(kind::OneOf, value)
    for option in kind.options
        fits(option, value) && return option
    end
    return Any
end

"Whether a value, in either form, is of this alternative of a union."
function fits(kind, value)::Bool
    if kind isa Maybe
        return value === nothing || fits(kind.item, value)
    elseif kind isa Crossing
        return crossing_fits(kind, value)
    elseif kind isa Scalar
        value isa RuntimeObject && return false
        kind == ARRAY && return value isa AbstractArray{<:Real}
        kind == BYTES && return value isa AbstractVector{UInt8}
        return value isa (kind in (AXIS, INDEX) ? Dimension : Union{String,Symbol,DataType})
    elseif kind isa Union{ListOf,PerAxis}
        is_list_of_items(value) && return all(item -> fits(kind.item, item), value)
        return (kind isa PerAxis || kind.takes_lone_item) && fits(kind.item, value)
    elseif kind isa MapOf
        return value isa Mapping
    elseif kind isa OneOf
        return any(option -> fits(option, value), kind.options)
    elseif kind isa RecordOf
        return value isa Union{kind.type,Fields,Vector{Any}} && length(value) <= length(kind.fields)
    end
    return value isa (kind isa Signature ? Function : kind)
end

function julia_type(kind)::Type
    kind isa Maybe && return Union{Nothing,julia_type(kind.item)}
    kind isa ListOf && return Vector{julia_type(kind.item)}
    kind isa PerAxis && return kind.item === Int ? Dims : Tuple
    kind isa MapOf && return Dict{julia_type(kind.key),julia_type(kind.value)}
    kind isa OneOf && return Union{Any[julia_type(option) for option in kind.options]...}
    kind isa RecordOf && return kind.type
    kind isa Signature && return Function
    kind isa Crossing && return crossing_type(kind)
    kind isa Scalar && return SCALAR_TYPES[kind]
    return kind
end
