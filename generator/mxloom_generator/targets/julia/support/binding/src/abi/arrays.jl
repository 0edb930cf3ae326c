
# The `AbstractArray` interface, for each class that has `dtype`, `shape` and `to_array`.

function spec_class_name end

read_array_member(class::Type, name::String, array) =
    cross(spec_class_name(class) * name, Any[array], nothing)

"The bits of an array's reported size that give its element type and rank."
const ARRAY_TYPE_BITS = 0x3ff

"The type of the copy that is being allocated, which has no state to report it from."
const ALLOCATED_ARRAY = ScopedValue{Union{Nothing,DataType}}(nothing)

"For the rare array that does not report them, such as the result of `inherited`."
function read_type_code(class::Int32, handle::Handle)::Int
    array = OpaqueObject(handle)
    try
        element = from_wire(ELEMENT_TYPE, read_array_member(CLASSES[class], ".dtype", array))
        rank = length(read_array_member(CLASSES[class], ".shape", array))
        return findfirst(==(element), ELEMENT_TYPES) + 8 * rank
    catch
        release(@atomic handle.id)
        rethrow()
    end
end

# Applying type parameters takes longer than a call.
const ARRAY_TYPES = Base.Lockable(Dict{Tuple{Int32,Int},DataType}(), Threads.SpinLock())

function array_type_of(class::Int32, handle::Handle, reported::Int)::DataType
    ALLOCATED_ARRAY[] === nothing || return ALLOCATED_ARRAY[]
    code = reported & ARRAY_TYPE_BITS == 0 ? read_type_code(class, handle) : reported & ARRAY_TYPE_BITS
    return @lock ARRAY_TYPES get!(ARRAY_TYPES[], (class, code)) do
        CLASSES[class]{ELEMENT_TYPES[mod1(code, 8)],(code - 1) ÷ 8}
    end
end

function Base.size(x::RuntimeArray)
    handle = handle_of(x)
    if handle.dims === nothing || is_disposed(x)
        handle.dims = from_wire(SHAPE, read_array_member(typeof(x), ".shape", x))
    end
    return handle.dims::Dims
end

Base.IndexStyle(::Type{<:RuntimeArray}) = IndexLinear()

copied_elements(x::RuntimeArray) = read_array_member(typeof(x), ".to_array", x)::Array

Base.Array(x::RuntimeArray) = copied_elements(x)
Base.Array{T}(x::RuntimeArray) where {T} = convert(Array{T}, copied_elements(x))
Base.Array{T,N}(x::RuntimeArray{<:Any,N}) where {T,N} = convert(Array{T,N}, copied_elements(x))
Base.collect(x::RuntimeArray) = copied_elements(x)
Base.copyto!(target::Array, source::RuntimeArray) = copyto!(target, copied_elements(source))

"Counts the times that the runtime has run code which may write to an array."
const RUNTIME_TURNS = Threads.Atomic{Int}(0)

note_runtime_turn() = Threads.atomic_add!(RUNTIME_TURNS, 1)
only_reads_array(key::String) = endswith(key, ".to_array") || endswith(key, ".shape")

"A copy of the elements, which is current until the runtime's next turn."
struct ElementSnapshot
    turn::Int
    elements::Array
end

ElementSnapshot(x::RuntimeArray) = ElementSnapshot(RUNTIME_TURNS[], copied_elements(x))
is_current_snapshot(snapshot) = snapshot isa ElementSnapshot && snapshot.turn == RUNTIME_TURNS[]

Base.getindex(x::RuntimeArray, position::Int) = element_at_position(x, position)

function element_at_position(x::RuntimeArray, position::Int)
    handle = handle_of(x)
    is_current_snapshot(handle.snapshot) || (handle.snapshot = ElementSnapshot(x))
    return handle.snapshot.elements[position]
end

# A loop reads all the elements in one call, and still sees what its body writes.
function Base.iterate(x::RuntimeArray, state::Tuple{ElementSnapshot,Int}=(ElementSnapshot(x), 1))
    snapshot, position = state
    position > length(snapshot.elements) && return nothing
    element = is_current_snapshot(snapshot) ? snapshot.elements[position] : x[position]
    return element, (snapshot, position + 1)
end
