
# The runtime describes shapes row-major, so whatever has one is printed here.

description(node::SymbolicNode) = "SymbolicNode($(join(list_outputs(node), ", ")))"
description(input::DataDesc) = "DataDesc($(repr(input.name)), $(input.shape); dtype=$(input.dtype))"
description(p::Parameter) = "Parameter($(repr(p.name)); shape=$(p.shape), dtype=$(p.dtype))"
description(parameters::ParameterDict) = "ParameterDict($(join(values(parameters), ", ")))"

function description(batch::DataBatch)
    sizes(arrays) = join(map(size, something(arrays, [])), ", ")
    return "DataBatch(data: $(sizes(batch.data)); label: $(sizes(batch.label)))"
end

function description(x::NDArray)
    dims = ndims(x) == 1 ? "$(length(x))-element" : join(size(x), "×")
    ndims(x) == 0 && (dims = "0-dimensional")
    return "$dims $(chopprefix(class_name(x), "Dense")){$(eltype(x))} on $(x.context)"
end

Base.summary(io::IO, x::NDArray) = show(io, x)

function Base.show(io::IO, ::MIME"text/plain", x::NDArray)
    show(io, x)
    # A sparse array may be far too large to expand.
    (is_disposed(x) || isempty(x) || x.stype !== :default) && return nothing
    println(io, ":")
    # One kind of stream, so that the precompiled code serves every terminal and file.
    text = IOBuffer()
    settings = (:typeinfo => eltype(x), :compact => true, :displaysize => displaysize(io))
    Base.print_array(IOContext(text, :limit => get(io, :limit, false), settings...), Array(x))
    write(io, take!(text))
    return nothing
end
