using MXLoom.Layers

@testset "the layers compute what their definitions say" begin
    x = reshape(Float32.(1:12), 4, 3, 1, 1)
    difference = Conv(reshape(Float32[1, -2], 2, 1, 1, 1), Float32[10])
    @test difference(x) == x[1:3, :, :, :] .- 2 .* x[2:4, :, :, :] .+ 10
    @test vec(MaxPool((2, 3))(x)) == [10, 12]
    @test sum(softmax(sample(3, 5)); dims=1) ≈ ones(1, 5)
end

@testset "a chain equals its graph" begin
    chain = Chain(
        Conv((3, 2), 2 => 3, tanh; stride=(2, 1), pad=(1, 0)),
        MaxPool((2, 3); stride=(1, 2), pad=(0, 1)),
        flatten,
        Dense(36 => 4, σ),
        softmax,
    )
    chain[1].bias .= [1, 2, 3] ./ 10
    x = sample(9, 7, 2, 5)
    lowered = lower(chain; data=size(x))
    @test lowered(x) ≈ chain(x)
    @test any(array -> array === chain[1].weight, values(lowered.parameters))
end

@testset "tuples, shared arrays, constants and sizes" begin
    W, scale = sample(4, 3), Float32[1, 2, 3]
    f(x) = (W' * (W * x) .* (2 .* scale), reshape(x .* (1:3), 1, :, size(x, 2)))
    lowered = lower(f; x=(3, 5))
    @test all(lowered(sample(3, 5)) .≈ f(sample(3, 5)))
    @test length(lowered.parameters) == 3
    @test eltype(lower(x -> W * x, Float64; x=(3, 5))(sample(3, 5))) == Float64
end

@testset "trained values are read back" begin
    layer = Dense(zeros(Float32, 2, 3), zeros(Float32, 2))
    x, truth = Float32[1 0 0 0; 0 1 0 0; 0 0 1 0], sample(2, 3)
    lowered = lower(layer; data=size(x))
    model = GraphModule(Sym.linear_regression_output(lowered.symbol; name="softmax"))
    fit!(
        model,
        NDArrayIter(x, truth * x .+ 1; batch_size=4);
        arg_params=initial_params(lowered),
        eval_metric="mse",
        optimizer_params=(learning_rate=1, momentum=0.7),
        num_epoch=100,
    )
    @test iszero(layer.weight)
    @test_throws UnknownKeyError read_back!(lowered, Dict("param1_weight" => ND.ones((2, 3))))
    @test iszero(layer.weight)
    read_back!(lowered, model)
    @test layer.weight ≈ truth atol = 1e-3
    @test layer.bias ≈ [1, 1] atol = 1e-3
end

@testset "mistakes name the user's line" begin
    W = sample(4, 3)
    wrong(x) = tanh.(W * x)
    line = @__LINE__() - 1
    message = caught(() -> lower(wrong; x=(5, 2))).msg
    @test startswith(message, "Error in operator dot")
    @test occursin("(5, 2)", message) && occursin("(4, 3)", message)
    @test occursin("$(@__FILE__):$line", message)
    node, line = exp.(Sym.var("x")), @__LINE__
    @test node.origin == "$(@__FILE__):$line"
    @test_throws "only inside `lower`" W * Sym.var("x")
    @test_throws "must return a node" lower(x -> 1; x=(2,))
end
