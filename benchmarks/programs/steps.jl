# steps.jl add|mlp: prints a result, then times as many steps as each line of input asks.
using MXLoom

function perceptron()
    net = Sym.var("data")
    for units in (128, 64)
        net = Sym.activation(Sym.fully_connected(net; num_hidden=units); act_type=:relu)
    end
    model = GraphModule(Sym.softmax_output(Sym.fully_connected(net; num_hidden=10); name="softmax"))
    bind!(model, [DataDesc("data", (784, 128))], [DataDesc("softmax_label", (128,))])
    init_params!(model; initializer=Xavier())
    init_optimizer!(model; optimizer_params=(momentum=0.9,))
    return model
end

function add(a, count)
    for _ in 1:count
        dispose!(a + a)
    end
    return a + a
end

function train(model, batch, count)
    for _ in 1:count
        forward_backward!(model, batch)
        update!(model)
    end
    return model.outputs[1]
end

function main(work)
    Sampling.seed!(1)
    a, model = ND.ones((10,)), perceptron()
    batch = DataBatch([NDRandom.normal(; shape=(784, 128))], [ND.zeros((128,))])
    run = work == "add" ? count -> add(a, count) : count -> train(model, batch, count)
    println("[", Float64(only(ND.norm(run(3)))), "]")
    flush(stdout)
    for line in eachline()
        count = parse(Int, line)
        println("[", @elapsed(run(count)) / count, ", null]")
        flush(stdout)
    end
end

main(only(ARGS))
