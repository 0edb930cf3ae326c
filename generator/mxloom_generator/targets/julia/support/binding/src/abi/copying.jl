
# `deepcopy` for the runtime's objects. Julia follows the references, which preserves sharing.

# Until its state is restored, an array cannot tell its element type and rank.
function allocate_object(type::Type, header)
    allocate = () -> call_library("host:allocate", header)
    return type <: RuntimeArray ? with(allocate, ALLOCATED_ARRAY => type) : allocate()
end

function restore_state!(object::RuntimeObject, data::Vector{UInt8}, references::Vector{Any})
    sent = Any[each isa RuntimeObject ? each : HostValue(each) for each in references]
    bytes = call_library("host:restore", object, to_wire(BYTES, data), sent)::Int
    handle_of(object).bytes += bytes
    @atomic REGISTRY.held += bytes
    return object
end

function copy_object(original::RuntimeObject, seen::IdDict)
    haskey(seen, original) && return seen[original]
    header, data, references = call_library("host:take_apart", original)
    duplicate = seen[original] = allocate_object(typeof(original), header)
    copies = Any[
        each isa RuntimeObject ? copy_object(each, seen) : Base.deepcopy_internal(each, seen) for
        each in references
    ]
    return restore_state!(duplicate, data, copies)
end

Base.deepcopy_internal(object::RuntimeObject, seen::IdDict) = copy_object(object, seen)

# The copy of a view belongs to no object. It has the view's type, since that of a field is fixed.
function Base.deepcopy_internal(view::Union{ListView,MapView}, seen::IdDict)
    return typeof(view)(Base.deepcopy_internal(getfield(view, 1), seen), nothing)
end
