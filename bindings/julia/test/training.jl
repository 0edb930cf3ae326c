# One weight that starts at 1, the loss w² split evenly over the contexts, and Adam at rate 0.1.

function toy(contexts, start=1)
    weight = initialize!(Parameter("weight"; shape=1), Constant(start); ctx=contexts)
    return weight, Trainer([weight], "adam", (learning_rate=0.1,))
end

function train_toy(weight, trainer, steps)
    for _ in 1:steps
        copies = list_data(weight)
        Autograd.backward!(Autograd.record(() -> [w .^ 2 ./ length(copies) for w in copies]))
        step!(trainer, 1)
    end
    return only.(list_data(weight))
end

@testset "the toy on $count contexts" for count in 1:2
    @test train_toy(toy(cpu.(1:count))..., 6) ≈ fill(0.414233, count) atol = 1e-5
end

@testset "the toy resumes on $contexts" for contexts in ([cpu(0)], [cpu(0), cpu(1)])
    file = joinpath(mktempdir(), "toy.states")
    weight, trainer = toy([cpu(1)])
    halfway = only(train_toy(weight, trainer, 3))
    save_states(trainer, file)
    weight, trainer = toy(contexts, halfway)
    load_states!(trainer, file)
    @test train_toy(weight, trainer, 3) ≈ fill(0.414233, length(contexts)) atol = 1e-5
    @test trainer.optimizer.num_update == 6
end

dense(x, name) = Sym.fully_connected(x; num_hidden=1, no_bias=true, name)

@testset "set_params! survives an update" begin
    model = GraphModule(Sym.make_loss(dense(Sym.var("data"), "d")); label_names=nothing, context=cpu.(0:1))
    init_params!(bind!(model, ["data" => (1, 2)]); initializer=One())
    init_optimizer!(model; optimizer_params=(learning_rate=0,))
    set_params!(model, Dict("d_weight" => ND.full((1, 1), 5)))
    update!(forward_backward!(model, DataBatch([ND.ones((1, 2))])))
    @test only(get_params(model).arg_params["d_weight"]) == 5
end

@testset "a weight that the default bucket lacks is named" begin
    model = BucketingModule(1) do key
        net = dense(Sym.var("data"), "shared")
        (key == 1 ? net : dense(net, "extra"), ["data"], nothing)
    end
    init_params!(bind!(model, ["data" => (1, 2)]))
    @test_throws "extra_weight" switch_bucket!(model, 2, ["data" => (1, 2)])
end

@testset "slice 16,777,217 of a sparse table" begin
    id, dims = 16_777_217, (1, 16_777_220)
    store, out = KVStores.create(), Sparse.zeros(:row_sparse, dims)
    init!(store, "table", Sparse.from_rows(Float32[1 2], [id - 1, id]; shape=dims))
    row_sparse_pull!(store, "table", out, NDArray([id]))
    @test out.indices == [id]
    @test only(out.data) == 2
    @test_logs (:warn, r"float32") row_sparse_pull!(store, "table", out, NDArray(Float32[id]))
end
