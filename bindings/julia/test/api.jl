using LinearAlgebra: LinearAlgebra

@testset "exports clash with nothing" begin
    exported(m) = filter(name -> Base.isexported(m, name), names(m))
    ours = [exported(MXLoom); exported(MXLoom.Layers)]
    @test allunique(filter(!=(:Layers), ours))
    for other in (Base, Core, LinearAlgebra, Test)
        @test isempty(intersect(ours, exported(other)))
    end
    @test all(name -> isdefined(MXLoom, name), names(MXLoom))
    @test isempty(Docs.undocumented_names(MXLoom))
    @test isempty(Docs.undocumented_names(ND))
    @test isempty(detect_ambiguities(MXLoom; recursive=true))
end

@testset "errors have types and Julia's sizes" begin
    mismatch = caught(() -> NDArray(sample(2, 3)) * NDArray(sample(4, 5)))
    @test mismatch isa MXNetError
    @test occursin("dimension 1 of (4, 5)", mismatch.msg)
    @test occursin("dimension 2 of (2, 3)", mismatch.msg)
    @test startswith(sprint(showerror, mismatch), "MXNetError: ")
    @test_throws FileError ND.load(joinpath(mktempdir(), "absent.params"))
    @test_throws InvalidValueError attach_grad!(ND.ones(1); grad_req=:sometimes)
    @test_throws InvalidValueError ND.ones(big(2)^70)
    @test_throws "Context has no property `colour`; it has: device_type, device_id" cpu().colour
    @test_throws "SGD has no property `colour` that can be set" SGD().colour = 1
    @test_throws "no keyword `lr`" SGD(; lr=0.1)
    @test_throws "is not available" ND.ones(1; ctx=gpu(num_gpus()))
end

@testset "samples in rows are refused by the sample axis" begin
    refusal = caught(() -> NDArrayIter(sample(5, 3), zeros(Float32, 5)))
    @test occursin("(5, 3) has 3 samples along dimension 2, the sample axis", refusal.msg)
end

@testset "shapes and records" begin
    net = Sym.convolution(Sym.var("data"); kernel=(3, 2), stride=(2, 1), num_filter=4, name="c")
    arguments, outputs, _ = infer_shape(net; data=(9, 6, 1, 5))
    @test arguments == [(9, 6, 1, 5), (3, 2, 1, 4), (4,)]
    @test outputs == [(4, 5, 4, 5)]
    @test infer_type(net; data=Float64).outputs == [Float64]
    @test Sym.group([net, Sym.var("other")])[2].name == "other"
    model = GraphModule(net; label_names=nothing)
    bind!(model, ["data" => (9, 6, 1, 5)])
    @test model.output_shapes == [NamedShape("c_output", (4, 5, 4, 5))]
end

@testset "properties, iteration and containers" begin
    weight = Parameter("w"; shape=(2, 3))
    weight.lr_mult = 2
    @test (weight.lr_mult, weight.grad_req, weight.dtype) === (2.0, :write, Float32)
    @test issubset((:momentum, :wd), propertynames(SGD()))
    batches = NDArrayIter(sample(3, 4); batch_size=2)
    for _ in 1:2
        @test reduce(hcat, Array(only(batch.data)) for batch in batches) == sample(3, 4)
    end
    net = push!(NN.Sequential(), NN.Dense(2; in_units=3, prefix="d_"))
    @test first.(collect(collect_params(net))) == ["d_weight", "d_bias"]
    @test collect_params(net)["d_weight"] === net[1].weight
end

@testset "warnings are logged" begin
    @test_logs (:warn, r"label") match_mode = :any GraphModule(Sym.var("data"); label_names=["label"])
end

@testset "a graph and its weights load from bytes" begin
    net = Sym.fully_connected(Sym.var("data"); num_hidden=2, no_bias=true, name="d")
    file = joinpath(mktempdir(), "weights.params")
    ND.save(file, Dict("d_weight" => NDArray(sample(3, 2))))
    weights = ND.load_frombuffer(read(file))
    found = evaluate(Sym.load_json(tojson(net)); data=NDArray(sample(3, 5)), d_weight=weights["d_weight"])
    @test only(found) ≈ sample(3, 2)' * sample(3, 5)
end
