
# Runs the usual calls while the package is precompiled, so that a session's first ones are quick.

function workload()
    x = NDArray(Float32[0 0 1 1; 0 1 0 1])
    attach_grad!(x)
    backward!(Autograd.record(() -> sum(relu.(x' * x .+ 1) ./ 2; dims=1)))
    backward!(Autograd.record(() -> sum(abs2, x) / 2))
    x .= x .* x .+ tanh.(x) ./ sum(x)
    x .-= 0.1 .* (x .> 0) .* (x + x)
    x[1, :] = x.grad[2, 1:4]
    x .= ND.ones(size(x)) .* x[1, 1]
    show(IOContext(IOBuffer(), :limit => true), MIME("text/plain"), x)

    batches = NDArrayIter(Array(x), [0, 1, 1, 1]; batch_size=4)
    net = Sym.fully_connected(Sym.var("data"); num_hidden=2, name="dense")
    model = GraphModule(Sym.softmax_output(net; name="softmax"))
    fit!(model, batches; optimizer_params=(learning_rate=0.1,), initializer=Xavier(), num_epoch=1)
    score(model, batches, "acc")
    get_params(model)
    lower(Layers.Chain(Layers.Dense(2 => 3, relu), softmax); data=(2, 4))(Array(x))

    store = KVStores.create()
    init!(store, 1, x)
    set_updater!((_, pushed, stored) -> stored .+= pushed, store)
    push!(store, 1, [x, x])
    try
        pull!(store, 2, x)
    catch refusal
        refusal isa MXNetError || rethrow()
    end
    return nothing
end
