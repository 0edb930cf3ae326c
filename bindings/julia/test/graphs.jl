# Each function gives the same on Julia's arrays, on NDArrays and in a graph.

using LinearAlgebra: Diagonal, diag, dot, mul!, norm, normalize
using MXLoom: Layers
using Statistics: mean, std, var

on_device(f, arrays...) = Array(f(map(NDArray, arrays)...))
in_graph(f, a, b) = lower(f; a=size(a), b=size(b))(a, b)
matches(found, expected) = size(found) == size(expected) && isapprox(found, expected; atol=1f-5)

@testset "function $position of two matrices" for (position, f) in enumerate(Any[
    +, -, (a, b) -> -a, (a, b) -> 3a - b * 2, (a, b) -> a / 4, (a, b) -> a + ones(Float32, 2, 3),
    (a, b) -> ones(Float32, 2, 3) - b, (a, b) -> a * b', (a, b) -> transpose(a) * b,
    (a, b) -> sample(4, 2) * a, (a, b) -> a * sample(3), (a, b) -> a * sample(1, 3)',
    (a, b) -> vec(a) * vec(b)', (a, b) -> reshape(a, 3, :), (a, b) -> reshape(b, (1, 6)),
    (a, b) -> permutedims(reshape(a, 1, 2, 3), (3, 1, 2)), (a, b) -> zero(a) .+ size(b, 2),
    (a, b) -> dropdims(sum(a; dims=1); dims=1), (a, b) -> a .+ length(b) .* ndims(b) .- size(a, 3),
    (a, b) -> a .* length(axes(b, 2)) .+ sum(length, axes(b)), vcat, hcat, (a, b) -> [a b; b a],
    (a, b) -> cat(a, b; dims=3), (a, b) -> cat(a, b; dims=Val(2)), (a, b) -> vcat(sample(1, 3), a),
    (a, b) -> hcat(sample(2), a, b), (a, b) -> a .- b, (a, b) -> 2 ./ b, (a, b) -> b .^ a,
    (a, b) -> 2 .^ a .+ b .^ 3, (a, b) -> mod.(a, b) .+ mod.(5, b), (a, b) -> rem.(a, 0.3f0),
    (a, b) -> max.(a, 0.2f0) .- min.(a, b), (a, b) -> clamp.(a, 0, 0.5f0), (a, b) -> clamp.(b, a, 2),
    (a, b) -> (a .> 0) .+ 2 .* (0.5f0 .>= a) .+ 4 .* (a .< b .- 2) .+ 8 .* (a .== a),
    (a, b) -> (a .> 0) .& (b .> 2) .| .!(a .< 0.9f0) .+ 0, (a, b) -> xor.(a .> 0, b .> 2) .* 3,
    (a, b) -> sign.(a) .* inv.(b) .+ abs2.(a), (a, b) -> floor.(b) .- ceil.(a) .+ trunc.(b),
    (a, b) -> isnan.(a) .+ isinf.(a) .+ isfinite.(b), (a, b) -> (_ -> 2).(a) .+ one.(b),
    (a, b) -> a .+ (1, 2), (a, b) -> a .* Ref(2), (a, b) -> a .+ sample(2) .* 2, (a, b) -> a .+ (1:2),
    (a, b) -> relu.(a) .+ σ.(b), (a, b) -> softmax(a), (a, b) -> softmax(a; dims=2),
    (a, b) -> logsoftmax(a), (a, b) -> logsoftmax(a; dims=2), (a, b) -> flatten(reshape(a, 1, 3, 2)),
    (a, b) -> prod(b; dims=2), (a, b) -> maximum(abs, a; dims=1), (a, b) -> minimum(a; dims=(1, 2)),
    (a, b) -> mean(a; dims=2), (a, b) -> mean(abs2, a; dims=1), (a, b) -> sum(a; dims=3),
])
    a, b = sample(2, 3), cos.(sample(2, 3) .* 3) .+ 2
    @test matches(on_device(f, a, b), f(a, b))
    @test matches(in_graph(f, a, b), f(a, b))
end

