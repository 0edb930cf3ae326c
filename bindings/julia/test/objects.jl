using Serialization: deserialize, serialize

function reserialized(value)
    buffer = IOBuffer()
    serialize(buffer, value)
    return deserialize(seekstart(buffer))
end

@testset "a property's collection is live or read-only" begin
    sgd = SGD(learning_rate=1)
    sgd.lr_mult[0] = 0.25
    sgd.lr_mult["w"] = 2
    @test sgd.lr_mult == Dict(0 => 0.25, "w" => 2.0)
    @test pop!(sgd.lr_mult, "w") == 2 && get_lr(sgd, 0) == 0.25 && length(sgd.lr_mult) == 1

    net = NN.Sequential()
    layers = [NN.Flatten() for _ in 1:9]
    add!(net, layers...)
    delete!(net.registered_children, "4")
    @test MXLoom.layers(net) == deleteat!(layers, 5)

    batch = DataBatch([ND.ones(1)])
    push!(batch.data, ND.zeros(1))
    batch.data[1] = NDArray(Float32[2])
    @test Array.(batch.data) == [[2], [0]]
    push!(deepcopy(batch.data), ND.ones(1))
    push!(copy(batch.data), ND.ones(1))
    @test length(batch.data) == 2
    @test_throws "read-only" empty!(Trainer(Parameter[], "sgd").params)
    @test_throws "read-only" delete!(bind(Sym.var("x"), cpu(), [ND.ones(1)]).output_dict, "x")
end

function scaled(factors)
    dense = NN.Dense(1; in_units=1, use_bias=false)
    block = Block(forward=(self, x) -> dense(x) * factors[1])
    register_child!(block, dense)
    return block
end

@testset "a copy trains apart from its original: $copier" for copier in (deepcopy, reserialized)
    factors = Float32[2]
    net = scaled(factors)
    initialize!(net, Constant(3))
    trainer = Trainer(collect_params(net), SGD(learning_rate=1))
    other, other_trainer = copier((net, trainer))
    factors[1] = 5
    x = ND.ones((1, 1))
    backward!(Autograd.record(() -> other(x)))
    step!(other_trainer, 1)
    @test only(Array(other(x))) == 2 && only(Array(net(x))) == 15
    @test Array(copier(x)) == Array(x) && copier(cpu(1)) === cpu(1)
    @test_throws "neither copied" copier(GraphModule(Sym.var("data"); label_names=nothing))
end

@testset "a backtrace runs through nested callbacks" begin
    @noinline innermost_frame(x) = error("failed")
    place = "objects.jl:$(@__LINE__() - 1)"  # An interpreted frame has no name.
    inner = NN.Lambda(x -> innermost_frame(x))
    shown = try
        NN.Lambda(x -> inner(x))(ND.ones(1))
    catch
        sprint(Base.display_error, current_exceptions())
    end
    @test occursin(place, shown) && count("caused by", shown) == 1
    @test occursin("the same exception, thrown in a callback", shown)

    # Another exception has a backtrace of its own.
    replacing = NN.Lambda(x -> try inner(x) catch; throw(ArgumentError("other")) end)
    @test_throws ArgumentError replacing(ND.ones(1))
end
