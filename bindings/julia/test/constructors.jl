# The forms that the generator adds to a constructor or a method.

"Every constructor that takes overrides, with its method."
function extensible_constructors()
    modules = [MXLoom; [m for m in getglobal.(Ref(MXLoom), names(MXLoom)) if m isa Module]]
    types = unique(getglobal(m, name) for m in modules for name in names(m))
    return [
        (type, method) for type in types if type isa Type && type <: MXLoom.RuntimeObject for
        method in methods(type) if :typename in Base.kwarg_decl(method)
    ]
end

@testset "a subclass is named after its class" begin
    cell, data = Recurrent.RNNCell(1), ArrayDataset(ND.ones(1))
    stand_ins = Any[
        1, "a", :a, (), identity, ND.ones(1), Sym.var("x"), cell, data, SGD(), Dict(),
        SequentialSampler(1), NDArrayIter(ND.ones(1)), CastAug(), DataLoader(data; batch_size=1),
    ]
    misnamed, count = String[], 0
    for (type, method) in extensible_constructors()
        types = filter(T -> T isa Type, collect(Base.unwrap_unionall(method.sig).parameters[2:end]))
        arguments = Any[stand_ins[findfirst(x -> x isa T, stand_ins)] for T in types]
        declared = Base.kwarg_decl(method)
        is_open = Symbol("overrides...") in declared
        keywords = Dict{Symbol,Any}((is_open ? :unknown : declared[findfirst(==(:typename), declared) + 1]) => identity)
        refusal = caught(() -> type(arguments...; keywords...))
        while refusal isa UndefKeywordError
            keywords[refusal.var] = 1
            refusal = caught(() -> type(arguments...; keywords...))
        end
        # A class that lists its overrides has to be constructed, which the stand-ins may not allow.
        is_open || refusal === nothing || continue
        is_open || (refusal = caught(() -> MXLoom.call_override(type(arguments...; keywords...), "none", [])))
        count += 1
        name = type === GraphModule ? :Module : nameof(type)
        startswith(refusal.msg, is_open ? "$name has no keyword `unknown`" : "a $name does not") ||
            push!(misnamed, "$type: $refusal")
    end
    @test count > 230
    @test misnamed == []

    @test_throws "can be overridden are get_warmup_lr, rate" FactorScheduler(1; speed=identity)
    @test_throws "must be a function" NN.Dense(1; forward=1)
    @test NN.Dense(1; forward=nothing, forward_many=nothing) isa NN.Dense
end

@testset "a function may come first, for a `do` block" begin
    data = ArrayDataset(NDArray(Float32[1 2]))
    for dataset in (filter(x -> x[1] == [2], data), transform(x -> 2 .* x, data; lazy=false), transform_first(x -> 2x, data))
        @test arrays(dataset, 1) == [[2]]
    end
    seen, net, x = [], initialize!(NN.Dense(1; prefix="d_")), ND.ones((1, 1))
    apply(block -> push!(seen, block.name), net)
    register_forward_pre_hook((_...) -> push!(seen, :before), net)
    register_forward_hook((_...) -> push!(seen, :after), net)
    net(x)
    @test seen == ["d", :before, :after]
end

@testset "so may one that observes or makes" begin
    seen, x = [], Sym.relu(Sym.var("x"); name="r")
    forward!(set_monitor_callback!((name, _) -> push!(seen, name), bind(x, cpu(), [ND.ones(1)])))
    @test seen == ["r_output"]
    for (namespace, made) in (Optimizers => SGD(), Metrics => MSE(), Initializers => One())
        namespace.register(_ -> made, "made_by_a_block")
        @test namespace.create("made_by_a_block") === made
    end
end

@testset "an object may be called" begin
    x = ND.zeros((3, 1, 1))
    One()("a_weight", x)
    @test x == CastAug()(x) == ones(3, 1, 1)
    @test FactorScheduler(1; base_lr=1, factor=0.5)(3) == 0.25
    @test list_arguments(Sym.relu(Sym.var("a"))(; a=Sym.var("b"))) == ["b"]
end
