# Models written as ordinary Julia are lowered to graphs, trained, and given their values back.

using MXLoom, MXLoom.Layers, Printf, Random

Random.seed!(1)

# A plain function. Each array that it uses becomes a parameter of the graph.
W, b = randn(Float32, 4, 3), randn(Float32, 4)
function gate(x)
    h = W * x .+ b
    weights = exp.(h) ./ sum(exp.(h); dims=1)
    return vcat(weights, σ.(h)), cat(tanh.(h), reshape(relu.(h), 4, :); dims=2)
end

x = randn(Float32, 3, 5)
graph = lower(gate; x=size(x))
println("the function and its graph agree: ", all(graph(x) .≈ gate(x)))
println("parameters: ", join(sort(collect(keys(graph.parameters))), ", "))

# A chain of layers, which learns whether a bar in a 10×8 image lies across it or along it.
function bars(count::Int)
    labels = rand(0:1, count)
    images = 0.2f0 .* randn(Float32, 10, 8, 1, count)
    for (sample, label) in enumerate(labels)
        bar = label == 0 ? (rand(2:9), :) : (:, rand(2:7))
        images[bar..., 1, sample] .+= 1
    end
    return images, labels
end

chain = Chain(Conv((3, 3), 1 => 4, relu), MaxPool((2, 2)), flatten, Dense(48 => 2))
images, labels = bars(256)
lowered = lower(chain; data=size(images))
println("the chain and its graph agree: ", lowered(images) ≈ chain(images))

model = GraphModule(Sym.softmax_output(lowered.symbol; name="softmax"))
println("the last node is called ", model.symbol.name)
fit!(
    model,
    NDArrayIter(images, Float32.(labels); batch_size=32);
    arg_params=initial_params(lowered),
    optimizer="adam",
    optimizer_params=(learning_rate=0.02,),
    num_epoch=8,
)
read_back!(lowered, model)

images, labels = bars(200)
guesses = [argmax(scores) - 1 for scores in eachcol(softmax(chain(images)))]
@printf "accuracy of the chain, in plain Julia %.2f\n" sum(guesses .== labels) / length(labels)

# A mistake is reported with Julia's sizes, and the line that made the node.
try
    lower(x -> W * x; x=(5, 3))
catch mistake
    mistake isa MXNetError || rethrow()
    println(mistake.msg)
end
