"How many calls into the runtime it makes, other than to read an array."
function count_calls(body)
    before = MXLoom.RUNTIME_TURNS[]
    body()
    return MXLoom.RUNTIME_TURNS[] - before
end

@testset "an expression is one call" begin
    A, B = sample(3, 2), sample(3, 2) .+ 2
    a, b, y, n = NDArray(A), NDArray(B), ND.zeros((3, 2)), NDArray(Int32[1, 2, 3])
    @test count_calls(() -> y .= a .* b .+ tanh.(a)) == 1
    @test y ≈ A .* B .+ tanh.(A)
    @test count_calls(() -> y .= ifelse.(a .> 0, a ./ n, clamp.(0.5 .* b, 0, 1) .^ 2)) == 1
    @test y ≈ ifelse.(A .> 0, A ./ [1, 2, 3], clamp.(0.5f0 .* B, 0, 1) .^ 2)
    @test count_calls(() -> ((u, v) -> u * σ(v)).(a, b)) == 1
    @test Autograd.record(() -> count_calls(() -> exp.(a) .- b)) == 1
    @test_throws "(3, 2)" a .* 2 .+ ND.ones(2)
end

@testset "so is one of integers, if a type holds them all" begin
    small, large, mask = NDArray(Int8[1, 2]), NDArray(Int32[3, 4]), NDArray([true, false])
    for f in (
        () -> small .+ large, () -> small .* small .- 1, () -> small .^ 0 .+ small .^ 127, () -> Int32.(small) .+ mask, () -> small .< large,
        () -> small .== 127, () -> small .> 0.5, () -> clamp.(small, 0.5, 0.5), () -> .~mask .| mask, () -> mod.(small, 0.5), () -> NaN32 .!= 1f0 .* small,
    )
        @test count_calls(f) == 1
    end
    @test count_calls(() -> (Array(small), size(NDArray[large][1]), [v for v in large])) == 0
end

@testset "a new array brings its type" begin
    x = NDArray(Int32[1 2; 3 4])
    @test count_calls(() -> x + x) == count_calls(() -> ND.transpose(x)) == 1
    @test count_calls(() -> ND.slice_channel(x; num_outputs=2, axis=1)) == 1
end

@testset "a long array may be both read and written" begin
    x = ND.arange(50_000)
    x .= 3 .* x .- x ./ 2 .* 2
    @test maximum(abs, x - ND.arange(0, 100_000; step=2)) == 0
    view(x, 2:50_000) .= view(x, 1:49_999) .* 2 .+ 1
    @test maximum(abs, x[2:end] - ND.arange(1, 199_996; step=4)) == 0
end

@testset "expressions have gradients" begin
    A, B = sample(3, 2), sample(3, 2) .+ 2
    a, b, y = attach_grad!(NDArray(A)), attach_grad!(NDArray(B)), ND.zeros((3, 2))
    backward!(Autograd.record(() -> y .= a .* b .+ tanh.(a)))
    @test a.grad ≈ B .+ 1 .- tanh.(A) .^ 2 && b.grad ≈ A
    backward!(Autograd.record(() -> (v -> v * Autograd.pause(() -> 2v)).(a)))
    @test a.grad ≈ 2 .* A

    long, factors = attach_grad!(ND.ones(50_000)), ND.full(50_000, 3)
    product = Autograd.record(() -> long .* factors)
    factors .= factors .* 2 .+ 1
    backward!(product)
    @test minimum(long.grad) == maximum(long.grad) == 3
end
