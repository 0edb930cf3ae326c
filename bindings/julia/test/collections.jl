# Containers and printing, under Base's interfaces.

using MXLoom: Layers

@testset "containers" begin
    first_layer, last_layer = NN.Dense(2; in_units=3, prefix="d_"), NN.Flatten()
    net = push!(NN.HybridSequential(), first_layer, last_layer)
    @test (length(net), net[1], net[end], collect(net)) == (2, first_layer, last_layer, [first_layer, last_layer])
    chain = Layers.Chain(abs, sin)
    @test (length(chain), chain[1], chain[end], collect(chain)) == (2, abs, sin, [abs, sin])
    parameters = collect_params(net)
    @test first.(collect(parameters)) == ["d_weight", "d_bias"]
    @test last(first(parameters)) === parameters["d_weight"]
    @test haskey(parameters, "d_bias") && !haskey(parameters, "bias")
    batches = NDArrayIter(sample(2, 4), sample(4); batch_size=2)
    @test length(collect(batches)) == length(collect(batches)) == 2
    @test cpu(1) == deepcopy(cpu(1)) != cpu(0) && length(Set([cpu(0), cpu(1), cpu(1)])) == 2
    @test Sym.group([Sym.var("a"), Sym.var("b")])[2].name == "b"
    @test convert(NDArray{Int32,1}, [1.0, 2.0]) isa NDArray{Int32,1}
    @test NDArray([1]; ctx=cpu(1)).context == similar(ND.ones(1; ctx=cpu(1))).context == cpu(1)
    @test similar(ND.ones(1), String, (2,)) isa Vector{String}
    @test size(similar(ND.ones(1), Float32, ())) == ()
end

dispose_of(x) = (dispose!(x); x)

@testset "printing" begin
    shown(x; settings...) = sprint(show, MIME("text/plain"), x; context=(:module => Main, settings...))
    @test shown(NDArray(Float32[1 2; 3 1/3])) == "2×2 NDArray{Float32} on cpu(0):\n 1.0  2.0\n 3.0  0.333333"
    @test summary(ND.ones(3)) == "3-element NDArray{Float32} on cpu(0)"
    @test startswith(repr(similar(ND.ones(1), Int32, ())), "0-dimensional NDArray{Int32}")
    @test shown(ND.ones(2)[1:0]) == "0-element NDArray{Float32} on cpu(0)"
    @test !occursin('\n', shown(tostype(ND.ones((2, 2)), :csr)))
    @test count('\n', shown(ND.ones(50))) == 50
    @test count('\n', shown(ND.ones(50); limit=true, displaysize=(10, 40))) < 10
    @test shown(dispose_of(ND.ones(1))) == "disposed DenseNDArray"
    @test repr(tostype(ND.ones((2, 3)), :csr)) == "2×3 CSRNDArray{Float32} on cpu(0)"
    @test repr(DataBatch([ND.ones(1)])) == "DataBatch(data: (1,); label: )"
    @test (repr(LAST), repr(LAST - 2)) == ("LAST", "LAST - 2")
    @test sprint(showerror, InvalidValueError("why")) == "InvalidValueError: why"
    @test repr(Sym.group([Sym.var("a"), Sym.var("b")])) == "SymbolicNode(a, b)"
    batches = NDArrayIter(sample(3, 4), sample(4); batch_size=2)
    @test repr(first(batches)) == "DataBatch(data: (3, 2); label: (2,))"
    @test repr(only(batches.provide_data)) == "DataDesc(\"data\", (3, 2); dtype=Float32)"
    @test repr(collect_params(NN.Dense(2; in_units=3, use_bias=false, prefix="d_"))) ==
        "ParameterDict(Parameter(\"d_weight\"; shape=(3, 2), dtype=Float32))"
end

@testset "a live list follows edit $position" for (position, edit!) in enumerate(Any[
    list -> push!(list, list[1]), list -> pushfirst!(list, list[3]), pop!, popfirst!, empty!, reverse!,
    list -> insert!(list, 2, list[3]), list -> deleteat!(list, 2), list -> (list[1] = list[2]),
    list -> append!(list, list[1:2]), list -> filter!(!=(list[2]), list),
    list -> resize!(list, 1), list -> resize!(list, 3), list -> prepend!(list, list[2:3]),
    list -> keepat!(list, [1, 3]), list -> splice!(list, 2), list -> splice!(list, 1:2, list[3:3]),
    list -> copy!(list, list[[3, 2, 1, 1]]), list -> unique!(push!(list, list[1])),
])
    composite = CompositeEvalMetric(; metrics=["acc", "mse", "mae"])
    live, model = composite.metrics, collect(composite.metrics)
    copied, before = deepcopy(live), collect(live)
    edit!(copied)
    @test composite.metrics == before
    result, expected = edit!(live), edit!(model)
    @test result == expected && (result === live) == (expected === model)
    @test collect(live) == collect(composite.metrics) == model && length(copied) == length(model)
end

@testset "a live list starts from what the object holds now" begin
    metric = Accuracy(; output_names=["a"])
    names = metric.output_names
    @test_throws "undefined items" resize!(names, 2)
    @test length(resize!(deepcopy(names), 2)) == 2
    metric.output_names = nothing
    @test metric.output_names === nothing
    @test push!(names, "b") == ["b"]
    @test metric.output_names == ["b"]
end

@testset "a live dictionary follows edit $position" for (position, edit!) in enumerate(Any[
    empty!, table -> delete!(table, "a"), table -> pop!(table, "b"), table -> pop!(table, "c", 7),
    table -> get!(table, "c", 3.0), table -> get(table, "a", 0), table -> merge!(table, Dict("a" => 4.0)),
    table -> filter!(entry -> entry.second > 1, table), length, table -> haskey(table, "c"),
])
    sgd, model = SGD(), Dict("a" => 1.0, "b" => 2.0)
    live = merge!(sgd.lr_mult, model)
    copied = deepcopy(live)
    edit!(copied)
    @test sgd.lr_mult == model
    @test edit!(live) == edit!(model)
    @test Dict(live) == Dict(sgd.lr_mult) == Dict(copied) == model
end

@testset "a live dictionary shows a value as the object holds it" begin
    sgd = SGD()
    table = sgd.lr_mult
    table[:w] = 2.0
    table[Int32(1)] = 3
    @test Dict(table) == Dict("w" => 2.0, 1 => 3.0)
    sgd.lr_mult["later"] = 4.0
    table["w"] = 5.0
    @test !haskey(table, "later") && table["w"] == 5
    @test_throws KeyError pop!(table, "absent")
end

@testset "a collection that cannot be set is read-only" begin
    x, folder = Sym.var("data"), mktempdir()
    model = init_params!(bind!(GraphModule(x; label_names=nothing), ["data" => (1, 1)]))
    records = MXIndexedRecordIO(joinpath(folder, "a.idx"), joinpath(folder, "a.rec"), :w)
    for object in (bind(x, cpu(), [ND.ones(1)]), Trainer(Parameter[], "sgd"), NDArrayIter(ND.ones(1)), model, records)
        for name in propertynames(object)
            isnothing(caught(() -> getproperty(object, name))) || continue
            value = getproperty(object, name)
            value isa Union{MXLoom.ListView,MXLoom.MapView} || continue
            caught(() -> setproperty!(object, name, value)) isa UnknownKeyError || continue
            @test_throws "read-only" empty!(value)
        end
    end
end
