using MXLoom, Test

"Distinct values, so that swapped dimensions show."
sample(dims...) = reshape(Float32.(sin.(1:prod(dims))), dims)

"The exception that `body` throws."
function caught(body)
    try
        body()
    catch exception
        return exception
    end
    return nothing
end

function settled_handles()
    for _ in 1:3
        GC.gc()
        live_handles()
    end
    return live_handles()
end

const FILES = [
    "arrays", "array_interface", "element_types", "expressions", "numbers", "api", "lowering",
    "chains", "host_code", "hybrid_blocks", "training", "objects", "ownership", "tasks", "library",
]

Base.CoreLogging.disable_logging(Base.CoreLogging.Info)

@testset verbose = true "MXLoom" begin
    @testset "$name" for name in (isempty(ARGS) ? FILES : ARGS)
        include("$name.jl")
    end
end
