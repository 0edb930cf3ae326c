using LinearAlgebra: dot, kron, mul!, norm, tr

@testset "the type tells the element type and the rank" begin
    x = NDArray(Int32[1 2 3; 4 5 6])
    @test x isa AbstractMatrix{Int32} && x isa MXLoom.RuntimeObject
    @test similar(x, Float64, 4) isa NDArray{Float64,1}
    @test similar(x, String) isa Matrix{String}
    @test NDArray{Float32}(x) isa NDArray{Float32,2}
    @test tostype(ND.ones((2, 2)), :csr) isa CSRNDArray{Float32,2}
    @test all(item -> item isa NDArray, [x, Float32.(x)])
    @test x + x == 2x == x + [1 2 3; 4 5 6]
    @test reshape(x[1:1], ())[] === Int32(1)
    @test NDContrib.allclose(ND.ones(2), ND.ones(2))[] == 1
end

@testset "a vector is one array where a list is allowed" begin
    file = joinpath(mktempdir(), "vector.params")
    ND.save(file, ND.ones(3))
    @test ND.load(file) == [ones(3)]
    @test only(NDArrayIter(ND.ones(4); batch_size=2).provide_data).shape == (2,)
end

@testset "a loop sees what its body writes" begin
    x = NDArray([1, 2, 3, 4])
    for (position, value) in enumerate(x)
        position < 4 && (x[position + 1] += value)
    end
    @test x == [1, 3, 6, 10]
end

@testset "rows are views" begin
    x = NDArray(Float32[1 2; 3 4])
    for row in eachrow(x)
        row .*= row[1]
    end
    @test x == [1 2; 9 12]
    @test view(x, 2, :) .+ 1 isa NDArray
    @test disposing(() -> view(x .+ 1, 1, :)) == [2, 3]
end

@testset "dot syntax leaves one new array, and takes any function" begin
    x = NDArray(Float32[-1, 2])
    level = settled_handles()
    y = @. 2f0 * x^2 + abs(x) - 1f0
    @test live_handles() == level + 1
    @test y == [2, 9]
    @test (v -> v > 0 ? v : 9f0).(x) == [9, 2]
    @test string.(x) == ["-1.0", "2.0"]
    @test (zeros(2) .= x .+ 1) == [0, 3]
end

@testset "generic code keeps the gradient, or refuses" begin
    function slope(f)
        x = attach_grad!(NDArray(Float32[3 0; 4 0]))
        backward!(Autograd.record(() -> sum(f(x))))
        return Array(x.grad)
    end
    weights = Float32[1 2; 3 4]
    @test slope(x -> reverse(x; dims=1) .* weights) == [3 4; 1 2]
    @test slope(x -> map(abs2, x)) == [6 0; 8 0]
    @test slope(x -> stack([x, 2x])) == fill(3, 2, 2)
    @test slope(x -> reduce(hcat, [x, 2x, x])) == fill(4, 2, 2)
    @test slope(x -> dot(x, weights)) == weights
    @test slope(x -> kron(x, weights)) == fill(10, 2, 2)
    @test slope(x -> mul!(similar(x), x, x)) == [10 11; 3 4]
    @test slope(tr) == [1 0; 0 1]
    @test slope(norm) ≈ [0.6 0; 0.8 0]
    @test slope(x -> (y = ND.ones((2, 2)); y[1] = 7; x .* y)) == [7 1; 1 1]
    @test_throws "has no gradient" slope(x -> (v -> v > 0 ? v : -v).(x))
    @test_throws "has no gradient" slope(x -> map!(abs, similar(x), x))
end
