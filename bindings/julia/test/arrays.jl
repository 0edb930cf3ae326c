# Base on Julia's own arrays is the reference. No shape is square.

@testset "$T crosses in both directions" for T in (Float32, Float64, Float16, UInt8, Int32, Int8, Int64, Bool)
    values = reshape(T.(mod.(1:24, T === Bool ? 2 : 100)), 2, 3, 4)
    values[1:2] = [typemin(T), typemax(T)]
    x = NDArray(values)
    @test (size(x), eltype(x), ndims(x), length(x)) == ((2, 3, 4), T, 3, 24)
    @test Array(x)::Array{T,3} == values
end

@testset "other arrays" begin
    @test Array(NDArray(sample(2, 3)')) == sample(2, 3)'
    @test Array(NDArray(view(sample(4, 3), 1:2:3, :))) == sample(4, 3)[1:2:3, :]
    @test Array(NDArray(1:3)) == [1, 2, 3]
    @test eltype(ND.array([1, 2])) == Float32
    @test size(ND.zeros((2, 3))) == (2, 3)
    @test_throws InvalidValueError NDArray(Int16[1])
    @test_throws InvalidTypeError ND.array(["a"])
    @test_throws InexactError NDArray([0.5]; dtype=Int32)
end

const A, B, C, V = sample(2, 3), sample(3, 4), sample(2, 3, 4), sample(3)

@testset "expression $position agrees with Base" for (position, f) in enumerate([
    (a, b, c, v) -> a * b,
    (a, b, c, v) -> a * v,
    (a, b, c, v) -> b' * a',
    (a, b, c, v) -> v * sum(b; dims=1),
    (a, b, c, v) -> A * b + a * B - 2 * (a * b) / 3,
    (a, b, c, v) -> b .+ v,
    (a, b, c, v) -> c .* a .- 1,
    (a, b, c, v) -> 2 ./ (3 .+ b) .^ 2 .* (V .+ 1),
    (a, b, c, v) -> max.(b, v) .+ (b .> 0) .+ clamp.(-b, -0.5, 0.5),
    (a, b, c, v) -> (x -> x * σ(x) + sqrt(abs(x))).(c),
    (a, b, c, v) -> sum(c; dims=2),
    (a, b, c, v) -> sum(abs2, c; dims=(1, 3)),
    (a, b, c, v) -> maximum(c; dims=3) .* minimum(c; dims=1) .+ prod(c; dims=2),
    (a, b, c, v) -> reshape(c, 6, :),
    (a, b, c, v) -> reshape(c, (4, 6)),
    (a, b, c, v) -> vec(c),
    (a, b, c, v) -> permutedims(c, (2, 3, 1)),
    (a, b, c, v) -> dropdims(sum(c; dims=1); dims=1),
    (a, b, c, v) -> vcat(a, b', A),
    (a, b, c, v) -> [b v],
    (a, b, c, v) -> [A A; b' b'],
    (a, b, c, v) -> cat(a, c; dims=3),
    (a, b, c, v) -> softmax(b) .+ logsoftmax(b; dims=2),
    (a, b, c, v) -> flatten(c),
])
    expected = f(A, B, C, V)
    @test Array(f(NDArray.((A, B, C, V))...)) ≈ expected
    graph = lower(f; a=size(A), b=size(B), c=size(C), v=size(V))
    found = graph(A, B, C, V)
    @test size(found) == size(expected)
    @test found ≈ expected
end

@testset "indexing with $subscripts" for subscripts in [
    (2, 3, 4), (7,), (:, 2, :), (1, :, 2:3), (:, :, 4:-1:1), (2, 3:-2:1, 1), (:, [3, 1], 2),
    (1, :, [true, false, true, false]), (3:5,),
]
    x, expected = NDArray(C), copy(C)
    @test x[subscripts...] == C[subscripts...]
    x[subscripts...] = expected[subscripts...] = C[subscripts...] .+ 1
    @test x == expected
    if C[subscripts...] isa Array
        x[subscripts...] .= 5
        expected[subscripts...] .= 5
        @test x == expected
    end
end

@testset "copies, views and bounds" begin
    x = NDArray(A)
    @test x[end, end] === A[2, 3]
    x[:, 2] .*= 1
    fill!(x[:, 1], 9)
    @test x == A
    fill!(view(x, :, 2:3), 9)
    @test x == [A[:, 1] fill(9, 2, 2)]
    x .-= [1, 2]
    @test x[:, 3] == [8, 7]
    @test_throws InvalidIndexError Autograd.record(() -> view(x, 1, :))
    @test_throws DimensionMismatch NDArray(C) * ND.ones((4, 2))
    @test_throws BoundsError x[0, 1]
    @test_throws BoundsError x[3, 1]
    @test_throws DimensionMismatch x[:, 1] = [1, 2, 3]
    @test sum(NDArray(A)) ≈ sum(A)
end

@testset "operators count dimensions and positions from 1" begin
    x = NDArray(C)
    @test ND.sum(x; axis=LAST) ≈ dropdims(sum(C; dims=3); dims=3)
    @test ND.mean(x; axis=LAST - 1, keepdims=true) ≈ sum(C; dims=2) / 3
    @test ND.slice_axis(x; axis=2, start=2, stop=3) == C[:, 2:3, :]
    @test ND.slice(x; start=(2, 1, 3), stop=(2, 2, 4)) == C[2:2, 1:2, 3:4]
    @test ND.tile(NDArray(A); reps=(2, 1)) == repeat(A, 2, 1)
    @test ND.dot(NDArray(B), NDArray(A)) ≈ A * B
    @test ND.take(NDArray(A), NDArray([2, 0])) == A[:, [3, 1]]
    @test_throws InvalidValueError ND.sum(x; axis=0)
    @test_throws InvalidIndexError ND.slice_axis(x; axis=1, start=0)
end

@testset "gradients" begin
    a = attach_grad!(NDArray(A))
    backward!(Autograd.record(() -> sum((a * B)[:, 2:3])))
    @test a.grad ≈ ones(2, 2) * B[:, 2:3]'
end

@testset "printing" begin
    @test repr(MIME("text/plain"), NDArray(Int32[1 2 3; 4 5 6])) ==
          "2×3 NDArray{Int32} on cpu(0):\n 1  2  3\n 4  5  6"
    @test occursin("(2, 3)", repr(Parameter("w"; shape=(2, 3))))
    @test occursin("(2, 3)", repr(DataDesc("data", (2, 3))))
end
