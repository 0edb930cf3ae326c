"The output and the input's gradient."
function forward_and_backward(block)
    x = attach_grad!(NDArray(sample(4, 3, 2)))
    y = Autograd.record(() -> block(x))
    backward!(y)
    return Array(y), Array(x.grad)
end

@testset "both modes agree: $name" for (name, child, formula) in (
    ("Base's functions", NN.Dense(2), (child, x) -> tanh.(child(x)) .* 2 .+ sum(x .^ 2)),
    ("operators", NN.Dense(2), (child, x) -> Sym.softmax(trace(child, x); name="scores")),
    ("several outputs", NN.Dense(2), (child, x) -> child(Sym.slice_channel(x; num_outputs=3)[2])),
    ("a constant", NN.Dense(2), (child, x) -> child(Sym.ones((4, 3, 2)) .* x + Sym.ones((4, 3, 2)))),
    ("lists", NN.Dense(2), (child, x) -> only(trace_many(child, [x]))),
    ("a cell", Recurrent.GRUCell(2), (child, x) -> unroll_graph(child, 3, x).output),
)
    seen = []
    block = HybridBlock(; hybrid_forward=(self, x, params) -> (push!(seen, x); formula(child, x)))
    register_child!(block, child)
    initialize!(block)
    eager = forward_and_backward(block)
    hybridize!(block)
    @test all(eager .≈ forward_and_backward(block))
    @test all(eager .≈ forward_and_backward(block))
    @test isa.(seen, NDArray) == [true, false]
end

@testset "several inputs and outputs" begin
    block = HybridBlock(; hybrid_forward_many=(self, (a, b), params) -> [a + b, a .* b])
    inputs = [ND.array([1, 2]), ND.array([3, 4])]
    @test call_many(block, inputs) == call_many(hybridize!(block), inputs) == [[4, 6], [3, 8]]
end

@testset "a parameter with a deferred shape" begin
    seen = []
    block = HybridBlock(; hybrid_forward=function (self, x, params)
        push!(seen, x isa NDArray)
        return Sym.fully_connected(x, params["weight"]; num_hidden=1, no_bias=true)
    end)
    weight = get!(block.params, "weight"; shape=(0, 1), allow_deferred_init=true)
    register_parameter!(block, "weight", weight)
    initialize!(block, One())
    @test block(ND.ones((3, 1))) == block(ND.ones((3, 1))) == fill(3, 1, 1)
    @test seen == [false, true]
end

@testset "`Sym` refuses arrays outside a block" begin
    @test_throws StateError Sym.relu(ND.ones(1))
end
