using LinearAlgebra: dot, norm, normalize
using Statistics: mean, std, var

@testset "a reduction gives a number" begin
    x = NDArray(Float32[3, 4])
    @test (sum(x), prod(x), maximum(x), mean(x), var(x)) === (7f0, 12f0, 4f0, 3.5f0, 0.5f0)
    @test (dot(x, x), norm(x)) === (25f0, 5f0)
    @test Autograd.record(() -> sum(x .> 3)) === 1
end

@testset "while recording, the number has a gradient" begin
    values = [3.0, -4.0, 1.5]
    x = attach_grad!(NDArray(values))
    for loss in (
        x -> sum(abs2, x) / length(x) + 0.1 * norm(x, 1),
        x -> sqrt(dot(x, x)) - log(maximum(x))^2 * inv(mean(x)),
        x -> sum(exp.(x) ./ sum(exp, x) .* [1, 2, 3]),
        x -> sum(x) > 0 ? std(x) : -1,
        x -> (total = sum(x); sum((v -> v * total).(x))),
        x -> sum([prod(x), 2, max(minimum(x), -9)]),
        x -> dot(normalize(x), values .+ 1) + sum(fill!(similar(x), sum(x)) + sum(x) * x),
        x -> clamp(sum(x), 0, 1) + σ(mean(x)) + relu(sum(x)) + ℯ^sum(x),
    )
        found = Autograd.record(() -> loss(x))
        backward!(found)
        @test found isa MXLoom.RecordedNumber && found ≈ loss(values)
        nudge(i) = 1e-6 .* (1:3 .== i)
        @test x.grad ≈ [(loss(values + nudge(i)) - loss(values - nudge(i))) / 2e-6 for i in 1:3] rtol = 1e-6
    end
end

@testset "after the recording it acts as a plain number" begin
    x = attach_grad!(NDArray(Float32[1, 2]))
    loss = disposing(() -> Autograd.record(() -> sum(abs2, x)))
    @test only(Autograd.grad(loss, x; retain_graph=true)) == [2, 4]
    Autograd.backward!([loss])
    @test x.grad == [2, 4]
    @test (only(loss), loss + 1, Float64(loss), round(Int, loss), "$loss") === (5f0, 6f0, 5.0, 5, "5.0")
    @test push!(Float32[], loss) == [5] && hash(loss) == hash(5) && NDArray(loss) == [5]
    @test_throws "has no gradient" Autograd.record(() -> Float64(sum(x)))
    @test_throws "has no gradient" Autograd.record(() -> x .* NDArray([sum(x), sum(x)]))
end

@testset "a block may return a sum" begin
    x = attach_grad!(NDArray(Float32[1, 2]))
    for block in (
        Block(; forward=(self, x) -> sum(x)),
        HybridBlock(; hybrid_forward=(self, x, params) -> Sym.abs(sum(x))),
        NN.Lambda(sum),
    )
        @test block(x) == [3]
        backward!(Autograd.record(() -> block(x)))
        @test x.grad == [1, 1]
    end
end
