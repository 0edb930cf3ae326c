
# One Julia object for each runtime object, and the release of its handle.

"An object of the library that is not an array."
abstract type OrdinaryObject end

"An object of the library that is an array."
abstract type RuntimeArray{T,N} <: AbstractArray{T,N} end

"""
    RuntimeObject

Anything that lives in the native library. It is freed by the garbage collector, or at once by
[`dispose!`](@ref).
"""
const RuntimeObject = Union{OrdinaryObject,RuntimeArray}

mutable struct Handle
    @atomic id::UInt64
    bytes::Int
    # During a search for cycles, the host values that the object holds.
    owned::Any
    # An array's size, and the elements that were read last.
    dims::Any
    snapshot::Any
end

macro runtime_type(declaration::Expr)
    name = declaration.args[1]
    constructor = :($name(handle::Handle))
    name isa Expr && (constructor = :($constructor where {$(name.args[2:end]...)}))
    return esc(quote
        Base.@__doc__ mutable struct $declaration
            const handle::Handle
            $constructor = new(handle)
        end
    end)
end

"An object of no public class, such as a scope."
@runtime_type OpaqueObject <: OrdinaryObject

handle_of(object::RuntimeObject) = getfield(object, 1)::Handle
is_disposed(object::RuntimeObject) = (@atomic handle_of(object).id) == 0

class_name(object::RuntimeObject) = chopprefix(String(nameof(typeof(object))), "Plain")

function Base.show(io::IO, object::RuntimeObject)
    return print(io, is_disposed(object) ? "disposed $(class_name(object))" : description(object))
end

description(object::RuntimeObject) = call_library("base.describe", object)::String

Base.propertynames(::RuntimeObject) = ()

function Base.getproperty(object::RuntimeObject, name::Symbol)
    known = join(propertynames(object), ", ")
    throw(UnknownKeyError("$(class_name(object)) has no property `$name`; it has: $known"))
end

function Base.setproperty!(object::RuntimeObject, name::Symbol, _)
    throw(UnknownKeyError("$(class_name(object)) has no property `$name` that can be set"))
end

const OBJECT_OVERHEAD = 1024
const SMALLEST_LIMIT = 128 * 1024^2

mutable struct Registry
    const wrappers::Dict{UInt64,WeakRef}
    const lock::Threads.SpinLock
    prune_at::Int
    @atomic held::Int
    @atomic limit::Int
end

const REGISTRY = Registry(Dict(), Threads.SpinLock(), 1024, 0, SMALLEST_LIMIT)
const TEMPORARIES = ScopedValue{Union{Nothing,Vector{RuntimeObject}}}(nothing)

# Dispatching to the constructor of a type with parameters takes a tenth of a small call.
@eval new_object(type::DataType, handle::Handle) = $(Expr(:new, :type, :handle))

"The object for a handle that the runtime returned. It takes ownership of the reference."
function adopt(id::UInt64, class::Int32, bytes::Int)
    handle = Handle(id, bytes + OBJECT_OVERHEAD, nothing, nothing, nothing)
    type = get(CLASSES, class, OpaqueObject)
    # This may call the runtime, so it cannot hold the lock.
    type isa UnionAll && (type = array_type_of(class, handle, bytes))
    @lock REGISTRY.lock begin
        reference = get(REGISTRY.wrappers, id, nothing)
        known = reference === nothing ? nothing : reference.value
        if known isa RuntimeObject && !is_disposed(known)
            release(id)
            return known
        end
        object = new_object(type::DataType, handle)
        Core.finalizer(release_object, object)
        @atomic REGISTRY.held += handle.bytes
        REGISTRY.wrappers[id] = WeakRef(object)
        if length(REGISTRY.wrappers) > REGISTRY.prune_at
            filter!(entry -> entry.second.value !== nothing, REGISTRY.wrappers)
            REGISTRY.prune_at = 2 * length(REGISTRY.wrappers) + 1024
        end
        temporaries = TEMPORARIES[]
        temporaries === nothing || push!(temporaries, object)
        return object
    end
end

# Julia's collector cannot see the runtime's memory, so it is run whenever that has doubled.
function relieve_pressure()
    limit = @atomic REGISTRY.limit
    (@atomic REGISTRY.held) > limit || return nothing
    GC.gc(false)
    (@atomic REGISTRY.held) > limit ÷ 4 * 3 && GC.gc(true)
    collect_cycles_if_due()
    @atomic REGISTRY.limit = max(SMALLEST_LIMIT, 2 * (@atomic REGISTRY.held))
    return nothing
end

"""
    dispose!(object)

Lets go of an object now; using it afterwards is an error. Other runtime objects that hold it keep
it.
"""
function dispose!(object::RuntimeObject)
    @lock REGISTRY.lock unregister(handle_of(object))
    return nothing
end

"A small table stays in the cache. The caller holds the registry's lock."
function unregister(handle::Handle)
    delete!(REGISTRY.wrappers, @atomic handle.id)
    return release_once(handle)
end

release_object(object) = release_once(getfield(object, 1)::Handle)

function release_once(handle::Handle)
    id = @atomicswap handle.id = UInt64(0)
    if id != 0
        release(id)
        @atomic REGISTRY.held -= handle.bytes
    end
    return nothing
end

"""
    disposing(body)

Runs `body()`, then disposes of every object that first reached Julia inside it, except those in
its result: an object, or any nesting of tuples, arrays, dictionaries and records.
"""
function disposing(body::Function)
    made, kept = RuntimeObject[], Base.IdSet{Any}()
    try
        result = with(body, TEMPORARIES => made)
        reach!(kept, result)
        return result
    finally
        outer = TEMPORARIES[]
        @lock REGISTRY.lock for object in made
            object in kept ? (outer === nothing || push!(outer, object)) : unregister(handle_of(object))
        end
    end
end

function reach!(found::Base.IdSet{Any}, value)
    value in found && return nothing
    push!(found, value)
    value isa SubArray && reach!(found, value.parent)
    value isa AbstractArray && isbitstype(eltype(value)) && return nothing
    if value isa Union{Tuple,NamedTuple,Pair,AbstractArray,AbstractDict,AbstractSet,Record}
        foreach(item -> reach!(found, item), value)
    end
    return nothing
end
