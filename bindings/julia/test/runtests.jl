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
    "ownership", "arrays", "array_interface", "element_types", "expressions", "numbers", "api",
    "lowering", "chains", "graphs", "collections", "host_code", "hybrid_blocks", "training",
    "objects", "values", "constructors", "corners", "random_programs", "tasks", "library",
]

Base.CoreLogging.disable_logging(Base.CoreLogging.Info)

"Lets `mxloom conform` ask for the files one at a time."
function serve(requests, answers)
    fixed = raw""" "type": "hello", "protocol": 1, "language": "julia", "capabilities": [] """
    println(answers, "{$fixed, \"functions\": $FILES}")
    flush(answers)
    for request in eachline(requests)
        name = FILES[parse(Int, filter(isdigit, request)) + 1]
        passed = isnothing(caught(() -> @testset failfast = true "$name" begin
            include("$name.jl")
        end))
        println(answers, "{\"passed\": $passed}")
        foreach(flush, (stdout, answers))
    end
end

if ARGS == ["--serve"]
    serve(fdio(3), fdio(4))
else
    @testset verbose = true "MXLoom" begin
        @testset "$name" for name in (isempty(ARGS) ? FILES : ARGS)
            include("$name.jl")
        end
    end
end
