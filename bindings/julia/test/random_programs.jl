let script = joinpath(@__DIR__, "against_base.jl")
    is_interpreting = Base.JLOptions().compile_enabled == 3
    if is_interpreting
        Base.include(Module(), script)
    else
        @test success(pipeline(`$(Base.julia_cmd()) --startup-file=no --compile=min $script`; stdout, stderr))
    end
end