@testset "function $position of an array" for (position, f) in enumerate(Any[
    x -> var(x; dims=1), x -> var(x; dims=2, corrected=false), x -> std(x; dims=(1, 2)),
    x -> cumsum(x; dims=2), x -> cumsum(vec(x)), x -> cumsum(x; dims=3), normalize, x -> normalize(x, 1),
    x -> diag(x, 1), rotl90, rotr90, rot180, x -> circshift(x, 1), x -> repeat(x; inner=(1, 2)),
    x -> sort(x; dims=2, rev=true), x -> sort!(copy(x); dims=1), x -> sort!(vec(copy(x)); by=abs),
    x -> map(-, x, 2x), x -> mapreduce(abs, +, x; dims=2), x -> count(>(0), x; dims=1),
    x -> any(x .> 0.9; dims=2), x -> stack([x, 2x]; dims=1), x -> stack([x, 2x]; dims=3),
    x -> reshape(x, 6), x -> reshape(x, Base.OneTo(6)), x -> reshape(x, axes(x')), x -> vcat(x[1:0, :], x),
    x -> mul!(x * NaN32, x * x', x, 2, 0), x -> Diagonal(sample(2)) * x[:, 1], x -> x[:, 1] * x[1:1, :],
    x -> copyto!(zero(x), 2, x, 3, 4), x -> copyto!(zero(x), sample(3)), x -> copyto!(zero(x), 1, x, 1, 0),
    x -> x[2:-1:1, [true, false, true]], x -> x[StepRangeLen(1, 0, 2), 3:-2:1], x -> copy(view(x, 1, :)) + view(x, 2, :),
    x -> (y = copy(x); view(y, 2, 2:3) .= 7; y), x -> (y = copy(x); @views y[:, 2] .+= y[:, 1]; y),
    x -> (y = copy(x); y[1, :] = view(x, 2, :); y), x -> (y = zero(x); y .= (1, 2); y),
    x -> ifelse.(x .> 0, x, 2), x -> mod.(x, (x .> 0) .* 0.5f0 .+ 1), x -> round.(Int, 3x) .% UInt8,
    x -> iseven.(ceil.(Int, 3x)) .+ 2 .* isodd.(floor.(Int, 3x)), x -> .~(trunc.(Int, 3x) .<< 1 .& 6),
    x -> isequal.(x, x[1]) .+ isless.(0, x), x -> (x .> 0) .- (x .> 0.5), x -> .-(x .> 0), x -> false .* x,
])
    x = sample(2, 3)
    @test matches(on_device(f, x), f(x))
end

@testset "number $position of an array" for (position, f) in enumerate(Any[
    var, std, x -> var(x; corrected=false), x -> norm(x, 0), x -> norm(x, -Inf), x -> norm(x, -1),
    x -> norm(x * 1f30) / 1f30, x -> norm(zero(x)), x -> norm(x[1:0]), x -> dot(sample(2, 3), x),
    x -> sum(x[1:0]), x -> prod(x .> -2), x -> findmax(x)[1], x -> sum(extrema(x)), x -> hash(x) == hash(sample(2, 3)),
    x -> isapprox(x, x .+ 0.1f0; atol=1), x -> isequal(x * NaN32, x * NaN32), x -> sample(2, 3) == x,
])
    x = sample(2, 3)
    @test f(NDArray(x)) ≈ f(x)
end

@testset "$(nameof(refusal)) $position is Base's" for (position, (refusal, f)) in enumerate(Any[
    DimensionMismatch => x -> x[1:1, :] + x[:, 1], DimensionMismatch => x -> dot(x, x[:, 1]),
    DimensionMismatch => x -> mul!(copy(x), x, x'), DimensionMismatch => x -> stack([x, x']),
    DimensionMismatch => x -> (x[:, 1:2] = sample(1, 4)), DimensionMismatch => x -> (x[1, :] = [1, 2]),
    ArgumentError => x -> stack([x, x]; dims=4), ArgumentError => x -> stack([x, x]; dims=0),
    ArgumentError => x -> copyto!(x, 1, x, 1, -1), BoundsError => x -> x[3, 1], BoundsError => x -> view(x, :, 4),
])
    @test_throws refusal f(NDArray(sample(2, 3)))
end

@testset "what a graph or a recording cannot do is refused" begin
    node, x = Sym.var("x"), attach_grad!(ND.ones(2))
    @test_throws StateError size(node)
    @test_throws StateError size(Sym.var("x"; shape=(2, 0)))
    @test_throws BoundsError size(Sym.var("x"; shape=(2,)), 0)
    @test_throws StateError node .+ [1]
    @test_throws InvalidTypeError ifelse.(node .> 0, 1, 2)
    @test_throws InvalidTypeError round.(node)
    @test_throws InvalidTypeError ifelse.(x, 1, 2)
    @test_throws DimensionMismatch ND.ones((1, 1, 1)) * x
    for f in (x -> mapreduce(abs, +, x; dims=1), x -> map(+, x, x[1:1]), x -> Float32(sum(x)), x -> (v -> v > 0 ? v : 0f0).(x))
        @test_throws StateError Autograd.record(() -> f(x))
    end
    @test_throws InvalidIndexError Autograd.record(() -> view(x, 2:-1:1))
end

@testset "a recorded number $position" for (position, (f, slope)) in enumerate(Any[
    (s -> 5 - s, -1), (s -> s / (s + 1), 1 / 9), (s -> s^3, 12), (s -> 2^s, 4log(2)), (s -> max(s, 1) + min(s, 1), 1),
    (s -> mod(s, 1.5) + rem(7, s + 1), -1), (s -> -inv(s), 0.25), (s -> abs2(s) * sign(s), 4), (s -> log(float(s)), 0.5),
    (s -> (s > 1 && s <= 2 && isless(1, s) && isinteger(s) && s ≈ 2) * s + round(s / 3; digits=1), 1),
    (s -> sum([s, s]) + one(typeof(s)) + zero(typeof(s)), 2), (s -> sum(ND.ones(2) .- s), -2),
    (s -> sum((v -> s / v + (v < s)).(ND.full(1, 4))), 0.25), (s -> sum(fill!(ND.zeros(3), s)), 3),
])
    x = attach_grad!(ND.full(1, 2))
    y = Autograd.record(() -> f(sum(x)))
    @test only(only(Autograd.grad([y], [x]; retain_graph=true))) ≈ slope
    backward!(y, ND.full(1, 3))
    @test only(x.grad) ≈ 3slope
    position < 12 && @test Float32(y) ≈ f(2.0)
end

@testset "$layer" for (layer, x, shown) in Any[
    (Layers.Dense(3 => 2, tanh), sample(3, 4), "Dense(3 => 2, tanh)"),
    (Layers.Dense(sample(2, 3), sample(2)), sample(3, 1), "Dense(3 => 2)"),
    (Layers.Conv(sample(2, 3, 2, 3), sample(3), relu; stride=(2, 1), pad=(0, 1)), sample(5, 4, 2, 2), "Conv((2, 3), 2 => 3, relu)"),
    (Layers.Conv((2,), 1 => 2), sample(4, 1, 3), "Conv((2,), 1 => 2)"),
    (Layers.Conv((1, 2, 1), 1 => 1; stride=2, pad=1), sample(2, 2, 3, 1, 1), "Conv((1, 2, 1), 1 => 1)"),
    (Layers.MaxPool((2, 3)), sample(5, 6, 2, 1), "MaxPool((2, 3))"),
    (Layers.Chain(Layers.MaxPool((3,); stride=1, pad=1), -), sample(3, 2, 2) .- 2, "Chain(MaxPool((3,)), -)"),
]
    @test repr(layer) == shown
    @test matches(on_device(layer, x), layer(x))
    @test matches(lower(layer; x=size(x))(x), layer(x))
end

@testset "the sizes and the first weights of layers" begin
    for (layer, dims, fans) in ((Layers.Dense(40 => 60), (60, 40), 100), (Layers.Conv((5, 2), 4 => 30), (5, 2, 4, 30), 340))
        @test size(layer.weight) == dims && layer.bias == zeros(length(layer.bias))
        @test all(isapprox.(extrema(layer.weight) ./ sqrt(6 / fans), (-1, 1); atol=0.05))
    end
    @test size(Layers.Conv((2,), 1 => 2)(sample(4, 1, 3))) == (3, 2, 3)
    @test size(Layers.MaxPool((2, 3))(sample(5, 6, 2, 1))) == (2, 2, 2, 1)
    for settings in ((; stride=0), (; pad=-1), (; stride=(1, 1)))
        @test_throws InvalidValueError Layers.Conv((2,), 1 => 1; settings...)
        @test_throws InvalidValueError Layers.MaxPool((2,); settings...)
    end
    @test_throws InvalidValueError Layers.MaxPool((0,); stride=1)
    @test_throws InvalidValueError Layers.Conv(sample(2, 2), sample(2))
    @test_throws InvalidValueError Layers.Conv((1, 1, 1, 1), 1 => 1)
    @test_throws DimensionMismatch Layers.MaxPool((3,))(sample(2, 1, 1))
    @test_throws DimensionMismatch Layers.MaxPool((1,))(sample(2, 1))
end
