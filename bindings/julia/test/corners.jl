# Where Base's functions need more than an operator: mixed types, empty arrays, and no dimensions.

using LinearAlgebra: Diagonal, diag, dot, kron, mul!, norm, tr
using MXLoom: Layers
using Statistics: mean, var

plain(x::Union{NDArray,SubArray}) = Array(x)
plain(x) = x

function is_same(found, expected)
    typeof(found) == typeof(expected) && size(found) == size(expected) || return false
    return all(isequal(a, b) || a ≈ b for (a, b) in zip(found, expected))
end

const HUGE = 2^53 + 1

@testset "function $position of $(typeof(x))" for (position, (x, f)) in enumerate(Any[
    Int8[-1, 2] => x -> x .+ UInt8[1, 2] .* false, Int8[-1, 2] => x -> max.(x, Int8(1)),
    Int8[-1, 2] => x -> x .< UInt8[255, 1], Int8[127] => x -> x .^ 127, Int8[2] => x -> x .^ Int8[3],
    Int8[3] => x -> x .^ Int8(0), Int8[1, -1] => x -> x .^ 128, Int8[-128, 127] => x -> x .>= -128,
    Int8[-128, 127] => x -> x .== 127, Int8[-128, 127] => x -> x .< 128, Int8[1, 2] => x -> x .> 1.5,
    Int8[-7, 7] => x -> mod.(x, 3) .+ rem.(x, -4), Int8[-7, 7] => x -> mod.(x, 2.5f0), Int8[-7, 7] => x -> rem.(9.5f0, x),
    Int8[-7, 7] => x -> clamp.(x, -1, 2), Int8[-7, 7] => x -> clamp.(x, 0.5f0, 2), Int8[-7, 7] => x -> sign.(x) .+ one.(x) .+ zero.(x),
    Int8[-7, 7] => x -> sqrt.(abs.(x)), Int8[-7, 7] => x -> one.(x), Int8[-7, 7] => x -> zero.(x), Int8[6, 3] => x -> .~x .| Int8(1), Int8[6, 3] => x -> round.(x),
    Int8[100, 100] => prod, Int8[6, 3] => x -> σ.(x) .+ inv.(x), Int8[6, 3] => softmax, Int8[6, 3] => logsoftmax,
    Int8[6, 3] => norm, Int8[6, 3] => var, Int8[6, 3] => x -> convert.(Float16, x), Int8[6, 3] => x -> float.(x),
    [HUGE, HUGE - 1] => x -> x .== Float64(HUGE - 1), [HUGE] => x -> x .> [Float64(HUGE)], [HUGE, 1] => x -> 2.5 .< x,
    [HUGE, HUGE - 1, 3] => x -> (-1.0) .^ x, Int32[2^24 + 1] => x -> (-1f0) .^ x, Int32[2^24 + 1] => x -> x .== 2f0^24,
    [-1f0] => x -> x .^ (2^24 + 1), [-1.0, 1.0] => x -> x .^ -HUGE, [1f0, NaN32] => x -> x .!= NaN, [0.1f0] => x -> x .== 0.1,
    [NaN32, Inf32, 2] => x -> x .* false, [NaN32, 2] => x -> [false, true] .* x, [NaN32, 2] => x -> true .* x,
    [NaN32, -2] => x -> sign.(x), [3f0, -3] => x -> mod.(x, 0), [3f0, -3] => x -> mod.(x, [0f0, 2]),
    [0f0, 1, 3] => x -> clamp.(x, 1, 1), [0f0, 1, 3] => x -> clamp.(x, 2, 1), [0f0, 1, 3] => x -> clamp.(x, [1f0], [2f0]),
    [0.0, -0.0] => x -> signbit.(clamp.(x, [-0.0, 0.0], [-0.0, 0.0])), [Inf32, -Inf32, 1] => x -> isinf.(x) .+ 2 .* isfinite.(x),
    [true, false] => x -> x .+ true, [true, false] => x -> x .* true, [true, false] => x -> x .^ 2, [true, false] => x -> x + x,
    [true, false] => x -> .~x .⊻ true, [true, false] => x -> .+x, [true, false] => x -> x .& [1, 1], [true, false] => prod,
    [true false] => x -> x' * x, [true, false] => x -> Float32.(ifelse.(x, 1, 2.5f0)),
    [1f0, 2] => x -> Float64.(x .+ Real[1, 0.5]), [1f0, 2] => x -> x .+ Integer[true, false], [1f0, 2] => x -> x .+ fill(1f0), [1f0, 2] => x -> Float64.(x .* (1, 0.5)),
    [1f0, 2] => x -> ((a, _) -> a).(x, x'), [1f0, 2] => x -> ((_, b) -> b).(x', x), [1f0, 2] => x -> x .+ abs.(-[1f0, 2]), [1f0, 2] => x -> (_ -> 1).(x),
    [1f0, 2] => x -> ((v, s) -> v > 1 ? length(s) : 0).(x, Ref((1, 2))), [1f0, 2] => x -> map(string, x) == ["1.0", "2.0"],
    [1f0, 2] => x -> length(string.(x[1:0])), [1f0, 2] => x -> mapreduce(string, *, x; dims=1, init="") == ["1.02.0"],
    [1f0, 2] => x -> (y = copy(x); y .= 3; y), [1f0, 2] => x -> (y = copy(x); y .= [3, 4] .+ 1; y), [1f0, 2] => x -> (y = copy(x); y[1:2] .= (3, 4); y),
    [1f0, 2] => x -> (y = copy(x); y[1:2] .= Ref(3); y), [1f0, 2] => x -> (y = zeros(2); y .= x .+ 1; y), [1f0, 2] => x -> (y = copy(x); y[2] = sum(x); y),
    [1f0, 2] => x -> reshape(x, :), [1f0, 2] => x -> x[:, 1, 1:1], [1f0, 2] => x -> x - Int32.(x), [1f0, 2] => x -> vec(x + reshape(x, 2, 1)),
    [1f0, 2] => x -> kron(x, [1f0 2]), [1f0, 2] => x -> kron([1f0 2; 3 4], x), [1f0, 2] => x -> only(transpose([1f0, 2]) * x), [1f0, 2] => x -> x * [1f0, 3]',
    [1f0, 2] => x -> cat(x, x; dims=3), [1f0, 2] => x -> vcat([1.0], [2], x), [1f0, 2] => x -> [x x; [1f0 2]], [1f0, 2] => x -> Float64[x; x],
    [1f0, 2] => x -> stack([x, x]; dims=2), [1f0, 2] => x -> permutedims(x), [1f0, 2] => x -> mul!(copy(x), x * x', x, 2, 3),
    [1f0, 2] => x -> norm(x, Inf) + 10norm(x, 0.5), [1f-30, 1] => x -> norm(Float64.(x) .^ 9, -2), [1f0, Inf] => norm, [1e300, 1] => norm, [1e-300] => norm,
    fill(2f0) => x -> x + x, fill(2f0) => x -> only((v -> v > 1 ? v : 0f0).(x)), fill(2f0) => x -> x[], [2f0] => x -> reshape(x, ()),
    zeros(Float32, 0, 2) => x -> x + x, zeros(Float32, 0, 2) => zero, zeros(Float32, 0, 2) => x -> reshape(x, 2, 0), zeros(Float32, 0, 2) => permutedims,
    zeros(Float32, 0, 2) => x -> x' * x, zeros(Float32, 0, 2) => x -> sum(x; dims=1), zeros(Float32, 0, 2) => x -> cumsum(x; dims=2),
    zeros(Float32, 0, 2) => x -> hcat(x, x), zeros(Float32, 0, 2) => x -> vcat(x, x), zeros(Float32, 0, 2) => x -> var(x; dims=2), zeros(Float32, 0, 2) => prod,
    sample(2, 3) => x -> x * x'[:, 1:0], sample(2, 3) => x -> sum(x; dims=(2, 2, 5)), sample(2, 3) => x -> var(x; dims=(1, 2)),
    sample(1, 2, 1) => x -> dropdims(x; dims=1), sample(2, 3) => x -> reshape(x, Int32(6)), sample(2, 3) => x -> [v for v in x],
    sample(2, 3) => x -> stack([x, x]), sample(2, 2) => tr, sample(2, 3) => x -> x[:, 1:0] * x'[1:0, :], sample(2, 3) => x -> x[2:-1:1, 3:-2:1],
    sample(2, 3) => x -> x[:, 3:-1:2], sample(2, 3) => x -> mapreduce(abs, max, x; init=9f0), sample(2, 3) => x -> map(+, x, 2x),
    sample(2, 3) => x -> (y = copy(x); y[1, 2] = y[2, 2]; y[CartesianIndex(2, 1)] = 0; y), sample(2, 3) => x -> copyto!(zero(x), reshape(x, 3, 2)),
    sample(2, 3) => x -> vcat(x[1:0, :], x, x[1:0, :]), sample(2, 3) => zero, sample(2, 3) => x -> (zeros(2, 3) .= x) isa Array, Int8[-1, 2] => x -> σ.(x),
    sample(2, 3) => diag, sample(2, 3) => x -> sortperm(vec(x); rev=true), sample(2, 3) => x -> all(>(-2), x; dims=1), sample(2, 3) => x -> findmin(x; dims=1)[1],
    sample(2, 3) => x -> x[[2, 1], [3, 1]], sample(2, 3) => x -> x[1:0, 3:-1:1], sample(2, 3) => x -> x[2:-1:2, 3:-1:2], sample(2, 3) => x -> x[Int32.(x .> 0) .+ Int32(1)],
    sample(2, 3) => x -> view(x, :, [3, 1]), sample(2, 3) => x -> view(x, 1:2, 2:3), sample(2, 3) => x -> view(x, Int32.(x[:, 1] .> 2) .+ Int32(2), 1),
    sample(2, 3) => x -> (@views x[2, 3] + x[CartesianIndex(1, 1)]), sample(2, 3) => x -> x .+ view(x, 1, :)', sample(2, 3) => x -> x * view(x, 1, :),
    sample(2, 3) => x -> (y = copy(x); y[:, 1:2] = [1, 2, 3, 4]; y), sample(2, 3) => x -> (y = copy(x); y[1, :] = [1 2 3]; y),
    sample(2, 3) => x -> (y = copy(x); y[2:5] = x[:, 1:2]; y), sample(2, 3) => x -> (y = copy(x); view(y, 1, :) .= view(x, 2, :) .* 2),
    sample(2, 3) => x -> (y = copy(x); y[1, 2:3] .= 5), sample(2, 3) => x -> copyto!(copy(x), x'), sample(2, 3) => x -> copyto!(copy(x), 2, [7], 1, 1),
    sample(2, 3) => x -> (y = cumsum(x; dims=3); y[1] = 9; x), sample(2, 3) => x -> (y = sum(x; dims=3); y[1] = 9; x), sample(2, 3) => x -> (y = x[:, 1]; y[1] = 9; x),
])
    expected = f(copy(x))
    @test is_same(plain(f(NDArray(x))), expected isa AbstractArray ? Array(expected) : expected)
end

"Its result on copies in the runtime, and how often `f` was called."
function counted(f, operands...)
    calls = Ref(0)
    result = ((terms...) -> (calls[] += 1; f(terms...))).(map(x -> x isa Array ? NDArray(x) : x, operands)...)
    return Array(result), calls[]
end

# A function that fails on the proxy still gives the right values, but one element at a time.
@testset "$f is called once for $(typeof(a)) and $(typeof(b))" for (functions, pairs) in Any[
    [+, -, *, max, mod, rem, div, <, ==, isless] => Any[
        (Int8[7, -3], Int8(2)), (Int8[7, 3], UInt8[2, 5]), (Int8(9), Int8[7, -3]), (Int8[7, -3], 2f0), (Float32[7, -3], Int8[2, 5]),
        ([HUGE, 1], [0.5, 2.0]), ([true, false], true), (Float32[7, -3], [true, true]),
    ],
    [&, xor, <<] => Any[(Int8[7, 6], Int8[2, 5]), ([true, false], true), ([true, false], Int8[3, 3])],
    [^] => Any[
        (Int8[3, -2], 3), (Int8[3, -2], Int8[3, 2]), ([true, false], 2), ([2f0, -1], 200), ([-1.0, 1], HUGE), ([-1.0, -1], [HUGE, 2]),
        ([2f0, 4], [0.5f0, 2]), ([2f0, 4], Int32[-1, 2]),
    ],
    [(x, b) -> clamp(x, b, 9), (x, b) -> ifelse(x > b, x, b)] => Any[(Float32[-3, 17], 1), (Int8[-3, 17], 1), (Int8[-3, 17], 0.5), (Int8[-3, 17], [1f0, 2])],
    [(x, _) -> g(x) for g in Any[
        ~, +, -, iseven, isodd, round, floor, sqrt ∘ abs, Float32, x -> x % UInt8, x -> round(Int32, x), x -> x + one(x) + zero(x), x -> convert(Int32, x),
    ]] => Any[(Int8[7, -4], 0), ([true, false], 0)],
    [(x, _) -> !x, (x, _) -> x * false] => Any[([true, false], 0)],
    [(x, _) -> g(x) for g in Any[round, x -> floor(Int8, x), x -> x * false, sign, isnan]] => Any[(Float32[2.5, -4], 0)],
], f in functions, (a, b) in pairs
    found, calls = counted(f, a, b)
    expected = [f(a isa Array ? a[i] : a, b isa Array ? b[i] : b) for i in 1:2]
    @test calls == 1 && found ≈ expected
end

@testset "$(nameof(refusal)) $position" for (position, (refusal, f)) in enumerate(Any[
    DimensionMismatch => x -> tr(x), DimensionMismatch => x -> x[:, 1] - x[1:1, 1:1], DimensionMismatch => x -> vcat(x[1:0, 1:2], x),
    DimensionMismatch => x -> x[:, 1:0] + x[1:0, :], DimensionMismatch => x -> mul!(x[1:1, 1:2], x, x'), MXNetError => x -> x + x',
    ArgumentError => x -> stack(typeof(x)[]), InexactError => x -> convert.(Int32, x), InexactError => x -> UInt8.(Int8.(x .> 2) .- Int8(1)),
    InexactError => x -> Int8.(UInt8.(x .> -2) .* 0xff), DomainError => x -> (n = 2 .* (x .> -2); n .^ .-n), ErrorException => x -> (_ -> error("own")).(x),
    InvalidIndexError => x -> view(tostype(x, :csr), :, 1), BoundsError => x -> x[],
])
    @test_throws refusal f(NDArray(sample(2, 3)))
end

@testset "results stay on their operands' context" begin
    x = ND.ones(2; ctx=cpu(1))
    for result in (x .+ [1, 2], (v -> v > 0 ? v : 0f0).(x .+ 1), map(abs, x), round.(x), x .+ rand.(), mapreduce(abs, +, x; dims=1), any(x .> 0; dims=1))
        @test result.context == cpu(1)
    end
    @test allunique(Array((x .+ 0) .+ abs.(rand.())))
    @test view(x, :) isa NDArray && view(ND.ones((2, 2, 2)), :, 1:2, 1) isa NDArray && view(x, [1]) isa SubArray
    @test string.(cpu(), 1:2) == ["cpu(0)1", "cpu(0)2"]
    @test nameof.(typeof.(push!(NN.Sequential(), NN.Flatten()))) == [:Flatten]
    @test cpu(0) != Context(:cpu_pinned) && hash(cpu(0)) != hash(cpu(1)) && x != 2x && !isequal(x, 2x) && hash(x) != hash(2x) && !(x ≈ 2x)
end

@testset "node $position of integers" for (position, f) in enumerate(Any[
    x -> x .> 1.5, x -> 2 .>= x, x -> x .+ Int32(1), x -> x .* 0.5f0, x -> x .^ 2, x -> mod.(x, 2), x -> clamp.(x, 2, 2),
    x -> Float32.(x), x -> Int8.(x), x -> sign.(x), x -> (x .> 1) .& (x .< 3), x -> (x .> 1) + (x .> 2), x -> floor.(x),
])
    values = Int32[1, 2, 3]
    found = Array(only(evaluate(f(Sym.var("x"; dtype=Int32)); x=NDArray(values))))
    @test found == f(values) && (eltype(found) <: Integer) == (eltype(f(values)) <: Integer)
end

@testset "a graph of unknown sizes and types" begin
    a, b, values = Sym.var("a"), Sym.var("b"), Float16[1 2; 3 4]
    run(node) = Array(only(evaluate(node; (Symbol(name) => NDArray(values) for name in list_arguments(node))...)))
    for f in ((a, b) -> vcat(a, b), (a, b) -> a' * b, (a, b) -> sum(a; dims=2), (a, b) -> a ./ 2 .+ exp.(b), (a, b) -> a .* true)
        @test is_same(run(f(a, b)), f(values, values))
    end
    half, double = Sym.var("a"; dtype=Float16), Sym.var("b"; dtype=Float64)
    @test only(infer_type(half .* 0.5 .+ 1).outputs) == Float16 && only(infer_type(half .+ double).outputs) == Float64
    @test only(infer_type(half .+ Sym.var("n"; dtype=Int32)).outputs) == Float16
    sized = Sym.var("x"; shape=(2, 3))
    @test (size(sized, 1), size(sized, 3), axes(sized), axes(sized, 2)) == (2, 1, (1:2, 1:3), 1:3)
    @test size(cat(sized, sized; dims=LAST)) == (2, 6) && size(sum(sized; dims=LAST)) == (2, 1)
    @test zero.(a) .+ one.(a) isa SymbolicNode && (sized .^ a, 2 .^ a) isa NTuple{2,SymbolicNode}
    @test_throws "use `Sym.where`" ifelse.(Sym.var("m"; dtype=Bool), a, b)
    @test_throws "no operator of a graph" Sym.var("n"; dtype=Int32) .& a
    @test sized["x"].name == "x" && deepcopy(sized) === sized
end

@testset "a recorded number beside arrays and plain numbers" begin
    x = attach_grad!(NDArray(Float32[1, 2]))
    total = Autograd.record(() -> sum(x))
    @test (repr(total), float(total), round(total / 2, RoundUp), total^2, -total) === ("3.0f0", 3f0, 2f0, 9f0, -3f0)
    @test round(Autograd.record(() -> sum(x) / 9); digits=1) == 0.3f0
    @test isapprox(total, 3.1; atol=0.2) && !(total ≈ 3.1) && total < big(4.0)
    @test (only(zero(typeof(total))), only(one(typeof(total))), NDArray(convert(typeof(total), 2))) == (0, 1, [2])
    @test (total < 2total, total <= 2, 2 < total, total == total, isless(total, 2total)) == (true, false, true, true, true)
    @test Autograd.record(() -> (sum(x) < sum(2x), only(sum((v -> v - total).(x))), only(sum(x .* total)))) == (true, -3, 9)
    @test x .* total == x .* Ref(total) == [3, 6]
    weights = Autograd.record(() -> sum(x .* Ref(sum(x))))
    backward!(weights; retain_graph=true)
    Autograd.backward!(weights; retain_graph=true)
    backward!(weights)
    @test x.grad == [6, 6]
    @test Autograd.record(() -> (_ -> 2f0).(x) + (v -> v > 1 ? 1 : 0).(x)) == [2, 3]
    @test Autograd.record(() -> isempty((v -> v > 1 ? v : -v).(ND.ones(1)[1:0])))
    @test Autograd.pause(() -> map(v -> v > 1 ? v : 0f0, x)) == [0, 2]
    @test Autograd.record(() -> mapreduce(abs, +, x)) === 3f0
    paused = Autograd.record(() -> (y = ND.zeros(2); y .= (v -> Autograd.pause(() -> 2v)).(x); sum(y .+ x)))
    backward!(paused)
    @test x.grad == [1, 1]
end

@testset "a block's results are arrays" begin
    x = NDArray(Float32[1, 2])
    @test call_many(Block(; forward_many=(_, inputs) -> [sum(inputs[1]), inputs[2]]), [x, x]) == [[3], x]
    @test_throws "expected a list" call_many(Block(; forward_many=(_, inputs) -> inputs[1]), [x])
    @test call_many(Block(; forward_many=(_, _) -> [x]), NDArray[]) == [x]
    seen = []
    lambda = NN.HybridLambda((frontend, x) -> (push!(seen, (frontend, x isa NDArray)); 2 .* x .+ sum(x)))
    @test lambda(x) == [5, 7]
    @test hybridize!(lambda)(x) == [5, 7]
    @test seen == [(:nd, true), (:sym, false)]
    for formula in (
        (self, x, params) -> x .+ Sym.ones(2), (self, x, params) -> Sym.ones(2) .+ x, (self, x, params) -> Sym.ones(2) + x,
        (self, x, params) -> hybrid_forward(NN.Identity(), x, params) .+ 1,
        (self, x, params) -> only(hybrid_forward_many(NN.Identity(), [x], params)) .+ 1,
        (self, x, params) -> Sym.clip(x .+ 1; a_min=0, a_max=9),
    )
        @test HybridBlock(; hybrid_forward=formula)(x) == [2, 3]
    end
    block = HybridBlock(; hybrid_forward=(self, x, params) -> hybrid_forward(self.registered_children["0"], x, params))
    register_child!(block, NN.Dense(1; use_bias=false))
    register_parameter!(block, "weight", get!(block.params, "weight"; shape=(2, 1)))
    initialize!(block, One())
    @test block(reshape(x, 2, 1)) == [3;;]
end

@testset "a block takes Julia's arrays in its own type and on its own context" begin
    dense = cast!(initialize!(NN.Dense(1; prefix="d_"), One(); ctx=cpu(1)), Float64)
    lowered = lower(dense, Float64; x=(2, 1))
    @test dense([1f0; 2;;])::Matrix{Float64} == lowered([1; 2;;]) == [3;;]
    @test NN.Flatten()(Int16[1; 2;;]) isa Matrix{Int64}
    @test initial_params(lowered)["d_weight"].context == cpu(0) && initial_params(lowered; ctx=cpu(2))["d_weight"].context == cpu(2)
    normed = lower(initialize!(NN.BatchNorm()); x=(2, 3))
    @test all(x -> x.context == cpu(2), values(initial_aux_params(normed; ctx=cpu(2))))
    recorded = Autograd.record(() -> lower(initialize!(NN.BatchNorm(; prefix="n_")); x=(2, 3)))
    @test initial_aux_params(recorded)["n_running_var"] == ones(2)
    @test size(initialize!(NN.Dense(3))(Sym.var("x"; shape=(2, 1)))) == (3, 1)
    branches = initialize!(push!(NN.Concurrent(; axis=2), NN.Identity(), NN.Identity()))
    @test size(lower(branches; x=(2, 3)).symbol) == (2, 6)
end

@testset "the arrays of a lowered model" begin
    W, b, unused = sample(2, 3), sample(2), sample(2)
    lowered = lower((x, y) -> (x .+ unused[1:1]; W * x .+ b .* (1:2) .- y); x=(3, 1), y=(2, 1))
    @test lowered(sample(3, 1), sample(2, 1)) isa Matrix{Float32}
    @test lower(x -> (x, -x); x=(1,))([1]) isa NTuple{2,Vector{Float32}}
    @test lower(x -> [0.1;;] * x, Float64; x=(1, 1)) |> graph -> graph([1;;]) == [0.1;;] && infer_type(graph.symbol).arguments == [Float64, Float64]
    @test lowered.inputs == ["x", "y"] && issetequal(keys(lowered.parameters), ["param2_weight", "param3_bias", "param4_bias"])
    settings = attr_dict(lowered.symbol)
    @test [parse(Float64, settings["param4_bias"][name]) for name in ("__lr_mult__", "__wd_mult__")] == [0, 0]
    @test !haskey(settings["param3_bias"], "__lr_mult__")
    arguments = merge(initial_params(lowered; ctx=cpu(1)), Dict("x" => ND.ones((3, 1); ctx=cpu(1)), "y" => ND.ones((2, 1); ctx=cpu(1))))
    @test all(x -> x.context == cpu(1), values(arguments))
    executor = bind(lowered.symbol, cpu(1), arguments; args_grad=Dict(name => zero(x) for (name, x) in arguments))
    forward!(executor; is_train=true)
    backward!(executor, ND.ones((2, 1); ctx=cpu(1)))
    @test executor.grad_dict["param3_bias"] == [1, 2] && executor.grad_dict["param4_bias"] == [0, 0]
    fill!(executor.arg_dict["param3_bias"], 7)
    read_back!(lowered, executor)
    @test b == [7, 7]
    @test_throws DimensionMismatch read_back!(lowered, Dict("param2_weight" => ND.ones(6), "param3_bias" => ND.ones(2)))
    @test_throws "an array for each of: x, y" lowered(sample(3, 1))
    @test_throws "needs an input" lower(identity)
    @test_throws MXNetError lower(x -> Sym.dot(x, x); x=(2, 3))

    chain = Layers.Chain(NN.Dense(1; in_units=1), Layers.Chain(Layers.Dense(1 => 1), NN.Dense(1)), abs)
    @test cast!(hybridize!(initialize!(chain)), Float64) === chain && chain[1].weight.dtype == Float64
    @test data(initialize!(chain, Constant(2); force_reinit=true)[1].weight) == [2;;]
    @test_throws "holds Julia arrays" load_parameters!(chain, "unread")
end
