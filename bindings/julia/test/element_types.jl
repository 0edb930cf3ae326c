using Statistics: mean, std

same(x::NDArray, expected) = eltype(x) == eltype(expected) && isequal(Array(x), expected)

@testset "operands are promoted as in Base" begin
    x, bytes = NDArray(Int32[1, 2, 3]), NDArray(UInt8[51, 255])
    @test same(x .== 1.5, [false, false, false])
    @test same(0.5 .* x, [0.5, 1, 1.5])
    @test same(bytes ./ 255, [0.2, 1])
    @test same(bytes .+ 300, [351, 555])
    @test same(x .+ Float32[0.5], Float32[1.5, 2.5, 3.5])
    @test same(NDArray(Float32[1]) .* 0.1, [0.1])
    @test same(NDArray([2^53 + 1]) .> 2.0^53, [true])
    @test same(NDArray([true, false]) .* NaN32, [NaN32, 0])
    @test sum(ND.ones(300) .> 0) === 300
    @test sum(bytes) === 306
    @test mean(bytes) === 153.0
    @test std(x) === 1.0
    @test same(cumsum(bytes), [51, 306])
    @test (count(x .> 1), any(x .> 3), all(>(0), x), argmax(x)) == (2, false, true, 3)
    @test_throws DivideError x .÷ 0
end

@testset "a write that would lose a value is refused" begin
    x = NDArray(Int32[1, 2, 3])
    @test_throws InexactError x .*= 0.5
    @test_throws InexactError x[1] = 2^40
    @test_throws InexactError fill!(x, 0.5)
    @test_throws InexactError copyto!(x, [1, 2, 3.5])
    @test x == [1, 2, 3]
    fill!(identity.(x), 0)
    @views fill!(x[2:3], 7)
    @test x == [1, 7, 7]
    @test allunique(Array(ND.zeros(3; dtype=Float64) .+ rand.()))
end

@testset "a graph promotes integers, and keeps the precision of floats" begin
    bytes = Sym.var("x"; dtype=UInt8)
    @test same(only(evaluate(bytes ./ 255; x=NDArray(UInt8[51]))), [0.2])
    @test same(only(evaluate(sum(bytes .> 0.5); x=NDArray(ones(UInt8, 300)))), [300])
    @test same(only(evaluate((Sym.var("x") .> 0) .* 0.5; x=ND.ones(1))), Float32[0.5])
end

function gradient(f, values::Vector{Float32})
    x = attach_grad!(NDArray(values))
    backward!(Autograd.record(() -> sum(f(x))))
    return Array(x.grad)
end

@testset "gradients pass through promotion and indexing" begin
    values = Float32[-1.5, 2.5]
    @test gradient(x -> x .* 0.5 .* NDArray(Int32[2, 4]), values) == [1, 2]
    @test gradient(x -> (x .> 0) .* x .+ x[x .< 0], values) == [2, 1]
    @test gradient(x -> ifelse.(x .> 0, x, 3 .* x) .+ rem.(x, 2), values) == [4, 2]
    @test gradient(x -> mean(x .^ Int32[2, 3]), values) == [-1.5, 9.375]
    @test gradient(x -> x[[1 1; 2 1]], values) == [3, 1]
end

@testset "writes and copies leave gradients right" begin
    w, h = attach_grad!(ND.ones(1)), ND.full(1, 2)
    y = Autograd.record(() -> w .* h)
    h .+= 10
    h[1] = 7
    backward!(y)
    @test w.grad == [2]
    for write! in (
        (t, x) -> view(t, :, 1)[2:2] = x,
        (t, x) -> view(t, :, 2)[1:1] .+= x,
        (t, x) -> copyto!(view(vec(t), 3:3), x),
        (t, x) -> t[[2], [1]] .= x .* 1.0,
    )
        @test gradient(Float32[1]) do x
            t = ND.zeros((2, 2))
            write!(t, x .* 3)
            sum(t) .+ x
        end == [4]
    end
    for duplicate in (copy, deepcopy, ND.array, x -> x[:], x -> Float64.(x), x -> similar(x) .= x)
        @test gradient(x -> duplicate(x) * 2, Float32[1]) == [2]
    end
    A = sample(3, 2)
    @test NDArray(A)[[3, 2], [1, 2]] == A[[3, 2], [1, 2]]
    @test NDArray(A)[CartesianIndex.([3, 2], 1:2)] == [A[3, 1], A[2, 2]]
end
