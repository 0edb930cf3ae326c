// Trains a multilayer perceptron on Fashion-MNIST and saves it, or scores a saved one.
//
//     mxloom run fashion_mnist.cs [--data DIR] [--epochs N] [--save PREFIX | --score PREFIX]
//
// A checkpoint is PREFIX-symbol.json and PREFIX-0000.params.
using MXLoom;

const int BatchSize = 100;

var options = new Dictionary<string, string?>
{
    ["--data"] = "/usr/share/datasets/fashion-mnist",
    ["--epochs"] = "5",
    ["--save"] = "fashion-mlp",
    ["--score"] = null,
};
foreach (string[] pair in args.Chunk(2))
{
    if (pair.Length < 2 || !options.ContainsKey(pair[0]))
    {
        Quit("usage: fashion_mnist.cs [--data DIR] [--epochs N] [--save PREFIX | --score PREFIX]");
    }

    options[pair[0]] = pair[1];
}

DataIter test = Batches("t10k", shuffle: false);
Module model;
if (options["--score"] is { } saved)
{
    model = Module.Load(saved, epoch: 0);
    model.Bind(test.ProvideData, test.ProvideLabel, forTraining: false);
}
else
{
    Rand.Seed(1);
    model = new Module(Perceptron());
    model.Fit(
        Batches("train", shuffle: true),
        optimizer: new AdamOptions { LearningRate = 0.001 },
        initializer: new Xavier(),
        numEpoch: int.Parse(options["--epochs"]!));
    model.SaveCheckpoint(options["--save"]!, epoch: 0);
}

Console.WriteLine(FormattableString.Invariant($"test accuracy {model.Score(test, ["acc"])[0].Value:F4}"));

DataIter Batches(string part, bool shuffle)
{
    string folder = options["--data"]!;
    string images = Path.Combine(folder, $"{part}-images-idx3-ubyte.gz");
    string labels = Path.Combine(folder, $"{part}-labels-idx1-ubyte.gz");
    if (!File.Exists(images) || !File.Exists(labels))
    {
        Quit($"Fashion-MNIST is not in {folder}. Install Debian's dataset-fashion-mnist, or put the " +
            "four .gz files of github.com/zalandoresearch/fashion-mnist in DIR and pass --data DIR.");
    }

    return new MNISTIter(images, labels, BatchSize, shuffle, flat: true);
}

static Symbol Perceptron()
{
    var net = Sym.Var("data");
    net = Sym.FullyConnected(net, numHidden: 128, name: "fc1").Relu();
    net = Sym.FullyConnected(net, numHidden: 64, name: "fc2").Relu();
    net = Sym.FullyConnected(net, numHidden: 10, name: "fc3");
    return Sym.SoftmaxOutput(net, name: "softmax");
}

static void Quit(string message)
{
    Console.Error.WriteLine(message);
    Environment.Exit(1);
}
