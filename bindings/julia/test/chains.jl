using MXLoom.Layers

"An instance of each layer in `NN`, and the size of an input."
function gluon_layers()
    image = (4, 4, 4, 2)
    layers = Any[
        (NN.Activation(:tanh), image), (NN.Dense(3), image), (NN.Dropout(0.5), image),
        (NN.LeakyReLU(0.1), image), (NN.ReflectionPad2D(; padding=1), image),
        (NN.Embedding(3, 2), (4, 2)), (NN.HybridLambda((_, x) -> tanh.(x)), image),
        (Recurrent.LSTM(3), (4, 2, 5)),
    ]
    for name in (
        :BatchNorm, :BatchNormReLU, :SyncBatchNorm, :InstanceNorm, :LayerNorm, :GroupNorm, :ELU,
        :GELU, :PReLU, :SELU, :Swish, :Flatten, :Identity,
    )
        push!(layers, (getglobal(NN, name)(), image))
    end
    for name in (:Sequential, :HybridSequential, :Concurrent, :HybridConcurrent)
        push!(layers, (push!(getglobal(NN, name)(), NN.Dense(3), NN.Dense(2)), (4, 2)))
    end
    for rank in 1:3, (name, arguments) in (
        "Conv#D" => (2, 2), "Conv#DTranspose" => (2, 2), "MaxPool#D" => (), "AvgPool#D" => (),
        "GlobalMaxPool#D" => (), "GlobalAvgPool#D" => (), "PixelShuffle#D" => (2,),
    )
        layer = getglobal(NN, Symbol(replace(name, "#" => rank)))(arguments...)
        push!(layers, (layer, (fill(2, rank)..., 8, 2)))
    end
    return layers
end

@testset "every layer works in a chain, on arrays and in a graph" begin
    layers = gluon_layers()
    for (layer, dims) in layers
        chain, x = initialize!(Chain(layer, flatten)), sin.(reshape(ND.arange(prod(dims)), dims))
        layer isa NN.Embedding && (x = floor.(x .+ 1))
        lowered = lower(chain; data=dims)
        expected = flatten(layer(x))
        is_close(found) = size(found) == size(expected) && only(maximum(abs, expected - found)) < 1e-5
        @test is_close(chain(Array(x))::Array) && is_close(chain(x)::NDArray)
        @test is_close(lowered(Array(x)))
    end
    tested = [Symbol(MXLoom.class_name(layer)) for (layer, _) in layers]
    @test issetequal(setdiff(names(NN), tested), [:NN, :Lambda, :SparseEmbedding])
end

@testset "a block with no graph works on arrays" begin
    chain = initialize!(Chain(NN.SparseEmbedding(3, 2), NN.Lambda(x -> 2x)), One())
    trainer = Trainer(collect_params(chain), "sgd")
    @test GC.@preserve trainer chain([1, 2]) == fill(2, 2, 2)
    @test_throws "not a HybridBlock" lower(chain; data=(2,))
end

@testset "a chain shares its files with a Sequential" begin
    file, x = joinpath(mktempdir(), "chain.params"), sample(3, 5)
    chain = initialize!(Chain(NN.Dense(4), Chain(NN.BatchNorm(), NN.Dense(2))))
    expected = chain(x)
    save_parameters(chain, file)
    net = push!(NN.Sequential(), NN.Dense(4), push!(NN.Sequential(), NN.BatchNorm(), NN.Dense(2)))
    @test load_parameters!(net, file)(x) == expected
    @test length(collect_params(chain)) == 8
    @test_throws "holds Julia arrays" collect_params(Chain(NN.Dense(2), Chain(Dense(2 => 1))))
end

@testset "both kinds of layer train in one graph" begin
    chain = initialize!(Chain(Dense(3 => 4), NN.BatchNorm(), NN.Dense(2)))
    x, lowered = sample(3, 4), lower(chain; data=(3, 4))
    before = chain(x)
    model = GraphModule(Sym.softmax_output(lowered.symbol; name="softmax"))
    arg_params, aux_params = initial_params(lowered), initial_aux_params(lowered)
    fit!(model, NDArrayIter(x, [0, 1, 1, 0]; batch_size=4); arg_params, aux_params, num_epoch=3)
    read_back!(lowered, model)
    @test length(aux_params) == 2 && !(chain(x) ≈ before)
    @test softmax(chain(x)) ≈ predict(model, NDArray(x))
end

@testset "layers of Julia arrays compute on an NDArray" begin
    chain, x = Chain(Conv((2, 2), 1 => 2, relu), MaxPool((2, 2)), flatten, Dense(4 => 2)), sample(5, 3, 1, 2)
    @test chain(NDArray(x))::NDArray ≈ chain(x)
end
