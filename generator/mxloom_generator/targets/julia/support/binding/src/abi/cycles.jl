
# Collects reference cycles between Julia callbacks and runtime objects.

struct CycleCollector end

const FULL_COLLECTIONS_SEEN = Threads.Atomic{Int}(0)
"The log handler, the poll and the collector, which last as long as the process."
const LASTING_VALUES = 3

full_collections() = Int(Base.gc_num().full_sweep)

"A cycle survives a full collection, so a search for cycles follows each one."
function collect_cycles_if_due()
    count = full_collections()
    FULL_COLLECTIONS_SEEN[] == count && return nothing
    FULL_COLLECTIONS_SEEN[] = count
    if (@lock HOST.lock length(HOST.values)) > LASTING_VALUES
        disable_sigint(() -> cross_uninterrupted("host:collected", Any[], nothing))
    end
    return nothing
end

# Each row is a context, and then the handles that lead to it, each with its reference count.
function run_callback(::CycleCollector, rows::Vector{Any})
    GC.enable_finalizers(false)
    try
        moved = move_to_owners(rows)
        isempty(moved) && return false
        GC.gc(true)
        FULL_COLLECTIONS_SEEN[] = full_collections()
        # Root them all first, since restoring one clears the owners of others.
        boxes = Any[entry[2].value for entry in moved]
        GC.@preserve boxes foreach(entry -> restore_to_table(entry...), moved)
        return any(isnothing, boxes)
    finally
        GC.enable_finalizers(true)
    end
end

@noinline function move_to_owners(rows::Vector{Any})
    moved = Tuple{Int64,WeakRef,Vector{WeakRef}}[]
    for row in rows
        # A reference without a wrapper may belong to a result that is still being decoded.
        owners = Any[row[i + 1] == 1 ? known_object(row[i]) : nothing for i in 2:2:length(row)]
        any(isnothing, owners) && continue
        box = Ref{Any}(@lock HOST.lock pop!(HOST.values, row[1], nothing))
        box[] === nothing && continue
        for owner in owners
            handle_of(owner).owned = (box, handle_of(owner).owned)
        end
        push!(moved, (row[1], WeakRef(box), WeakRef[WeakRef(handle_of(each)) for each in owners]))
    end
    return moved
end

function known_object(id::Int64)
    reference = @lock REGISTRY.lock get(REGISTRY.wrappers, UInt64(id), nothing)
    object = reference === nothing ? nothing : reference.value
    return object isa RuntimeObject && !is_disposed(object) ? object : nothing
end

function restore_to_table(context::Int64, reference::WeakRef, owners::Vector{WeakRef})
    box = reference.value
    box === nothing && return nothing
    @lock HOST.lock HOST.values[context] = box[]
    for owner in owners
        handle = owner.value
        handle === nothing || (handle.owned = nothing)
    end
    return nothing
end
