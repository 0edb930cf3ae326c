# Trains a multilayer perceptron on Fashion-MNIST and saves it, or scores a saved one.
#
# A checkpoint is PREFIX-symbol.json and PREFIX-0000.params.

using MXLoom, Printf

const USAGE = "mxloom run fashion_mnist.jl [--data DIR] [--epochs N] [--save PREFIX | --score PREFIX]"
const BATCH_SIZE = 100

function quit(message::String, status::Int=1)
    println(stderr, message)
    return exit(status)
end

function parse_options(arguments::Vector{String})
    options = Dict(
        "--data" => "/usr/share/datasets/fashion-mnist",
        "--epochs" => "5",
        "--save" => "fashion-mlp",
        "--score" => "",
    )
    for pair in Iterators.partition(arguments, 2)
        length(pair) == 2 && haskey(options, pair[1]) || quit("usage: $USAGE", 2)
        options[pair[1]] = pair[2]
    end
    return options
end

function batches(folder::String, part::String; shuffle::Bool)
    images = joinpath(folder, "$part-images-idx3-ubyte.gz")
    labels = joinpath(folder, "$part-labels-idx1-ubyte.gz")
    isfile(images) && isfile(labels) || quit(
        "Fashion-MNIST is not in $folder. Install Debian's dataset-fashion-mnist, or put the " *
        "four .gz files of github.com/zalandoresearch/fashion-mnist in DIR and pass --data DIR.",
    )
    return MNISTIter(images, labels; batch_size=BATCH_SIZE, shuffle, flat=true)
end

function perceptron()
    net = Sym.var("data")
    net = relu.(Sym.fully_connected(net; num_hidden=128, name="fc1"))
    net = relu.(Sym.fully_connected(net; num_hidden=64, name="fc2"))
    net = Sym.fully_connected(net; num_hidden=10, name="fc3")
    return Sym.softmax_output(net; name="softmax")
end

function main(arguments::Vector{String})
    options = parse_options(arguments)
    epochs = @something tryparse(Int, options["--epochs"]) quit("--epochs needs an integer", 2)
    test = batches(options["--data"], "t10k"; shuffle=false)
    if isempty(options["--score"])
        Sampling.seed!(1)
        model = GraphModule(perceptron())
        fit!(
            model,
            batches(options["--data"], "train"; shuffle=true);
            optimizer="adam",
            optimizer_params=(learning_rate=0.001,),
            initializer=Xavier(),
            num_epoch=epochs,
        )
        save_checkpoint(model, options["--save"], 0)
    else
        model = load(GraphModule, options["--score"], 0)
        bind!(model, test.provide_data, test.provide_label; for_training=false)
    end
    @printf "test accuracy %.4f\n" only(score(model, test, "acc")).value
end

main(ARGS)
