
"Lets `serialize` save the library's objects, and not their handles."
module MXLoomSerializationExt

using MXLoom: RuntimeObject, allocate_object, call_library, restore_state!
using Serialization: Serialization, AbstractSerializer, deserialize, serialize

function Serialization.serialize(stream::AbstractSerializer, object::RuntimeObject)
    Serialization.serialize_cycle_header(stream, object) && return nothing
    foreach(part -> serialize(stream, part), call_library("host:take_apart", object))
    return nothing
end

function Serialization.deserialize(stream::AbstractSerializer, type::Type{<:RuntimeObject})
    object = allocate_object(type, deserialize(stream))
    Serialization.deserialize_cycle(stream, object)
    data = deserialize(stream)
    return restore_state!(object, data, deserialize(stream))
end

end
